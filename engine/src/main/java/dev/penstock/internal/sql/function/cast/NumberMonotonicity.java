package dev.penstock.internal.sql.function.cast;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Monotonicity;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import java.math.BigInteger;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The {@link Monotonicity} of casts, and of arithmetic on integers. */
public final class NumberMonotonicity {
    private NumberMonotonicity() {}

    /** For a conversion to the type of the call. */
    public static ValueRange ofCast(Apply call, Type source, Object least, Object greatest) {
        Type target = call.type();
        if (target == FloatType.FLOAT64 && source.isInteger()) {
            return ValueRange.between(
                    Math.nextDown(BoxedNumberConversions.toDouble(source, least)),
                    Math.nextUp(BoxedNumberConversions.toDouble(source, greatest)));
        }
        if (target instanceof IntegerType integer
                && (source.isInteger() || source.isDateTime() || source instanceof EnumType)) {
            return integers(
                    integer,
                    BoxedNumberConversions.exact(source, least).toBigInteger(),
                    BoxedNumberConversions.exact(source, greatest).toBigInteger());
        }
        return TimeArgumentRange.by((span, unused) -> {
                    if (target.isDateTime() && !source.isDate()) {
                        return span.instants(Types.scale(target));
                    }
                    return (target.isDate() || target.isDateTime()) && !source.isInteger()
                            ? span.daysAround(0, 0)
                            : ValueRange.UNKNOWN;
                })
                .bound(call, source, least, greatest);
    }

    /** An integer and, after it, a positive constant. Operands that the result's type cannot hold may wrap around. */
    public static Monotonicity ofArithmetic(BinaryOperator<BigInteger> operation) {
        return (call, source, least, greatest) -> {
            if (!(call.type() instanceof IntegerType result
                    && source.isInteger()
                    && call.arguments().get(1) instanceof Value right
                    && right.type().isInteger()
                    && right.value() instanceof Long constant
                    && constant > 0)) {
                return ValueRange.UNKNOWN;
            }
            BigInteger low = BoxedNumberConversions.unscaled(source, least);
            BigInteger high = BoxedNumberConversions.unscaled(source, greatest);
            BigInteger operand = BigInteger.valueOf(constant);
            return Stream.of(low, high, operand).allMatch(result::holds)
                    ? integers(result, operation.apply(low, operand), operation.apply(high, operand))
                    : ValueRange.UNKNOWN;
        };
    }

    private static ValueRange integers(IntegerType type, BigInteger least, BigInteger greatest) {
        return type.holds(least) && type.holds(greatest)
                ? ValueRange.between(least.longValue(), greatest.longValue())
                : ValueRange.UNKNOWN;
    }
}
