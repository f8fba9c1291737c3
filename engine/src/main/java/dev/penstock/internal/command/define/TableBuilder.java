package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.ClickHouseSetting;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.internal.table.query.ConditionTypeCheck;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.StoredColumnsPlanner;
import dev.penstock.internal.table.storage.ColumnUses;
import dev.penstock.internal.table.storage.MergeTreeStorage;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.spi.SqlQuoting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes a table from its definition, refusing now whatever would fail at its first row. */
public record TableBuilder(QueryContext context) {
    /** Query settings may stand among those of the engine. They hold for this statement, and are not stored. */
    Table buildWithQuerySettings(TableName name, TableDefinition given) {
        EngineClause named = named(given.engine());
        if (!context.storages().of(named).features().contains(Storage.Feature.QUERY_SETTINGS)) {
            return build(name, given);
        }
        SettingsClause own = named.settings().filter(setting -> !ClickHouseSetting.isOnlyOfQueries(setting));
        return new TableBuilder(context.with(named.settings().filter(ClickHouseSetting::isOnlyOfQueries)))
                .build(name, given.withEngine(named.withSettings(own)));
    }

    private static EngineClause named(EngineClause given) {
        return given.name().isEmpty() ? given.withName(MergeTreeStorage.DEFAULT_ENGINE) : given;
    }

    Table build(TableName name, TableDefinition given) {
        EngineClause named = named(given.engine());
        Storage storage = context.storages().of(named);
        EngineClause clause = storage.canonical(named, context);
        Table table = redefine(
                new Table(UUID.randomUUID(), name, given, context.now()),
                given.withColumns(given.columns().isEmpty() ? storage.inferColumns(clause, context) : given.columns())
                        .withEngine(clause.isReplicated() ? KeeperPlacements.canonical(clause, name) : clause));
        storage.checkNew(table, context);
        return storage.mergeTree(table)
                .map(tree -> IcebergLayout.fieldIds(tree, Map.of(), context.snapshot()))
                .map(ids -> table.withSchemas(table.schemas().withFieldIds(ids)))
                .orElse(table);
    }

    /** The table with another definition, in its canonical form. */
    public Table redefine(Table before, TableDefinition given) {
        QueryContext own =
                context.in(before.name().requireDatabase()).as(context.access().forStoredExpressions());
        EngineClause clause = given.engine();
        Storage storage = context.storages().of(clause);
        // Checked as written, so that errors point into the user's own text.
        Table table = before.withDefinition(given.withColumns(ColumnTypeResolver.resolve(given.columns(), own)));
        checkColumns(table, own);
        checkConstraints(given.constraints(), table, own);
        if (clause.hasKeys() && !storage.features().contains(Storage.Feature.KEYS)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Engine " + clause.name() + " takes no PARTITION BY, PRIMARY KEY or ORDER BY");
        }
        boolean hasIndexOrTtl = !given.indexes().isEmpty()
                || !clause.ttl().isEmpty()
                || given.columns().stream().anyMatch(column -> column.ttl() != null);
        if (hasIndexOrTtl && !storage.features().contains(Storage.Feature.SORTED_PARTS)) {
            throw new PenstockException(BAD_ARGUMENTS, "Engine " + clause.name() + " takes no index and no TTL");
        }
        if (!given.projections().isEmpty() && !storage.features().contains(Storage.Feature.SORTED_PARTS)) {
            throw new PenstockException(BAD_ARGUMENTS, "Engine " + clause.name() + " takes no projection");
        }
        storage.check(before, table, own);
        return table.asRestored();
    }

    private static void checkColumns(Table table, QueryContext context) {
        if (table.columns().stream().noneMatch(ColumnDeclaration::isOrdinary)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A table needs a column that is neither MATERIALIZED, ALIAS nor EPHEMERAL");
        }
        table.columns().stream()
                .flatMap(column -> Stream.ofNullable(column.computed()))
                .forEach(computed -> refuseSubqueries(computed.expression()));
        new StoredColumnsPlanner(table, Map.of(), Map.of(), context).plan(Plan.oneRow());
        List<Expression> all = table.readableColumns().stream()
                .<Expression>map(column -> Identifier.of(column.name()))
                .toList();
        Analyzer.expressions(all, MaterializedViews.noRows(table, context, column -> {}), context);
    }

    /** Old parts are read through the defaults, so one that read a table could end up reading itself. */
    private static void refuseSubqueries(Expression expression) {
        if (expression instanceof Subquery) {
            throw expression
                    .place()
                    .error(NOT_IMPLEMENTED, "A subquery in the expression of a column is not supported");
        }
        expression.children().forEach(TableBuilder::refuseSubqueries);
    }

    private static void checkConstraints(List<Constraint> constraints, Table table, QueryContext context) {
        Set<String> names = new HashSet<>();
        for (Constraint constraint : constraints) {
            if (!names.add(constraint.name())) {
                throw new PenstockException(
                        ILLEGAL_COLUMN, "Constraint " + SqlQuoting.name(constraint.name()) + " already exists");
            }
            List<Term> condition = Analyzer.expressions(
                    List.of(constraint.condition()), new ColumnUses(table.readableColumns()), context);
            ConditionTypeCheck.require(constraint.condition(), condition.get(0).type());
        }
    }
}
