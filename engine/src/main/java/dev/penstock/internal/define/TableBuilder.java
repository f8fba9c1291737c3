package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;
import static dev.penstock.internal.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.internal.error.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.node.Completion;
import dev.penstock.internal.node.KeeperMap;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.ColumnDeclaration.Role;
import dev.penstock.internal.syntax.Definition.Constraint;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Expression.Subquery;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.Distributed;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.table.TableEngine;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.write.Views;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes a table from its definition, refusing now whatever would fail at its first row. */
public final class TableBuilder {
    private static final int MAXIMUM_CONSUMERS =
            Math.max(16, Runtime.getRuntime().availableProcessors());

    private final QueryContext context;

    public TableBuilder(QueryContext context) {
        this.context = context;
    }

    Table build(TableName name, TableDefinition given) {
        Table table = redefine(
                new Table(UUID.randomUUID(), name, given, context.now()),
                given.withEngine(canonical(withDefaults(given.engine()), name)));
        MergeTree.of(table).ifPresent(MergeTree::checkDimensions);
        if (TableEngine.KAFKA.isEngineOf(table)) {
            checkPermissions(context.kafka(table));
        }
        return table;
    }

    private EngineClause canonical(EngineClause clause, TableName name) {
        if (TableEngine.of(clause) == TableEngine.DISTRIBUTED) {
            return Distributed.canonical(clause, context.currentDatabase());
        }
        return clause.isReplicated() ? Placements.canonical(clause, name) : clause;
    }

