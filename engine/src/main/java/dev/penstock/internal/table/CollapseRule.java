package dev.penstock.internal.table;

import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Variable;
import java.util.List;
import java.util.function.Function;

/** What an engine makes of rows with equal keys. The same rule serves inserts, merges, OPTIMIZE and FINAL. */
public interface CollapseRule {
    /**
     * The rows to collapse.
     *
     * @param columns gives the variable of a stored column
     * @param sequence is greater for a row that was inserted later
     */
    record Rows(Relation relation, Function<String, Variable> columns, List<Term> key, Variable sequence) {}

    /** The columns that the rule reads, whichever a query wants. */
    List<String> requiredColumns();

    /** The collapsed rows, under the same variables. */
    Relation collapse(Rows rows);
}
