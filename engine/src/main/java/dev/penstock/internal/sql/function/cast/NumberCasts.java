package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;

import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Casts to numbers, from numbers and from types that are stored as numbers, such as dates. The types have no Nullable
 * or LowCardinality wrapper.
 */
final class NumberCasts {
    private static final int EXACT_DOUBLE_BITS = 53;

    private NumberCasts() {}

    static boolean isCount(Type type) {
        return type.isNumber()
                || type.isDate()
                || type.isDateTime()
                || type.kind() == TypeKind.ENUM
                || type.kind() == TypeKind.INTERVAL;
    }

    static Term to(Type target, Term term) {
        Term number = asNumber(term);
        if (number.type().equals(target)) {
            return number;
        }

        return switch (target.kind()) {
            case BOOL ->
                new Conversion(target, value -> BoxedNumberConversions.toDouble(number.type(), value) == 0 ? 0L : 1L)
                        .of(number, "{0} <> 0");
            case INTEGER -> toInteger((IntegerType) target, number);
            case FLOAT -> toFloat(target, number);
            default -> toDecimal((DecimalType) target, number);
        };
    }

    /** The integer, float or Decimal that a value counts. */
    static Term asNumber(Term term) {
        Type type = term.type();
        return switch (type.kind()) {
            case BOOL -> same(UINT8).of(term, "{0}");
            case ENUM -> Terms.retypedKeepingConstant(term, ((EnumType) type).storage());
            case IPV4 -> Terms.retypedKeepingConstant(term, UINT32);
            case INTERVAL -> Terms.retypedKeepingConstant(term, INT64);
            case DATE, DATE32 -> same(type == SimpleType.DATE ? UINT16 : INT32).of(term, "{0} - DATE '1970-01-01'");
            case DATE_TIME -> same(UINT32).of(term, "epoch_us({0}) // 1000000");
            case DATE_TIME64 -> {
                int scale = Types.scale(type);
                String sql = scale > 6 ? "epoch_ns({0}) * 0.000000001" : "epoch_us({0}) * 0.000001";
                yield new Conversion(
                                new DecimalType(DecimalType.MAXIMUM_PRECISION, scale),
                                value -> BigInteger.valueOf((Long) value))
                        .of(term, sql);
            }
            default -> term;
        };
    }

    private static Conversion same(Type target) {
        return new Conversion(target, value -> value, input -> input.column(0));
    }

    private static Term toInteger(IntegerType target, Term term) {
        if (term.type() instanceof IntegerType source) {
            Conversion wrap = Conversion.ofLongs(target, target::wrap);
            if (target.holds(source)) {
                return term instanceof Constant ? wrap.of(term) : Terms.sql(target, "{0}", term);
            }
            if (!source.signed() && !target.signed()) {
                return wrap.of(term, "{0} & " + target.maximum());
            }
            // For 64 bits DuckDB would need a HUGEINT, which costs more than a kernel.
            return Math.max(source.bits(), target.bits()) < Long.SIZE
                    ? wrap.of(term, Casts.wrapping("CAST({0} AS BIGINT)", target))
                    : wrap.of(term);
        }
        if (term.type() instanceof DecimalType source) {
            return new Conversion(target, value -> {
                        BigInteger whole =
                                BoxedNumberConversions.exact(source, value).toBigInteger();
                        if (!target.holds(whole)) {
                            throw BoxedNumberConversions.overflow(target, whole);
                        }
                        return whole.longValue();
                    })
                    .ofCases(term, "coalesce(TRY_CAST(trunc({0}) AS {type}), {1})");
        }
        return new Conversion(
                        target,
                        value -> truncate((Double) value, target),
                        Kernels.doubleToLong(value -> truncate(value, target)))
                .of(
                        term,
                        // A TRY_CAST that fails is slow, because DuckDB makes a message for it.
                        "CAST({0} AS DOUBLE) >= %s AND CAST({0} AS DOUBLE) < CAST(%s AS DOUBLE)"
                                .formatted(target.minimum(), target.maximum()),
                        "trunc(CAST({0} AS DOUBLE))");
    }

