package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.CONDITION;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER_OR_WIDE_DECIMAL;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import com.google.common.math.LongMath;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.DecimalKernels;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Rounding, which keeps the type. {@code round} takes a float's half to even, and any other's away from zero. */
public final class RoundingFunctions {
    /** Beyond this many digits, on either side of the point, every number rounds alike. */
    private static final int MOST_DIGITS = 400;

    /** Those that a UInt64 holds. */
    private static final double[] POWERS_OF_TEN = IntStream.range(0, 20)
            .mapToDouble(BoxedNumberConversions::powerOfTen)
            .toArray();

    private static final Constant DURATIONS =
            steps(UINT16, 0, 1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18_000, 36_000);

    public static final List<FunctionDefinition> ROWS = List.of(
            rounding(RoundingMode.HALF_UP, "round_even(%s, 0)", Math::rint, "round"),
            rounding(RoundingMode.HALF_EVEN, "round_even(%s, 0)", Math::rint, "roundBankers"),
            rounding(RoundingMode.FLOOR, "floor(%s)", Math::floor, "floor"),
            rounding(RoundingMode.CEILING, "ceil(%s)", Math::ceil, "ceil", "ceiling"),
            rounding(
                    RoundingMode.DOWN,
                    "trunc(%s)",
                    number -> number < 0 ? Math.ceil(number) : Math.floor(number),
                    "trunc",
                    "truncate"),
            scalar("roundDown").takes(NUMBER, ARRAY).by(RoundingFunctions::downKeepingNan),
            scalar("roundDuration")
                    .takes(NUMBER)
                    .by(arguments -> Casts.to(UINT16, down(Casts.to(FLOAT64, arguments.get(0)), DURATIONS, arguments))),
            scalar("roundAge").takes(NUMBER).sql(UINT8, """
                    CASE WHEN {0} < 1 THEN 0 WHEN {0} < 18 THEN 17 WHEN {0} < 25 THEN 18 WHEN {0} < 35 THEN 25 \
                    WHEN {0} < 45 THEN 35 WHEN {0} < 55 THEN 45 ELSE 55 END"""),
            scalar("roundToExp2").takes(CONDITION).by(arguments -> toPowerOfTwo(Casts.asNumber(arguments.get(0)))));

    private RoundingFunctions() {}

    private static FunctionDefinition rounding(
            RoundingMode mode, String sql, DoubleUnaryOperator whole, String... names) {
        return scalar(names)
                .takes(NUMBER_OR_WIDE_DECIMAL)
                .optional(INTEGER)
                .with(ANY_CASE, PROPAGATES_NULLS)
                .by(arguments -> {
                    Term number = arguments.get(0);
                    Type type = number.type();
                    Term digits = arguments.count() > 1 ? Casts.to(INT64, arguments.get(1)) : Constant.of(0);
                    if (digits instanceof Constant constant && constant.value() instanceof Long count) {
                        if (type == FLOAT64 && count >= 0 && count < 20) {
                            String factor = "CAST(1e" + count + " AS DOUBLE)";
                            return Terms.sql(
                                    type,
                                    count == 0
                                            ? sql.formatted("{0}")
                                            : sql.formatted("{0} * " + factor) + " / " + factor,
                                    number);
                        }
                        if (type.kind() != TypeKind.FLOAT && count >= Types.scale(type)) {
                            return number;
                        }
                    }
                    ColumnKernel kernel = type instanceof DecimalType decimal
                            ? ofDecimals(decimal, mode)
                            : type.isInteger() ? ofIntegers(IntegerType.of(type), mode) : ofFloats(type, whole);
                    return Terms.kernel(type, kernel, number, digits);
                });
    }

    private static int bounded(long digits) {
        return (int) Math.max(-MOST_DIGITS, Math.min(MOST_DIGITS, digits));
    }

    private static ColumnKernel ofFloats(Type type, DoubleUnaryOperator whole) {
        return input -> {
            DoubleColumn values = input.doubles(0);
            LongColumn digits = input.longs(1);
            return DoubleColumn.of(
                    input.rowCount(), row -> ofFloat(type, values.getDouble(row), bounded(digits.getLong(row)), whole));
        };
    }