    /** The table with another definition, in its canonical form. */
    public Table redefine(Table before, TableDefinition given) {
        QueryContext own = context.in(before.name().requireDatabase());
        EngineClause clause = given.engine();
        TableEngine engine = TableEngine.of(clause);
        // Checked as written, so that errors point into the user's own text.
        Table table = before.withDefinition(given.withColumns(ColumnTypes.resolve(given.columns(), own)));
        checkColumns(table, own);
        checkConstraints(given.constraints(), table, own);
        if (engine.isMergeTree()) {
            new MergeTreeChecks(MergeTree.of(table).orElseThrow(), own).checkAll();
        } else if (clause.hasKeys() && engine != TableEngine.KEEPER_MAP) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Engine " + clause.name() + " takes no PARTITION BY, PRIMARY KEY or ORDER BY");
        } else if (!given.indexes().isEmpty()
                || !clause.ttl().isEmpty()
                || given.columns().stream().anyMatch(column -> column.ttl() != null)) {
            throw new PenstockException(BAD_ARGUMENTS, "Engine " + clause.name() + " takes no index and no TTL");
        } else if (engine == TableEngine.KEEPER_MAP) {
            new KeeperMap(table, own).check();
        } else if (engine == TableEngine.DISTRIBUTED) {
            Distributed.check(table, context.snapshot());
            ColumnUses.of(clause.arguments().stream().skip(3).limit(1).toList(), table, own);
        } else if (engine == TableEngine.KAFKA) {
            checkKafka(context.kafka(table), before);
        } else if (!(clause.arguments().isEmpty() && clause.settings().isEmpty())) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Engine " + clause.name() + " takes no arguments and no settings");
        }
        return table.asRestored();
    }

    public static void requireCondition(Expression expression, Type type) {
        if (!Parameter.CONDITION.accepts().test(type.bare())) {
            throw expression
                    .place()
                    .error(ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A condition must be a number, not " + type);
        }
    }

    private static EngineClause withDefaults(EngineClause given) {
        EngineClause clause = given.name().isEmpty() ? given.withName("MergeTree") : given;
        if (!TableEngine.of(clause).isMergeTree()) {
            return clause;
        }
        boolean unsorted = clause.orderBy() == null && clause.primaryKey() == null;
        if (unsorted && TableEngine.of(clause) != TableEngine.MERGE_TREE) {
            throw new PenstockException(
                    BAD_ARGUMENTS, clause.name() + " needs ORDER BY, which says what rows are the same");
        }
        SettingsClause settings = clause.settings();
        Setting<Long> granularity = MergeTree.INDEX_GRANULARITY;
        if (!settings.values().containsKey(granularity.name())) {
            settings = settings.then(new SettingsClause(Map.of(
                    granularity.name(), new Literal(BigInteger.valueOf(granularity.defaultValue()), Place.NOWHERE))));
        }
        Expression orderBy = unsorted
                ? Invocation.of("tuple", Place.NOWHERE)
                : clause.orderBy() == null ? clause.primaryKey() : clause.orderBy();
        return clause.withKeys(clause.primaryKey(), orderBy).withSettings(settings);
    }

    private static void checkColumns(Table table, QueryContext context) {
        if (table.columns().stream().noneMatch(ColumnDeclaration::isOrdinary)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A table needs a column that is neither MATERIALIZED, ALIAS nor EPHEMERAL");
        }
        table.columns().stream()
                .flatMap(column -> Stream.ofNullable(column.computed()))
                .forEach(computed -> refuseSubqueries(computed.expression()));
        new Completion(table, Map.of(), Map.of(), context).plan(Plan.oneRow());
        List<Expression> all = table.readableColumns().stream()
                .<Expression>map(column -> new Identifier(List.of(column.name()), Place.NOWHERE))
                .toList();
        Analyzer.expressions(all, Views.noRows(table, column -> {}), context);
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
                        ILLEGAL_COLUMN, "Constraint " + Quoting.name(constraint.name()) + " already exists");
            }
            List<Term> condition = Analyzer.expressions(
                    List.of(constraint.condition()), new ColumnUses(table.readableColumns()), context);
            requireCondition(constraint.condition(), condition.get(0).type());
        }
    }

    private void checkKafka(KafkaTable kafka, Table before) {
        KafkaTable earlier = context.kafka(before);
        boolean changesGroup = !kafka.isClassic() && !kafka.group().equals(earlier.group());
        // Restored tables have not joined their group until one of them is started.
        boolean hasJoined = context.snapshot()
                .tablesEverywhere()
                .filter(before::sharesPathWith)
                .anyMatch(table -> !table.dormant());
        if (!KafkaTable.pathAndReplica(kafka.table()).equals(KafkaTable.pathAndReplica(before))
                || (changesGroup && hasJoined)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "kafka_keeper_path, kafka_replica_name and, with those, kafka_group_name cannot be altered. Use CREATE OR REPLACE");
        }
        if (changesGroup) {
            new Placements(context.snapshot(), context.node().kafkaConfig())
                    .requireOnePathForGroup(kafka.table(), Optional.empty());
        }
        if (kafka.consumerCount() > earlier.consumerCount()) {
            checkConsumerCount(kafka);
        }
        if (kafka.table().columns().stream().anyMatch(column -> column.computed() != null && !column.has(Role.ALIAS))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A Kafka table cannot have DEFAULT, MATERIALIZED or EPHEMERAL columns. Put those in the view or in its target");
        }
        if (!((TableDefinition) kafka.table().definition()).constraints().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A Kafka table cannot have constraints. Put them in the view's target");
        }
        Formats.input(kafka.format());
    }

    /** What a change of the table's collection can break. */
    void checkReading(KafkaTable kafka) {
        checkConsumerCount(kafka);
        Formats.input(kafka.format());
    }

    private void checkConsumerCount(KafkaTable kafka) {
        if (kafka.consumerCount() > MAXIMUM_CONSUMERS && !context.settings().get(QuerySettings.UNLIMITED_CONSUMERS)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "kafka_num_consumers is at most " + MAXIMUM_CONSUMERS
                            + ", unless kafka_disable_num_consumers_limit = 1");
        }
    }

    private void checkPermissions(KafkaTable kafka) {
        checkConsumerCount(kafka);
        if (!kafka.isClassic() && !context.settings().get(QuerySettings.KEEPER_OFFSETS)) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED,
                    "kafka_keeper_path needs SET " + QuerySettings.KEEPER_OFFSETS.name() + " = 1 first");
        }
    }
}
