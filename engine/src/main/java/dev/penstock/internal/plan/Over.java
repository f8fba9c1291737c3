package dev.penstock.internal.plan;

import static dev.penstock.internal.type.IntegerType.INT64;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.plan.Relation.SortKey;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * A window, as DuckDB takes it.
 *
 * @param frame its SQL, or nothing
 */
public record Over(List<? extends Term> partition, List<SortKey> order, String frame) {
    /** Counts the rows of each partition from 1. With no order either, it counts them as they come. */
    public static Term rowNumber(List<? extends Term> partition, List<SortKey> order) {
        return new Over(partition, order, "").call(INT64, "row_number()");
    }

    /** The SQL is one call of a window function, with holes for the operands. */
    public Term call(Type type, String sql, Term... operands) {
        List<Term> all = new ArrayList<>(List.of(operands));
        String clause = clause(all);
        return new Template(type, Template.Form.ORDER_SENSITIVE, sql + " " + clause, List.copyOf(all));
    }

    /** The OVER clause alone. */
    public Template clause() {
        List<Term> operands = new ArrayList<>();
        String clause = clause(operands);
        return new Template(UINT8, Template.Form.VOLATILE, clause, List.copyOf(operands));
    }

    private String clause(List<Term> operands) {
        StringJoiner groups = new StringJoiner(", ", "PARTITION BY ", " ").setEmptyValue("");
        for (Term term : partition) {
            groups.add("{" + operands.size() + "}");
            operands.add(term);
        }
        StringJoiner keys = new StringJoiner(", ", "ORDER BY ", " ").setEmptyValue("");
        for (SortKey key : order) {
            keys.add("{" + operands.size() + "}" + key.direction());
            operands.add(key.term());
        }
        return "OVER (" + groups + keys + frame + ")";
    }
}