    /** Out of range, ClickHouse gives what x86 does: the least value of the register that the compiler chose. */
    private static long truncate(double value, IntegerType target) {
        if (!Double.isFinite(value)) {
            throw new DataException(
                    CANNOT_CONVERT_TYPE, "Cannot convert inf or nan to " + target + ". Use ifNotFinite");
        }
        if (target == UINT64 && value >= 0x1p63) {
            return value < 0x1p64 ? (long) (value - 0x1p63) + Long.MIN_VALUE : Long.MIN_VALUE;
        }
        double limit = INT32.holds(target) ? 0x1p31 : 0x1p63;
        return target.wrap((long) (Math.abs(value) < limit ? value : -limit));
    }

    private static Term toFloat(Type target, Term term) {
        Type source = term.type();
        if (target == FLOAT64 && source instanceof IntegerType integer && integer != UINT64) {
            return new Conversion(
                            target,
                            value -> (double) (Long) value,
                            input -> DoubleColumn.of(input.rowCount(), input.longs(0)::getLong))
                    .of(term, "{0}");
        }
        Conversion conversion = new Conversion(target, value -> {
            double number = BoxedNumberConversions.toDouble(source, value);
            if (target == FLOAT64) {
                return number;
            }
            return (double)
                    (source.isInteger()
                            ? BoxedNumberConversions.unscaled(source, value).floatValue()
                            : (float) number);
        });
        if (source instanceof DecimalType decimal) {
            BigDecimal exact = new BigDecimal(BigInteger.ONE.shiftLeft(EXACT_DOUBLE_BITS - 1), decimal.scale());
            return decimal.storagePrecision() < 18
                    ? conversion.of(term, "CAST({0} AS DOUBLE)")
                    : conversion.of(term, "abs(CAST({0} AS DOUBLE)) < " + exact.doubleValue(), "CAST({0} AS DOUBLE)");
        }
        return source == FLOAT64
                ? conversion.ofCases(term, "coalesce(TRY_CAST({0} AS FLOAT), {1})")
                : conversion.of(term, "{0}");
    }

    private static Term toDecimal(DecimalType target, Term term) {
        Type source = term.type();
        if (source.kind() == TypeKind.FLOAT) {
            return fromFloat(target, term);
        }
        int scale = Types.scale(source);
        Function<Object, @Nullable Object> exact =
                value -> BoxedNumberConversions.toDecimal(target, BoxedNumberConversions.exact(source, value));
        LongUnaryOperator rescale = DecimalKernels.movingPoint(target.scale() - scale);
        Conversion conversion = new Conversion(
                target,
                exact,
                DecimalKernels.of(
                        target, (digits, unused) -> rescale.applyAsLong(digits), values -> exact.apply(values[0])));
        int wholeDigits = source instanceof DecimalType decimal
                ? decimal.storagePrecision() - scale
                : IntegerType.of(source).maximum().toString().length();
        String cut = scale > target.scale() ? "trunc({0}, " + target.scale() + ")" : "{0}";
        return wholeDigits <= target.storagePrecision() - target.scale()
                ? conversion.of(term, cut)
                : conversion.ofCases(term, "coalesce(TRY_CAST(" + cut + " AS {type}), {1})");
    }

    /** ClickHouse scales the float before it cuts it off, so 0.29 becomes 0.28. */
    private static Term fromFloat(DecimalType target, Term term) {
        boolean single = term.type() == FLOAT32;
        double factor = BoxedNumberConversions.powerOfTen(target.scale());
        Conversion conversion = new Conversion(target, value -> {
            double number = (Double) value;
            double scaled = single ? (float) number * (float) factor : number * factor;
            if (!Double.isFinite(scaled)) {
                throw BoxedNumberConversions.overflow(target, number);
            }
            BigDecimal digits =
                    target.storagePrecision() > 18 ? new BigDecimal(WideCasts.whole(scaled)) : new BigDecimal(scaled);
            return BoxedNumberConversions.toDecimal(target, digits.movePointLeft(target.scale()));
        });
        if (single || target.scale() > 17) {
            return conversion.of(term);
        }
        String scaled = "{0} * CAST(" + factor + " AS DOUBLE)";
        return conversion.of(
                term,
                "abs(" + scaled + ") < 1e" + Math.min(18, target.storagePrecision()),
                "CAST(trunc(" + scaled + ") AS BIGINT) * "
                        + BigDecimal.valueOf(1, target.scale()).toPlainString());
    }
}
