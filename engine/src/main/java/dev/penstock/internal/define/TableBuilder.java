package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_KEY;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_COLUMN;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.table.TableEngine;
import dev.penstock.internal.type.AggregateFunctionType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.write.Completion;
import dev.penstock.internal.write.Views;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Makes a table from its CREATE, refusing now whatever would fail at its first row. */
final class TableBuilder {
    private static final int MAXIMUM_CONSUMERS =
            Math.max(16, Runtime.getRuntime().availableProcessors());

    private final QueryContext context;

    TableBuilder(QueryContext context) {
        this.context = context;
    }

    Table build(TableName name, TableDefinition given) {
        TableEngine engine = TableEngine.of(given.engine());
        EngineClause clause = engine.hasParts() ? withDefaults(given.engine()) : given.engine();
        TableDefinition definition =
                new TableDefinition(ColumnTypes.resolve(given.columns(), context), clause, given.comment());
        // Checked as written, so that errors point into the user's own text.
        Table table = new Table(UUID.randomUUID(), name, definition, false, false, context.now());
        checkColumns(table);
        if (engine.hasParts()) {
            checkKeys(MergeTree.of(table).orElseThrow());
        } else if (clause.partitionBy() != null || clause.orderBy() != null || clause.primaryKey() != null) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Engine " + clause.name() + " takes no PARTITION BY, PRIMARY KEY or ORDER BY");
        } else if (engine == TableEngine.KAFKA) {
            checkKafka(KafkaTable.of(table, context.node().macros()));
        } else if (!clause.arguments().isEmpty() || !clause.settings().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Engine " + clause.name() + " takes no arguments and no settings");
        }
        return table.asRestored();
    }

    private static EngineClause withDefaults(EngineClause clause) {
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
        return new EngineClause(
                clause.name(), clause.arguments(), clause.partitionBy(), clause.primaryKey(), orderBy, settings);
    }

    private void checkColumns(Table table) {
        if (table.columns().stream().noneMatch(ColumnDeclaration::isOrdinary)) {
            throw new PenstockException(BAD_ARGUMENTS, "A table needs a column that is neither MATERIALIZED nor ALIAS");
        }
        Completion.plan(table, Plan.oneRow(), Map.of(), Map.of(), context);
        List<Expression> all = table.columns().stream()
                .<Expression>map(column -> new Identifier(List.of(column.name()), Place.NOWHERE))
                .toList();
        Analyzer.expressions(all, Views.noRows(table, column -> {}), context);
    }

    private void checkKeys(MergeTree tree) {
        tree.collapseRule();
        tree.checkDimensions();
        EngineClause clause = tree.clause();
        keyTypes(tree, clause.sortingKey());
        if (keyTypes(tree, clause.partitionKey()).stream()
                .anyMatch(type -> type.bare().kind() == Kind.FLOAT)) {
            throw new PenstockException(BAD_ARGUMENTS, "A partition key cannot be a floating-point number");
        }
        List<String> sorting =
                clause.sortingKey().stream().map(ExpressionPrinter::oneLine).toList();
        List<String> primary = clause.primaryKeyElements().stream()
                .map(ExpressionPrinter::oneLine)
                .toList();
        if (primary.size() > sorting.size()
                || !sorting.subList(0, primary.size()).equals(primary)) {
            throw new PenstockException(BAD_ARGUMENTS, "The primary key must be a prefix of the sorting key");
        }
    }

    private List<Type> keyTypes(MergeTree tree, List<Expression> key) {
        List<Term> terms =
                Analyzer.expressions(key, new ColumnTypes.TypedRow(tree.table().columns()), new KeyContext(context));
        for (int i = 0; i < terms.size(); i++) {
            if (terms.get(i).traits().isVolatile()) {
                throw key.get(i).place().locate(KeyContext.notDeterministic());
            }
            if (terms.get(i).type() instanceof AggregateFunctionType) {
                throw key.get(i)
                        .place()
                        .error(DATA_TYPE_CANNOT_BE_USED_IN_KEY, "An aggregate state cannot be in a key");
            }
            if (terms.get(i).type().isNullable() && !tree.settings().get(MergeTree.ALLOW_NULLABLE_KEY)) {
                throw key.get(i)
                        .place()
                        .error(
                                ILLEGAL_COLUMN,
                                "A key can be Nullable only with the table setting allow_nullable_key = 1");
            }
        }
        return terms.stream().map(Term::type).toList();
    }

    private void checkKafka(KafkaTable kafka) {
        if (kafka.table().columns().stream().anyMatch(column -> column.computed() != null && column.isStored())) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A Kafka table cannot have DEFAULT or MATERIALIZED columns. Put those in the view or in its target");
        }
        if (kafka.consumerCount() > MAXIMUM_CONSUMERS && !context.settings().get(QuerySettings.UNLIMITED_CONSUMERS)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "kafka_num_consumers is at most " + MAXIMUM_CONSUMERS
                            + ", unless kafka_disable_num_consumers_limit = 1");
        }
        Formats.input(kafka.format());
    }
}
