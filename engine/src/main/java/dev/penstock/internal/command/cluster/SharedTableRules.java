package dev.penstock.internal.command.cluster;

import dev.penstock.internal.command.define.KeeperPlacements;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.ModifyQuery;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Alter;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.Statement.Optimize;
import dev.penstock.internal.sql.syntax.Statement.Truncate;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.DdlTaskContext;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a statement that every node runs means where the nodes share a table, or one of them lacks it. */
final class SharedTableRules {
    private SharedTableRules() {}

    /** The table that the statement changes for all nodes that share it, so that only one of them may run it. */
    static Optional<Table> table(Statement statement, QueryContext context) {
        Optional<Table> named = Optional.empty();
        if (statement instanceof Alter alter) {
            named = context.find(alter.table())
                    .filter(table -> table.target().isEmpty()
                            || alter.commands().stream().noneMatch(Alteration.DefinitionCommand.class::isInstance));
        } else if (statement instanceof Truncate truncate) {
            named = context.find(truncate.table());
        } else if (statement instanceof Optimize optimize) {
            named = context.find(optimize.table());
        }
        return named.map(
                        table -> table.target().flatMap(context.catalog()::find).orElse(table))
                .filter(table -> table.isReplicated()
                        || context.storages().rowEntries(table).isPresent());
    }

    /** Whether some node has already run the task on the table that they share. */
    static boolean isDone(Statement statement, DdlTask task, QueryContext context) {
        return table(statement, context)
                .map(context.storages()::storageId)
                .filter(task.tables()::contains)
                .isPresent();
    }

    /** The replicated tables that a statement's CREATEs have made or joined. */
    static Stream<Table> created(Statement statement, QueryContext context) {
        return statement.creates().stream()
                .flatMap(create -> context.find(create.name()).stream())
                .map(table -> context.catalog().storage(table))
                .filter(Table::isReplicated);
    }

    /** Other nodes' replicas of the tables that a statement is about to create. */
    static Stream<Table> joined(Statement statement, DdlTask task, QueryContext context) {
        List<Create> creates = statement.creates();
        return IntStream.range(0, creates.size())
                .mapToObj(i -> replica(creates.get(i), DdlTaskContext.idOfCreate(task.id(), i), context))
                .flatMap(Optional::stream);
    }

    private static Optional<Table> replica(Create create, UUID id, QueryContext context) {
        TableName name = create.name().in(context.currentDatabase());
        KeeperPlacements placements = new KeeperPlacements(context.snapshot(), context.storages());
        if (create.definition() instanceof TableDefinition given
                && given.engine().isReplicated()) {
            return placements.replicaAt(name, given.engine(), id);
        }
        return create.definition() instanceof ViewDefinition view
                        && view.engine() != null
                        && view.engine().isReplicated()
                ? placements.replicaAt(Table.innerName(name, id), view.engine(), id)
                : Optional.empty();
    }

    /** A node that comes later joins each table as it is by then, and does not fill it again. A view decides that itself. */
    static Statement joining(Statement statement, DdlTask task, QueryContext context) {
        List<Create> creates = statement.creates();
        List<Create> joining = IntStream.range(0, creates.size())
                .mapToObj(i -> joining(creates.get(i), i, task, context))
                .toList();
        if (joining.isEmpty()) {
            return statement;
        }
        return joining.size() == 1 ? joining.get(0) : new Statement.CreateTogether(joining);
    }

    private static Create joining(Create create, int index, DdlTask task, QueryContext context) {
        if (create.definition() instanceof ViewDefinition) {
            return create;
        }
        return replica(create, DdlTaskContext.idOfCreate(task.id(), index), context)
                .filter(table -> task.tables().contains(table.id()))
                .map(table -> new Create(create.name(), create.ifExists(), table.definition(), null, false))
                .orElse(create);
    }

    /** A view of a Kafka table that only other nodes have is checked against one of theirs. Here it then lies dormant. */
    static QueryContext withDormantSource(Statement statement, QueryContext context) {
        return query(statement)
                .flatMap(Query::firstTable)
                .map(source -> source.in(context.currentDatabase()))
                .filter(source -> context.catalog().tableEvenIfDetached(source).isEmpty())
                .flatMap(source -> context.snapshot()
                        .tablesEverywhere()
                        .filter(table -> table.name().equals(source)
                                && context.storages().has(table, Storage.Feature.STREAMING))
                        .findFirst())
                .map(table -> context.over(context.snapshot().withForeignTable(table)))
                .orElse(context);
    }

    private static Optional<Query> query(Statement statement) {
        if (statement instanceof Create create && create.definition() instanceof ViewDefinition view) {
            return Optional.of(view.query());
        }
        return statement instanceof Alter alter
                ? alter.commands().stream()
                        .filter(ModifyQuery.class::isInstance)
                        .map(command -> ((ModifyQuery) command).query())
                        .findFirst()
                : Optional.empty();
    }
}