    /** ClickHouse scales by a power of ten that a UInt64 holds, and in the float's own precision. */
    private static double ofFloat(Type type, double value, int digits, DoubleUnaryOperator whole) {
        DoubleUnaryOperator kept = number -> type == FLOAT32 ? (float) number : number;
        double factor =
                kept.applyAsDouble(Math.abs(digits) < POWERS_OF_TEN.length ? POWERS_OF_TEN[Math.abs(digits)] : 0x1p64);
        double rounded = whole.applyAsDouble(kept.applyAsDouble(digits < 0 ? value / factor : value * factor));
        return kept.applyAsDouble(digits < 0 ? rounded * factor : rounded / factor);
    }

    private static ColumnKernel ofDecimals(DecimalType type, RoundingMode mode) {
        LongBinaryOperator quick = (unscaled, digits) -> {
            long dropped = Math.max(0, type.scale() - digits);
            if (dropped > DecimalKernels.MOST_DIGITS) {
                return DecimalKernels.TOO_LARGE;
            }
            long unit = (long) POWERS_OF_TEN[(int) dropped];
            return LongMath.divide(unscaled, unit, mode) * unit;
        };
        // ClickHouse counts the digits to drop in an Int16, where more turn negative.
        Kernel exact = values -> (Long) values[1] >= type.scale() || (Long) values[1] < type.scale() - Short.MAX_VALUE
                ? values[0]
                : BoxedNumberConversions.toDecimal(
                        type, BoxedNumberConversions.exact(type, values[0]).setScale(bounded((Long) values[1]), mode));
        return DecimalKernels.of(type, quick, exact);
    }

    private static ColumnKernel ofIntegers(IntegerType type, RoundingMode mode) {
        long largest = type.maximum().longValue();
        return Kernels.longsToLong((value, digits) -> {
            if (digits >= 0) {
                return value;
            }
            long unit = digits > -POWERS_OF_TEN.length ? LongMath.pow(10, (int) -digits) : -1;
            return Long.compareUnsigned(unit, largest) <= 0 ? ofInteger(type, value, unit, mode) : 0;
        });
    }

    /** Takes ClickHouse's steps, which wrap around near the ends of the type. */
    private static long ofInteger(IntegerType type, long value, long unit, RoundingMode mode) {
        boolean negative = type.signed() && value < 0;
        IntegerType promoted = INT32.holds(type) ? INT32 : type;
        long moved = switch (mode) {
            case FLOOR -> type.wrap(negative ? value - unit + 1 : value);
            case CEILING -> type.wrap(negative ? value : value + unit - 1);
            case HALF_UP, HALF_EVEN -> promoted.wrap(type.wrap(negative ? value - unit : value) + (unit >>> 1));
            default -> value;
        };
        long quotient = type == UINT64 ? Long.divideUnsigned(moved, unit) : moved / unit;
        if (mode == RoundingMode.HALF_EVEN && quotient * unit == moved) {
            quotient = (quotient + (negative && type.wrap(value - unit) < 0 ? 1 : 0)) & ~1L;
        }
        return type.wrap(quotient * unit);
    }

    private static Constant steps(Type type, long... values) {
        return new Constant(new ArrayType(type), LongStream.of(values).boxed().toList());
    }

    private static Term downKeepingNan(Arguments arguments) {
        Term step = down(arguments.get(0), arguments.get(1), arguments);
        return arguments.type(0).kind() == TypeKind.FLOAT
                ? Terms.sql(step.type(), "CASE WHEN isnan({0}) THEN {0} ELSE {1} END", arguments.get(0), step)
                : step;
    }

    /** The greatest step that is not above the number, or else the least step. */
    private static Term down(Term number, Term steps, Arguments arguments) {
        Type type = Supertypes.of(List.of(number.type(), ((ArrayType) steps.type()).element()));
        if (((List<?>) arguments.constant(steps)).isEmpty()) {
            throw new PenstockException(ILLEGAL_COLUMN, "Function roundDown needs at least one step");
        }
        return Terms.sql(
                type,
                "coalesce(list_max(list_filter({0}, {1?})), list_min({0}))",
                Casts.to(new ArrayType(type), steps),
                Terms.lambda(type, step -> Terms.condition("{0} <= {1}", step, Casts.to(type, number))));
    }

    /** A float keeps its sign and its exponent, without the fraction. */
    private static Term toPowerOfTwo(Term number) {
        Type type = number.type();
        ColumnKernel kernel = type.isInteger()
                ? Kernels.longToLong(whole -> whole < 0 && type != UINT64 ? 0 : Long.highestOneBit(whole))
                : Kernels.doubleToDouble(
                        value -> Double.longBitsToDouble(Double.doubleToRawLongBits(value) & (-1L << 52)));
        return Terms.kernel(type, kernel, number);
    }
}
