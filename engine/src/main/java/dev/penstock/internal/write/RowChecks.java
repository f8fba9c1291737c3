package dev.penstock.internal.write;

import static dev.penstock.internal.error.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;
import static dev.penstock.internal.error.ErrorCode.VIOLATED_CONSTRAINT;
import static dev.penstock.internal.function.BasicTerms.isNotTrue;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.ArrayColumn;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.node.BlockInput;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Relation.Filter;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition.Constraint;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.type.Quoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Refuses a block that breaks a rule of its table. */
final class RowChecks {
    private RowChecks() {}

    /** The block has the table's stored columns. */
    static void require(Table table, Block block, QueryContext context) {
        requireNestedLengths(table, block);
        for (Constraint constraint : ((TableDefinition) table.definition()).constraints()) {
            if (constraint.checked()) {
                requireConstraint(
                        table, constraint, block, context.in(table.name().requireDatabase()));
            }
        }
    }

    private static void requireNestedLengths(Table table, Block block) {
        List<ColumnDeclaration> columns =
                table.columns().stream().filter(ColumnDeclaration::isStored).toList();
        Map<String, Integer> firstMembers = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Optional<String> nest = columns.get(i).nest();
            Integer first = nest.isEmpty() ? null : firstMembers.putIfAbsent(nest.get(), i);
            if (first != null && !haveEqualLengths((ArrayColumn) block.column(first), (ArrayColumn) block.column(i))) {
                throw new DataException(
                        SIZES_OF_ARRAYS_DONT_MATCH,
                        "Columns %s and %s of %s are one Nested structure, so their arrays must have the same length"
                                .formatted(
                                        Quoting.name(columns.get(first).name()),
                                        Quoting.name(columns.get(i).name()),
                                        table.name()));
            }
        }
    }

    private static boolean haveEqualLengths(ArrayColumn first, ArrayColumn second) {
        return IntStream.range(0, first.size()).allMatch(row -> first.end(row) == second.end(row));
    }

    private static void requireConstraint(Table table, Constraint constraint, Block block, QueryContext context) {
        Input rows = BlockInput.of(table, block);
        Term holds = Analyzer.expressions(List.of(constraint.condition()), rows, context)
                .get(0);
        if (context.hasRows(new Filter(rows.relation(), isNotTrue(holds)))) {
            throw new DataException(
                    VIOLATED_CONSTRAINT,
                    "A row violates constraint %s of %s: %s"
                            .formatted(
                                    Quoting.name(constraint.name()),
                                    table.name(),
                                    ExpressionPrinter.oneLine(constraint.condition())));
        }
    }
}
