package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_DIVISION;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Mathematics. Outside its domain a function gives nan or inf, and does not fail. */
public final class MathFunctions {
    private static final int LARGEST_FACTORIAL = 20;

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
                            unary("pow(10, {0})", "exp10"),
                            unary("1 / (1 + exp(-{0}))", "sigmoid"),
                            unary("{0} * (180 / pi())", "degrees"),
                            unary("{0} * (pi() / 180)", "radians"),
                            scalar("cbrt")
                                    .takes(NUMBER)
                                    .by(arguments -> Terms.java(
                                            FLOAT64, values -> Math.cbrt((Double) values[0]), floats(arguments))),
                            scalar("log1p")
                                    .takes(NUMBER)
                                    .by(arguments -> Terms.java(
                                            FLOAT64,
                                            values -> (Double) values[0] >= -1
                                                    ? Math.log1p((Double) values[0])
                                                    : Double.NaN,
                                            floats(arguments))),
                            scalar("hypot")
                                    .takes(NUMBER, NUMBER)
                                    .with(ANY_CASE)
                                    .by(arguments -> Terms.java(
                                            FLOAT64,
                                            values -> Math.hypot((Double) values[0], (Double) values[1]),
                                            floats(arguments))),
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
                            divisors("gcd", BigInteger::gcd),
                            divisors(
                                    "lcm",
                                    (left, right) -> left.multiply(right).abs().divide(left.gcd(right))),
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
                .takes(NUMBER)
                .with(ANY_CASE, PROPAGATES_NULLS)
                .by(arguments -> Terms.sql(FLOAT64, sql, floats(arguments)));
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
        return Terms.java(
                UINT64,
                values -> {
                    double exponent = (Double) values[0];
                    if (Double.isNaN(exponent)) {
                        throw new DataException(BAD_ARGUMENTS, "The exponent of an integer cannot be nan");
                    }
                    return exponent < 0
                            ? 0L
                            : exponent >= largestExponent + 1
                                    ? -1L
                                    : BigInteger.valueOf(base)
                                            .pow((int) exponent)
                                            .longValue();
                },
                Casts.to(FLOAT64, number));
    }

    private static FunctionDefinition divisors(String name, BinaryOperator<BigInteger> function) {
        return scalar(name).takes(INTEGER, INTEGER).by(arguments -> {
            IntegerType left = IntegerType.of(arguments.type(0));
            IntegerType right = IntegerType.of(arguments.type(1));
            IntegerType result =
                    IntegerType.of(2 * Math.max(left.bits(), right.bits()), left.signed() || right.signed());
            return new KernelCall(
                    result,
                    values -> {
                        if (values[0].equals(0L) || values[1].equals(0L)) {
                            throw new DataException(ILLEGAL_DIVISION, "Division by zero");
                        }
                        return result.wrap(
                                function.apply(result.numberOf((Long) values[0]), result.numberOf((Long) values[1]))
                                        .longValue());
                    },
                    arguments.all());
        });
    }

    private static Term factorial(Arguments arguments) {
        return Terms.java(
                UINT64,
                values -> {
                    long count = ((Double) values[0]).longValue();
                    if (count > LARGEST_FACTORIAL) {
                        throw new DataException(BAD_ARGUMENTS, "Function factorial takes at most " + LARGEST_FACTORIAL);
                    }
                    return LongStream.rangeClosed(1, count).reduce(1, Math::multiplyExact);
                },
                floats(arguments));
    }

    private static Term bucket(Arguments arguments) {
        IntegerType counts = IntegerType.of(arguments.type(3));
        IntegerType result = IntegerType.of(2 * counts.bits(), false);
        Term[] numbers = floats(arguments);
        return Terms.java(
                result,
                values -> {
                    double value = (Double) values[0];
                    double low = (Double) values[1];
                    double high = (Double) values[2];
                    double count = counts.numberOf((Long) values[3]).doubleValue();
                    if (count < 1 || Double.isNaN(value) || !Double.isFinite(low) || !Double.isFinite(high)) {
                        throw new DataException(
                                BAD_ARGUMENTS,
                                "Function widthBucket needs a number, finite bounds and a positive count");
                    }
                    if (value < low || low >= high) {
                        return 0L;
                    }
                    if (value >= high) {
                        return (Long) values[3] + 1;
                    }
                    double bucket = count * ((value - low) / (high - low)) + 1;
                    return Double.isFinite(bucket) ? new BigDecimal(bucket).longValue() : 1L;
                },
                numbers[0],
                numbers[1],
                numbers[2],
                arguments.get(3));
    }
}
