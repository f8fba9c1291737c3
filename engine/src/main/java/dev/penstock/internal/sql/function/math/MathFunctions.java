package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER_OR_WIDE_DECIMAL;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_DIVISION;

import com.google.common.collect.ObjectArrays;
import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Mathematics. Outside its domain a function gives nan or inf, and does not fail. */
public final class MathFunctions {
    private static final int LARGEST_FACTORIAL = 20;
    private static final int LEAST_EXPONENT = -324;

    /** From the first that rounds to 0 to the first that is inf. */
    private static final double[] POWERS_OF_TEN = IntStream.rangeClosed(LEAST_EXPONENT, 309)
            .mapToDouble(exponent -> Double.parseDouble("1e" + exponent))
            .toArray();

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.of("sqrt exp log2 log10 asin acos atan sinh cosh asinh acosh atanh".split(" "))
                            .map(name -> unary(name + "({0})", name)),
                    Stream.of(
                            periodic("sin"),
                            periodic("cos"),
                            periodic("tan"),
                            unary("2 / (1 + exp(-2 * {0})) - 1", "tanh"),
                            unary("ln({0})", "log", "ln"),
                            unary("pow(2, {0})", "exp2"),
                            scalar("exp10")
                                    .takes(NUMBER_OR_WIDE_DECIMAL)
                                    .with(ANY_CASE)
                                    .by(arguments -> Terms.kernel(
                                            FLOAT64, Kernels.doubleToDouble(MathFunctions::exp10), floats(arguments))),
                            unary("1 / (1 + exp(-{0}))", "sigmoid"),
                            unary("{0} * (180 / pi())", "degrees"),
                            unary("{0} * (pi() / 180)", "radians"),
                            unary("cbrt", Math::cbrt),
                            unary("log1p", number -> number >= -1 ? Math.log1p(number) : Double.NaN),
                            scalar("hypot")
                                    .takes(NUMBER, NUMBER)
                                    .with(ANY_CASE)
                                    .by(arguments -> Terms.kernel(FLOAT64, MathFunctions::hypot, floats(arguments))),
                            scalar("pow", "power")
                                    .takes(NUMBER, NUMBER)
                                    .with(ANY_CASE)
                                    .by(MathFunctions::raised),
                            binary("atan2({0}, {1})", "atan2"),
                            binary("CASE WHEN {0} < {1} AND NOT isnan({1}) THEN {0} ELSE {1} END", "min2"),
                            binary("CASE WHEN {0} > {1} AND NOT isnan({0}) THEN {0} ELSE {1} END", "max2"),
                            scalar("pi").with(ANY_CASE).by(arguments -> new Constant(FLOAT64, Math.PI)),
                            scalar("e").by(arguments -> new Constant(FLOAT64, Math.E)),
                            test("isNaN", "isnan"),
                            test("isFinite", "isfinite"),
                            test("isInfinite", "isinf"),
                            scalar("intExp2").takes(NUMBER).by(arguments -> power(arguments.get(0), 2, 63)),
                            scalar("intExp10")
                                    .takes(NUMBER)
                                    .by(arguments -> power(
                                            arguments.type(0).isInteger()
                                                    ? Casts.to(INT32, arguments.get(0))
                                                    : arguments.get(0),
                                            10,
                                            19)),
                            divisors("gcd", MathFunctions::gcd),
                            divisors("lcm", (left, right) -> Long.divideUnsigned(left, gcd(left, right)) * right),
                            scalar("factorial").takes(INTEGER).with(ANY_CASE).by(MathFunctions::factorial),
                            scalar("widthBucket", "width_bucket")
                                    .takes(NUMBER, NUMBER, NUMBER, INTEGER)
                                    .with(ANY_CASE)
                                    .by(MathFunctions::bucket)))
            .toList();

    private MathFunctions() {}

    static Term[] floats(Arguments arguments) {
        return Casts.each(FLOAT64, arguments.all()).toArray(Term[]::new);
    }

    private static FunctionDefinition unary(String sql, String... names) {
        return scalar(names)
                .takes(NUMBER_OR_WIDE_DECIMAL)
                .with(ANY_CASE, PROPAGATES_NULLS)
                .by(arguments -> Terms.sql(FLOAT64, sql, floats(arguments)));
    }

    private static FunctionDefinition unary(String name, DoubleUnaryOperator function) {
        return scalar(name)
                .takes(NUMBER_OR_WIDE_DECIMAL)
                .by(arguments -> Terms.kernel(FLOAT64, Kernels.doubleToDouble(function), floats(arguments)));
    }

    /** A whole exponent gives the float nearest to its power, which {@code pow} does not promise. */
    private static double exp10(double exponent) {
        double bounded = Math.max(LEAST_EXPONENT, Math.min(exponent, LEAST_EXPONENT + POWERS_OF_TEN.length - 1));
        int whole = (int) bounded;
        return POWERS_OF_TEN[whole - LEAST_EXPONENT] * Math.pow(2, 3.321928094887362 * (bounded - whole));
    }

    private static Column hypot(KernelInput input) {
        DoubleColumn left = input.doubles(0);
        DoubleColumn right = input.doubles(1);
        return DoubleColumn.of(input.rowCount(), row -> Math.hypot(left.getDouble(row), right.getDouble(row)));
    }

    private static FunctionDefinition binary(String sql, String... names) {
        return scalar(names)
                .takes(NUMBER, NUMBER)
                .with(ANY_CASE)
                .by(arguments -> Terms.sql(FLOAT64, sql, floats(arguments)));
    }

    private static FunctionDefinition test(String name, String function) {
        return scalar(name)
                .takes(NUMBER)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.condition(function + "({0})", floats(arguments)));
    }

    /** The sign of a nan shows in its bytes. */
    private static FunctionDefinition periodic(String name) {
        return unary("CASE WHEN NOT isfinite({0}) THEN CAST('nan' AS DOUBLE) ELSE " + name + "({0}) END", name);
    }

    /** ClickHouse's library gives arbitrary numbers for powers that lie this far beyond a float's range. */
    private static Term raised(Arguments arguments) {
        Term[] numbers = floats(arguments);
        return Terms.sql(
                FLOAT64,
                "CASE WHEN abs({1}) > 1e12 AND isfinite({1}) AND isfinite({0}) AND {0} <> 0"
                        + " AND abs({1} * log2(abs({0}))) > 3.4e15 THEN {2} ELSE pow({0}, {1}) END",
                numbers[0],
                numbers[1],
                Terms.failure(
                        FLOAT64,
                        ARGUMENT_OUT_OF_BOUND,
                        "A power would have over 1e15 digits. Check the order of its arguments"));
    }

    private static Term power(Term number, int base, int largestExponent) {
        ColumnKernel kernel = Kernels.doubleToLong(exponent -> {
            if (Double.isNaN(exponent)) {
                throw new DataException(BAD_ARGUMENTS, "The exponent of an integer cannot be nan");
            }
            return exponent < 0 ? 0 : exponent >= largestExponent + 1 ? -1 : LongMath.pow(base, (int) exponent);
        });
        return Terms.kernel(UINT64, kernel, Casts.to(FLOAT64, number));
    }

    /** The function gets the sizes of the numbers, which are unsigned and not zero. */
    private static FunctionDefinition divisors(String name, LongBinaryOperator function) {
        return scalar(name).takes(INTEGER, INTEGER).by(arguments -> {
            IntegerType left = IntegerType.of(arguments.type(0));
            IntegerType right = IntegerType.of(arguments.type(1));
            IntegerType result =
                    IntegerType.of(2 * Math.max(left.bits(), right.bits()), left.signed() || right.signed());
            ColumnKernel kernel = Kernels.longsToLong((one, other) -> {
                if (one == 0 || other == 0) {
                    throw new DataException(ILLEGAL_DIVISION, "Division by zero");
                }
                return result.wrap(
                        result.signed()
                                ? function.applyAsLong(one < 0 ? -one : one, other < 0 ? -other : other)
                                : function.applyAsLong(one, other));
            });
            return KernelCall.of(result, kernel, arguments.all());
        });
    }

    private static long gcd(long left, long right) {
        long one = left;
        long other = right;
        while (other != 0) {
            long rest = Long.remainderUnsigned(one, other);
            one = other;
            other = rest;
        }
        return one;
    }

    private static Term factorial(Arguments arguments) {
        ColumnKernel kernel = Kernels.doubleToLong(count -> {
            if (count > LARGEST_FACTORIAL) {
                throw new DataException(BAD_ARGUMENTS, "Function factorial takes at most " + LARGEST_FACTORIAL);
            }
            return LongMath.factorial((int) Math.max(0, count));
        });
        return Terms.kernel(UINT64, kernel, floats(arguments));
    }

    private static Term bucket(Arguments arguments) {
        IntegerType result =
                IntegerType.of(2 * IntegerType.of(arguments.type(3)).bits(), false);
        ColumnKernel kernel = input -> {
            DoubleColumn values = input.doubles(0);
            DoubleColumn lows = input.doubles(1);
            DoubleColumn highs = input.doubles(2);
            DoubleColumn counts = input.doubles(3);
            LongColumn exactCounts = input.longs(4);
            return LongColumn.of(
                    input.rowCount(),
                    row -> bucket(
                            values.getDouble(row),
                            lows.getDouble(row),
                            highs.getDouble(row),
                            counts.getDouble(row),
                            exactCounts.getLong(row)));
        };
        return Terms.kernel(result, kernel, ObjectArrays.concat(floats(arguments), arguments.get(3)));
    }

    private static long bucket(double value, double low, double high, double count, long exactCount) {
        if (count < 1 || Double.isNaN(value) || !Double.isFinite(low) || !Double.isFinite(high)) {
            throw new DataException(
                    BAD_ARGUMENTS, "Function widthBucket needs a number, finite bounds and a positive count");
        }
        if (value < low || low >= high) {
            return 0;
        }
        if (value >= high) {
            return exactCount + 1;
        }
        double bucket = count * ((value - low) / (high - low)) + 1;
        return bucket < 0x1p63 ? (long) bucket : Double.isFinite(bucket) ? new BigDecimal(bucket).longValue() : 1;
    }
}
