package dev.penstock.internal.format.binary;

import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.base.type.SimpleType.IPV4;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.ValueParsers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;

/**
 * Adds numbers to a slot, and refuses those that it cannot hold. Unless a scale is given, an integer counts the units
 * that the slot stores: days, ticks, or the last digit of a Decimal.
 */
public final class NumberAppender {
    private static final long FIRST_DAY = LocalDate.of(1900, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(2299, 12, 31).toEpochDay();
    private static final long FIRST_SECOND =
            Instant.parse("0000-01-01T00:00:00Z").getEpochSecond();
    private static final long LAST_SECOND =
            Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();
    private static final int LONG_DIGITS = 18;
    private static final double LONG_LIMIT = 0x1p63;

    private final ColumnSlot slot;
    private final Type type;
    private final boolean lossy;
    private final int scale;
    private final int[] enumValues;

    /** The range that goes into a column of longs as it is. It is empty for other columns. */
    private final long minimum;

    private final long maximum;

    public NumberAppender(ColumnSlot slot, Settings settings) {
        this.slot = slot;
        this.type = slot.type();
        lossy = settings.get(FormatSettings.ALLOW_LOSSY_VALUES);
        scale = Types.scale(type);
        enumValues = type instanceof EnumType enumType
                ? enumType.elements().stream().mapToInt(EnumType.Element::value).toArray()
                : new int[0];
        switch (type.kind()) {
            case BOOL -> {
                minimum = 0;
                maximum = 1;
            }
            case INTEGER, INTERVAL, IPV4, DATE, DATE_TIME -> {
                IntegerType storage = FixedWidthValues.storage(type);
                minimum = storage.minimum().longValue();
                maximum = storage == IntegerType.UINT64
                        ? Long.MAX_VALUE
                        : storage.maximum().longValue();
            }
            case DATE32 -> {
                minimum = FIRST_DAY;
                maximum = LAST_DAY;
            }
            case DATE_TIME64 -> {
                long ticks = ((ZonedType) type).ticksPerSecond();
                long most = ((ZonedType) type).maximumTicks();
                minimum = Math.max(-most, LongMath.saturatedMultiply(FIRST_SECOND, ticks));
                maximum = Math.min(
                        most, LongMath.saturatedAdd(LongMath.saturatedMultiply(LAST_SECOND, ticks), ticks - 1));
            }
            default -> {
                minimum = 1;
                maximum = 0;
            }
        }
    }

    public static boolean takes(Type type) {
        return switch (type.kind()) {
            case BOOL, INTEGER, WIDE_INTEGER, FLOAT, DECIMAL, WIDE_DECIMAL, IPV4, ENUM, INTERVAL -> true;
            default -> type.isDate() || type.isDateTime();
        };
    }

    /** Whether Avro and MsgPack may give a type's units as an integer. ClickHouse has them do so up to 64 bits. */
    public static boolean takesUnits(Type type) {
        return takes(type) && (!type.isDecimal() || FixedWidthValues.width(type) <= Long.BYTES);
    }

    public void add(long units) {
        if (units >= minimum && units <= maximum) {
            slot.longs().add(units);
        } else {
            addOther(units);
        }
    }

    private void addOther(long units) {
        if (type instanceof FloatType) {
            addFloat(type == FloatType.FLOAT32 ? (float) units : (double) units);
        } else if (type instanceof DecimalType decimal && !decimal.isWide() && hasRoom(units, decimal.precision())) {
            slot.wides().add(units >> (Long.SIZE - 1), units);
        } else if (units == (int) units && Arrays.binarySearch(enumValues, (int) units) >= 0) {
            slot.longs().add(units);
        } else {
            add(BigInteger.valueOf(units));
        }
    }

    private static boolean hasRoom(long units, int precision) {
        long limit = LongMath.pow(10, Math.min(precision, LONG_DIGITS));
        return units > -limit && units < limit;
    }

    public void addUnsigned(long units) {
        if (units >= 0) {
            add(units);
        } else if (type == IntegerType.UINT64) {
            slot.longs().add(units);
        } else {
            add(IntegerType.UINT64.numberOf(units));
        }
    }

    /** As {@link #addUnsigned}, but the number counts whole units or seconds, whatever scale the column has. */
    public void addUnsignedValue(long value) {
        if (scale == 0) {
            addUnsigned(value);
        } else if (value >= 0) {
            addScaled(value, 0);
        } else {
            addScaled(new BigDecimal(IntegerType.UINT64.numberOf(value)));
        }
    }

    /** As {@link #add(double)}, but for a time it counts seconds. */
    public void addValue(double value) {
        if (type.isDateTime() && Double.isFinite(value)) {
            addScaled(BigDecimal.valueOf(value));
        } else {
            add(value);
        }
    }

    public void add(BigInteger units) {
        if (type instanceof FloatType) {
            addFloat(units.doubleValue());
        } else if (type instanceof DecimalType decimal) {
            if (units.abs().compareTo(BigInteger.TEN.pow(decimal.precision())) >= 0) {
                throw new DataException(
                        DECIMAL_OVERFLOW, type + " cannot hold " + new BigDecimal(units, scale) + ". Widen the type");
            }
            slot.values().append(UnscaledValues.box(type, units));
        } else if (type instanceof WideIntegerType wide) {
            if (!wide.wrap(units).equals(units)) {
                allowLoss(units);
            }
            slot.values().append(UnscaledValues.box(type, units));
        } else {
            slot.longs().add(fitted(units));
        }
    }

    private long fitted(BigInteger units) {
        long low = units.longValue();
        boolean small = units.bitLength() < Long.SIZE;
        if (type instanceof EnumType) {
            if (small && low == (int) low && Arrays.binarySearch(enumValues, (int) low) >= 0) {
                return low;
            }
            throw new DataException(UNKNOWN_ELEMENT_OF_ENUM, "The Enum has no element with the number " + units);
        }
        if (small ? low >= minimum && low <= maximum : type == IntegerType.UINT64 && IntegerType.UINT64.holds(units)) {
            return low;
        }
        allowLoss(units);
        return switch (type.kind()) {
            case BOOL -> 1;
            case DATE32, DATE_TIME64 -> units.signum() < 0 ? minimum : maximum;
            default -> FixedWidthValues.storage(type).wrap(low);
        };
    }

    /** Adds a Decimal, or a time in seconds, that has so many digits after the point. Those beyond the slot's are cut. */
    public void addScaled(long value, int valueScale) {
        int shift = scale - valueScale;
        if (shift == 0) {
            add(value);
        } else if (Math.abs(shift) > LONG_DIGITS || (shift > 0 && !hasRoom(value, LONG_DIGITS - shift))) {
            addScaled(BigDecimal.valueOf(value, valueScale));
        } else if (shift > 0) {
            add(value * LongMath.pow(10, shift));
        } else {
            long divisor = LongMath.pow(10, -shift);
            add(type.isDateTime() ? Math.floorDiv(value, divisor) : value / divisor);
        }
    }

    public void addScaled(BigDecimal value) {
        add(value.setScale(scale, type.isDateTime() ? RoundingMode.FLOOR : RoundingMode.DOWN)
                .unscaledValue());
    }

    /** For a slot that has no digits after the point. */
    public void addWhole(BigDecimal value) {
        if (value.stripTrailingZeros().scale() > 0) {
            allowLoss(value);
        }
        add(value.toBigInteger());
    }

    /** A time, in any of the slot's scales. */
    public void addTime(long seconds, long nanoseconds) {
        if (hasRoom(seconds, LONG_DIGITS - scale)) {
            add(seconds * LongMath.pow(10, scale) + Math.floorDiv(nanoseconds, LongMath.pow(10, 9 - scale)));
        } else {
            addScaled(BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(nanoseconds, 9)));
        }
    }

