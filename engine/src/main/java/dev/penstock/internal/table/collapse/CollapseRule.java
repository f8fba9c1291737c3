package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What an engine makes of rows with equal keys. The same rule serves inserts, merges, OPTIMIZE and FINAL. */
public interface CollapseRule {
    /**
     * The rows to collapse.
     *
     * @param columns the variables of the columns that are wanted or required, by name
     * @param sequence is greater for a row that was inserted later
     */
    record Rows(Relation relation, Map<String, Variable> columns, List<Term> key, Variable sequence) {
        Variable column(String name) {
            return requireNonNull(columns.get(name));
        }

        /** The same rows, with further columns that are computed by window functions. */
        Rows with(List<Assignment> windows) {
            return new Rows(new Relation.Window(relation, windows), columns, key, sequence);
        }

        /** An aggregate over all rows that have the same key. */
        Term over(String function, Term argument) {
            return new WindowSpec(key, List.of()).apply(INT64, function, argument);
        }

        /** An aggregate over a frame of the rows that have the same key, in the order of insertion. */
        Term over(String function, Term argument, WindowSpec.Frame frame) {
            return new WindowSpec(key, List.of(SortKey.ascending(sequence)), frame).apply(INT64, function, argument);
        }
    }

    /** The columns that the rule reads, whichever a query wants. */
    List<String> requiredColumns();

    /** The collapsed rows, with their columns and their sequence under the same variables. */
    Relation collapse(Rows rows);

    /** What is stored. A rule may leave rows apart here that it cannot collapse, so that no write fails for them. */
    default Relation collapseForPart(Rows rows, FunctionContext environment) {
        return collapse(rows);
    }

    /** Whether {@link #collapseForPart} leaves nothing for a second pass to do. */
    default boolean collapsesPartsFully() {
        return true;
    }

    /** Whether it only ever removes rows, and never one that is alone with its key. */
    default boolean onlyPicksRows() {
        return true;
    }

    /** Of the collapsed rows, FINAL hides those that count for nothing, such as one that is kept to cancel others. */
    default Optional<Term> visibility(Rows rows) {
        return Optional.empty();
    }

    /** Refuses inserted rows that the rule has no meaning for. */
    default void check(Function<String, Column> columns) {}
}
