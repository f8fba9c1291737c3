package dev.penstock.internal.command.access;

import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.sql.syntax.AccessChange;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Runs the statements that change users, roles, policies, profiles and grants. All nodes share those, so ON CLUSTER
 * enters no task, and no password is ever stored as part of a statement.
 */
public final class AccessCommands {
    private AccessCommands() {}

    /** Returns once every live node applies the change. */
    public static void run(AccessChange change, PartCopier peers, QueryContext context) {
        Principal user = context.access().holder();
        Consumer<AccessTransaction> work;
        if (change instanceof AccessChange.DefineEntities define) {
            work = new DefineEntitiesCommand(define, context)::apply;
        } else if (change instanceof AccessChange.DropEntities drop) {
            work = transaction -> drop(drop, transaction, context);
        } else if (change instanceof AccessChange.ChangePrivileges privileges) {
            work = transaction -> new GrantCommand(user, transaction).apply(privileges, context.currentDatabase());
        } else {
            work = transaction -> new GrantCommand(user, transaction).apply((AccessChange.ChangeRoles) change);
        }
        context.transactions().commitOrFail(transaction -> work.accept(new AccessTransaction(transaction, user)));
        peers.awaitPeers(context.transactions().latest());
    }

    private static void drop(AccessChange.DropEntities drop, AccessTransaction transaction, QueryContext context) {
        for (EntityName given : drop.names()) {
            EntityName name = given.resolved(transaction.user().name(), context.currentDatabase());
            transaction.user().require(drop.kind().toDrop(name));
            Optional<AccessEntity> entity = transaction.find(drop.kind(), name);
            if (entity.isEmpty() && !drop.lenient()) {
                throw drop.kind().missing(name);
            }
            entity.ifPresent(transaction::remove);
        }
    }

    public static void cancelJobsOfDroppedUsers(RunningQueries jobs, AccessCatalog catalog) {
        jobs.all().stream()
                .filter(job ->
                        job.task().isEmpty() && catalog.isDropped(job.caller().user()))
                .forEach(job -> job.cancel(
                        ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled, because its user was dropped"));
    }
}