    /** A Decimal takes the number as it prints, and not as the binary fraction nearest to that. */
    public void add(float value) {
        add(type instanceof DecimalType ? Double.parseDouble(Float.toString(value)) : (double) value);
    }

    /** For a Decimal it is the value itself, and for other types it counts units. */
    public void add(double value) {
        if (type instanceof FloatType) {
            addFloat(value);
        } else if (!Double.isFinite(value)) {
            allowLoss(value);
            add(0L);
        } else if (type instanceof DecimalType) {
            addScaled(BigDecimal.valueOf(value));
        } else {
            if (value != Math.rint(value)) {
                allowFraction(value);
            }
            if (Math.abs(value) < LONG_LIMIT) {
                add((long) value);
            } else {
                add(new BigDecimal(value).toBigInteger());
            }
        }
    }

    /** A fraction of a second is cut off. One of a tick means that the number counts something else. */
    private void allowFraction(double value) {
        if (!type.isDateTime()) {
            allowLoss(value);
        } else if (scale > 0 && !lossy) {
            throw new DataException(
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "%s counts whole ticks, and cannot hold %s. If that is seconds, read it as Float64 and convert it in a view"
                            .formatted(type, value));
        }
    }

    private void addFloat(double value) {
        double stored = type == FloatType.FLOAT32 ? (float) value : value;
        if (Double.isInfinite(stored) && !Double.isInfinite(value)) {
            allowLoss(value);
        }
        slot.doubles().add(stored);
    }

    private void allowLoss(Number value) {
        if (!lossy) {
            throw ValueParsers.lossyValueError(type, value.toString());
        }
    }
}
