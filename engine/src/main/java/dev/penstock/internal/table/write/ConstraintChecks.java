package dev.penstock.internal.table.write;

import static dev.penstock.internal.sql.function.BasicTerms.isNotTrue;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;
import static dev.penstock.spi.ErrorCode.VIOLATED_CONSTRAINT;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.PlanCache;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Refuses a block that breaks a rule of its table. */
final class ConstraintChecks {
    private ConstraintChecks() {}

    /** The block has the table's stored columns. */
    static void require(Table table, Block block, PlanCache plans, QueryContext context) {
        requireNestedLengths(table, block);
        for (Constraint constraint : ((TableDefinition) table.definition()).constraints()) {
            if (constraint.checked()) {
                requireConstraint(
                        table, constraint, block, plans, context.in(table.name().requireDatabase()));
            }
        }
    }

    private static void requireNestedLengths(Table table, Block block) {
        List<ColumnDeclaration> columns =
                table.columns().stream().filter(ColumnDeclaration::isStored).toList();
        Map<String, Integer> firstMembers = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Optional<String> nest = columns.get(i).nestedName();
            Integer first = nest.isEmpty() ? null : firstMembers.putIfAbsent(nest.get(), i);
            if (first != null && !haveEqualLengths((ArrayColumn) block.column(first), (ArrayColumn) block.column(i))) {
                throw new DataException(
                        SIZES_OF_ARRAYS_DONT_MATCH,
                        "Columns %s and %s of %s are one Nested structure, so their arrays must have the same length"
                                .formatted(
                                        SqlQuoting.name(columns.get(first).name()),
                                        SqlQuoting.name(columns.get(i).name()),
                                        table.name()));
            }
        }
    }

    private static boolean haveEqualLengths(ArrayColumn first, ArrayColumn second) {
        return IntStream.range(0, first.size()).allMatch(row -> first.end(row) == second.end(row));
    }

    private static void requireConstraint(
            Table table, Constraint constraint, Block block, PlanCache plans, QueryContext context) {
        Plan violations = plans.get(constraint, () -> BlockInput.of(table, block), context, (newRows, dependencies) -> {
            TableInput rows = newRows.get();
            Term holds = Analyzer.expressions(
                            List.of(constraint.condition()), rows, dependencies.watch(context.within(table.name())))
                    .get(0);
            return new Plan(new Filter(rows.relation(), isNotTrue(holds)), List.of());
        });
        if (context.hasRows(violations.relation())) {
            throw new DataException(
                    VIOLATED_CONSTRAINT,
                    "A row violates constraint %s of %s: %s"
                            .formatted(
                                    SqlQuoting.name(constraint.name()),
                                    table.name(),
                                    ExpressionPrinter.oneLine(constraint.condition())));
        }
    }
}
