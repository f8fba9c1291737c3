package dev.penstock.internal.sql.plan;

import static dev.penstock.internal.base.type.IntegerType.INT64;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.WindowCall;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The OVER clause of a window function.
 *
 * @param frame null for SQL's default frame
 */
public record WindowSpec(
        List<? extends Term> partition,
        List<SortKey> order,
        @Nullable Frame frame) {
    /** ROWS or RANGE. A bound is its distance from the current row, and is negative if it precedes that row. */
    public record Frame(boolean countsRows, long start, long end) {
        public static final long UNBOUNDED = Long.MAX_VALUE;
        public static final Frame UP_TO_CURRENT_ROW = new Frame(true, -UNBOUNDED, 0);
        public static final Frame FROM_CURRENT_ROW = new Frame(true, 0, UNBOUNDED);
    }

    public WindowSpec(List<? extends Term> partition, List<SortKey> order) {
        this(partition, order, null);
    }

    /** Numbers the rows of each partition from 1. Without an order, it numbers them as they arrive. */
    public static Term rowNumber(List<? extends Term> partition, List<SortKey> order) {
        return new WindowSpec(partition, order).apply(INT64, "row_number");
    }

    /** Calls a window function or an aggregate that has the same name in standard SQL. */
    public Term apply(Type type, String function, Term... operands) {
        return call(type, function + "(" + Terms.holes(operands.length, "{%d}", ", ") + ")", operands);
    }

    /** The SQL is one call of a window function, with holes for the operands. */
    public Term call(Type type, String sql, Term... operands) {
        return new WindowCall(new Template(type, Template.Form.VALUE, sql, List.of(operands)), this);
    }

    Stream<Term> terms() {
        return Stream.concat(partition.stream(), order.stream().map(SortKey::term));
    }

    WindowSpec mapTerms(UnaryOperator<Term> change) {
        return new WindowSpec(partition.stream().map(change).toList(), SortKey.map(order, change), frame);
    }
}
