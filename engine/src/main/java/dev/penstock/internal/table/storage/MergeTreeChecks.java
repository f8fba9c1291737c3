package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.BAD_TTL_EXPRESSION;
import static dev.penstock.spi.ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_KEY;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.merge.TtlRollUp;
import dev.penstock.internal.table.query.ConditionTypeCheck;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Checks the keys, the indexes and the TTL of a MergeTree table. */
final class MergeTreeChecks {
    private static final Set<String> INDEX_TYPES =
            Set.of("minmax", "set", "bloom_filter", "ngrambf_v1", "tokenbf_v1", "sparse_grams", "text");

    private final MergeTree tree;
    private final QueryContext context;

    MergeTreeChecks(MergeTree tree, QueryContext context) {
        this.tree = tree;
        this.context = context;
    }

    void checkAll() {
        tree.collapseRule();
        checkKeys();
        checkIndexes(((TableDefinition) tree.table().definition()).indexes());
        checkTtl();
        new ProjectionChecks(tree, context).checkAll();
        new DiskChecks(tree.table(), context).checkAll();
    }

    private void checkKeys() {
        EngineClause clause = tree.clause();
        clause.sortingKey().forEach(this::keyType);
        if (clause.partitionKey().stream().map(this::keyType).toList().stream()
                .anyMatch(type -> type.bare().kind() == TypeKind.FLOAT)) {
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
        if (clause.sampleBy() != null && !primary.contains(ExpressionPrinter.oneLine(clause.sampleBy()))) {
            throw new PenstockException(BAD_ARGUMENTS, "The expression of SAMPLE BY must be in the primary key");
        }
    }

    private Type keyType(Expression key) {
        Type type = typeOf(key);
        if (type instanceof AggregateFunctionType) {
            throw key.place().error(DATA_TYPE_CANNOT_BE_USED_IN_KEY, "An aggregate state cannot be in a key");
        }
        Types.requireOrder(type, DATA_TYPE_CANNOT_BE_USED_IN_KEY);
        if (type.isNullable() && !tree.settings().get(MergeTree.ALLOW_NULLABLE_KEY)) {
            throw key.place()
                    .error(ILLEGAL_COLUMN, "A key can be Nullable only with the table setting allow_nullable_key = 1");
        }
        return type;
    }

    private void checkIndexes(List<SkipIndex> indexes) {
        Set<String> names = new HashSet<>();
        for (SkipIndex index : indexes) {
            if (!names.add(index.name())) {
                throw new PenstockException(
                        ILLEGAL_COLUMN, "Index " + SqlQuoting.name(index.name()) + " already exists");
            }
            String type =
                    index.type() instanceof FunctionCall call ? call.name() : ExpressionPrinter.oneLine(index.type());
            if (!INDEX_TYPES.contains(type.toLowerCase(Locale.ROOT))) {
                throw index.type()
                        .place()
                        .error(INCORRECT_QUERY, "Index type " + type + " is unknown or not supported");
            }
            typeOf(index.expression());
        }
    }

    private void checkTtl() {
        for (EngineClause.TtlRule rule : tree.clause().ttl()) {
            checkTime(rule.time());
            if (rule.action() instanceof TtlAction.Delete delete && delete.where() != null) {
                ConditionTypeCheck.require(delete.where(), typeOf(delete.where()));
            } else if (rule.action() instanceof TtlAction.RollUp rollUp) {
                new TtlRollUp(tree, rollUp, context).check();
            }
        }
        for (ColumnDeclaration column : tree.table().columns()) {
            if (column.ttl() != null) {
                checkTime(column.ttl());
                if (!column.isStored()
                        || ColumnUses.ofKeys(tree.table(), context).contains(column.name())) {
                    throw column.ttl()
                            .place()
                            .error(ILLEGAL_COLUMN, "Only a stored column outside the keys can have a TTL");
                }
            }
        }
    }

    private void checkTime(Expression time) {
        Type type = typeOf(time);
        if (type.isNullable() || !(type.bare().isDate() || type.bare().isDateTime())) {
            throw time.place().error(BAD_TTL_EXPRESSION, "A TTL must be a date or a time, not " + type);
        }
        if (ColumnUses.of(List.of(time), tree.table(), context).isEmpty()) {
            throw time.place().error(BAD_ARGUMENTS, "A TTL must depend on a column");
        }
    }

    private Type typeOf(Expression expression) {
        Term term = Analyzer.expressions(
                        List.of(expression),
                        new ColumnUses(tree.table().readableColumns()),
                        new KeyExpressionContext(context))
                .get(0);
        if (term.traits().isVolatile()) {
            throw expression.place().locate(KeyExpressionContext.notDeterministic());
        }
        return term.type();
    }
}
