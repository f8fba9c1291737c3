package dev.penstock.internal.sql.plan;

import dev.penstock.internal.sql.plan.ScanCondition.Test;

/**
 * The numbers from 0 up that a condition allows in an integer column, such as the offsets of a topic. Both ends are included.
 *
 * @param last {@code Long.MAX_VALUE} if there is no limit below that
 */
public record IntegerBounds(long first, long last) {
    private static final IntegerBounds ALL = new IntegerBounds(0, Long.MAX_VALUE);
    private static final IntegerBounds NONE = new IntegerBounds(Long.MAX_VALUE, -1);

    public static IntegerBounds of(String column, ScanCondition condition) {
        if (condition instanceof ScanCondition.All all) {
            return all.operands().stream()
                    .map(operand -> of(column, operand))
                    .reduce(
                            ALL,
                            (one, other) -> new IntegerBounds(
                                    Math.max(one.first, other.first), Math.min(one.last, other.last)));
        }
        if (condition instanceof ScanCondition.Any any) {
            return any.operands().stream().map(operand -> of(column, operand)).reduce(NONE, IntegerBounds::span);
        }
        Test test = (Test) condition;
        if (!(test.subject() instanceof RowExpression.Input input
                && input.column().equals(column))) {
            return ALL;
        }
        if (test instanceof ScanCondition.In in && !in.isNegated()) {
            return in.values().stream()
                    .map(value -> (Long) value < 0 ? ALL : new IntegerBounds((Long) value, (Long) value))
                    .reduce(NONE, IntegerBounds::span);
        }
        if (test instanceof ScanCondition.Bound bound
                && bound.value() instanceof Long value
                && value >= 0
                && value < Long.MAX_VALUE) {
            int excluded = bound.isIncluded() ? 0 : 1;
            return bound.isUpper()
                    ? new IntegerBounds(0, value - excluded)
                    : new IntegerBounds(value + excluded, Long.MAX_VALUE);
        }
        return ALL;
    }

    private IntegerBounds span(IntegerBounds other) {
        return new IntegerBounds(Math.min(first, other.first), Math.max(last, other.last));
    }
}
