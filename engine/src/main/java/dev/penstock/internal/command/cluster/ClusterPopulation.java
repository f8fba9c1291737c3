package dev.penstock.internal.command.cluster;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.CreateCommand;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.DdlTaskContext;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Host;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replicated view with POPULATE that is created ON CLUSTER. The commit that fills it also creates it on every node that
 * shares its source. A node that got it a moment later would meanwhile add rows to the source that the view never sees.
 */
record ClusterPopulation(Create create, TableName source, DdlTask task, QueryContext context) {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterPopulation.class);

    static Optional<ClusterPopulation> of(Statement statement, DdlTask task, QueryContext context) {
        return statement instanceof Create create
                        && create.populates()
                        && create.definition() instanceof ViewDefinition view
                        && view.engine() != null
                        && view.engine().isReplicated()
                ? view.query()
                        .firstTable()
                        .map(source -> new ClusterPopulation(create, source.in(task.database()), task, context))
                : Optional.empty();
    }

    /** Each node runs its statements in order, so those that may share the source must first have come as far as this one. */
    boolean awaitsEarlierTasks() {
        Snapshot snapshot = context.snapshot();
        String shard = snapshot.host().profile().shard();
        return snapshot.hosts().stream()
                .filter(host -> host.furnished() && hasEarlierTask(host, snapshot))
                .anyMatch(host -> host.profile().shard().equals(shard) || sharesSource(host, snapshot));
    }

    private boolean hasEarlierTask(Host host, Snapshot snapshot) {
        return snapshot.tasks().stream().anyMatch(other -> other.number() < task.number() && other.awaits(host.id()));
    }

    /** The transaction has already created the view, with this inner table, on one node. */
    void createOnReplicas(UUID inner, Transaction transaction) {
        for (Host host : transaction.snapshot().hosts()) {
            Snapshot snapshot = transaction.snapshot();
            DdlTask current = snapshot.get(StoreKey.of(task)).orElseThrow();
            if (current.awaits(host.id())
                    && host.furnished()
                    && !hasEarlierTask(host, snapshot)
                    && sharesSource(host, snapshot)) {
                creation(host, snapshot)
                        .filter(creation ->
                                creation.tables().stream().map(Table::id).anyMatch(inner::equals))
                        .ifPresent(creation -> {
                            transaction.as(host.id(), () -> creation.addTo(transaction));
                            transaction.put(
                                    StoreKey.of(task),
                                    current.with(host.id(), DdlTask.Result.SUCCESS, List.of(), context.now()));
                        });
            }
        }
    }

    private Optional<CreateCommand> creation(Host host, Snapshot snapshot) {
        QueryContext theirs = context.environment()
                .on(new DdlTaskContext(task.id(), host.id(), transaction -> {}))
                .context(snapshot, task.database(), context.settings());
        return unlessRefused(() -> new CreateCommand(create, theirs));
    }

    private boolean sharesSource(Host host, Snapshot snapshot) {
        Optional<UUID> own = storageId(snapshot);
        return own.isPresent() && own.equals(storageId(snapshot.as(host.id())));
    }

    private Optional<UUID> storageId(Snapshot snapshot) {
        return unlessRefused(() -> context.storages().chain(snapshot.catalog().table(source), snapshot))
                .map(chain -> context.storages().storageId(chain.get(chain.size() - 1)));
    }

    /** A node that cannot have the view runs the statement itself, and reports why. */
    private static <T> Optional<T> unlessRefused(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (PenstockException e) {
            LOG.debug("A view is left to its own node", e);
            return Optional.empty();
        }
    }
}
