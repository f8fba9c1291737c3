package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.sql.function.cast.DecimalKernels.TOO_LARGE;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.ILLEGAL_DIVISION;

import com.google.common.math.LongMath;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.DecimalKernels;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** The four operators on a Decimal and another Decimal or an integer. A result that does not fit is an error. */
final class DecimalArithmetic {
    private DecimalArithmetic() {}

    static boolean applies(Term left, Term right) {
        List<TypeKind> kinds = List.of(left.type().kind(), right.type().kind());
        return (left.type().isDecimal() || right.type().isDecimal()) && !kinds.contains(TypeKind.FLOAT);
    }

    static Term of(String operator, Term left, Term right) {
        DecimalType result = result(operator, left.type(), right.type());
        Kernel kernel = values -> {
            requireNarrow(result, left.type(), values[0]);
            requireNarrow(result, right.type(), values[1]);
            BigDecimal first = BoxedNumberConversions.exact(left.type(), values[0]);
            BigDecimal second = BoxedNumberConversions.exact(right.type(), values[1]);
            return BoxedNumberConversions.toDecimal(
                    result,
                    switch (operator) {
                        case "+" -> first.add(second);
                        case "-" -> first.subtract(second);
                        case "*" -> first.multiply(second);
                        default -> first.divide(divisor(second), result.scale(), RoundingMode.DOWN);
                    });
        };
        Term exact = Terms.kernel(
                result,
                DecimalKernels.of(result, ofDigits(operator, left.type(), right.type(), result), kernel),
                left,
                right);
        if (operator.equals("/") || result.isWide()) {
            return exact;
        }
        String wide = "CAST({0} AS DECIMAL(38, %d)) %s CAST({1} AS DECIMAL(38, %d))"
                .formatted(Types.scale(left.type()), operator, Types.scale(right.type()));
        if (result.storagePrecision() < DecimalType.MAXIMUM_PRECISION) {
            return Terms.withKernel(
                    Terms.sql(result, "coalesce(TRY_CAST(" + wide + " AS {type}), {2})", left, right, exact), exact);
        }
        // An estimate tells whether DuckDB, whose error would not be ClickHouse's, is safe from overflow.
        String estimate =
                "abs(CAST({0} AS DOUBLE)) " + (operator.equals("*") ? "*" : "+") + " abs(CAST({1} AS DOUBLE))";
        return Terms.sql(
                result,
                "CASE WHEN " + estimate + " < 1e" + (37 - result.scale()) + " THEN " + wide + " ELSE {2} END",
                left,
                right,
                exact);
    }

    /** Negates a Decimal of more than 38 digits, or takes its magnitude. */
    static Term withSign(Term wide, LongUnaryOperator quick, UnaryOperator<BigInteger> exact) {
        DecimalType type = (DecimalType) wide.type();
        return Terms.kernel(
                type,
                DecimalKernels.of(
                        type,
                        (digits, unused) -> quick.applyAsLong(digits),
                        values -> UnscaledValues.box(type, exact.apply(UnscaledValues.of(type, values[0])))),
                wide);
    }

    private static LongBinaryOperator ofDigits(String operator, Type left, Type right, DecimalType result) {
        if (operator.equals("*")) {
            return DecimalKernels::times;
        }
        if (operator.equals("/")) {
            LongUnaryOperator scaled =
                    DecimalKernels.movingPoint(result.scale() + Types.scale(right) - Types.scale(left));
            return (dividend, divisor) -> {
                long digits = scaled.applyAsLong(dividend);
                return digits == TOO_LARGE || divisor == 0 ? TOO_LARGE : digits / divisor;
            };
        }
        LongUnaryOperator scaledLeft = DecimalKernels.movingPoint(result.scale() - Types.scale(left));
        LongUnaryOperator scaledRight = DecimalKernels.movingPoint(result.scale() - Types.scale(right));
        int sign = operator.equals("+") ? 1 : -1;
        return (one, other) -> {
            long first = scaledLeft.applyAsLong(one);
            long second = scaledRight.applyAsLong(other);
            return first == TOO_LARGE || second == TOO_LARGE ? TOO_LARGE : LongMath.saturatedAdd(first, sign * second);
        };
    }

    /** ClickHouse cuts an integer to the width of the Decimal, and computes with what is left. */
    static void requireNarrow(DecimalType result, Type type, Object value) {
        if (type.isInteger()
                && BoxedNumberConversions.unscaled(type, value).bitLength()
                        >= result.storagePrecision() / 9 * Integer.SIZE) {
            throw new DataException(
                    DECIMAL_OVERFLOW,
                    BoxedNumberConversions.unscaled(type, value) + " is too large to compute with " + result
                            + ". Use a wider Decimal");
        }
    }

    static BigDecimal divisor(BigDecimal number) {
        if (number.signum() == 0) {
            throw new DataException(ILLEGAL_DIVISION, "Division by zero");
        }
        return number;
    }

    static DecimalType result(String operator, Type left, Type right) {
        if (!(left instanceof DecimalType first && right instanceof DecimalType second)) {
            return (DecimalType) (left instanceof DecimalType ? left : right);
        }
        if (operator.equals("/")
                && second.scale() > first.scale()
                && first.scale() + second.scale() > first.storagePrecision()) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND, "The scale of the quotient is out of bounds. Use a wider Decimal");
        }
        int scale = switch (operator) {
            case "*" -> first.scale() + second.scale();
            case "/" -> first.scale();
            default -> Math.max(first.scale(), second.scale());
        };
        return new DecimalType(Math.max(first.storagePrecision(), second.storagePrecision()), scale);
    }
}
