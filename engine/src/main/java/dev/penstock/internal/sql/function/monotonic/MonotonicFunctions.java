package dev.penstock.internal.sql.function.monotonic;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Monotonicity;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Finds the calls whose function declares a {@link Monotonicity}. */
public final class MonotonicFunctions {
    private MonotonicFunctions() {}

    /** A call's one argument that varies, and how a range of that argument gives a range of the call. */
    public record Step(RowExpression argument, UnaryOperator<ValueRange> bounds) {}

    public static Optional<Step> of(RowExpression expression) {
        if (!(expression instanceof Apply call)) {
            return Optional.empty();
        }
        List<Type> types = call.arguments().stream().map(RowExpression::type).toList();
        Monotonicity row =
                BuiltInFunctions.TABLE.monotonicity(call.function(), types).orElse(null);
        List<RowExpression> varying = call.arguments().stream()
                .filter(argument -> !(argument instanceof Value constant && constant.value() != null))
                .toList();
        if (row == null || varying.size() != 1 || varying.get(0).type().isText()) {
            return Optional.empty();
        }
        Type source = varying.get(0).type();
        return Optional.of(new Step(
                varying.get(0),
                range -> range.least() == null
                        ? range
                        : row.bound(call, source, range.least(), requireNonNull(range.greatest()))
                                .withNulls(range.mayHaveNulls())));
    }
}
