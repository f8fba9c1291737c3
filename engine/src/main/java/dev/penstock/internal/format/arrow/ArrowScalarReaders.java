package dev.penstock.internal.format.arrow;

import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.BinaryStateFormat;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.ConversionViaText;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.spi.TimeZones;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Creates the readers that copy a scalar value, given its index in an Arrow vector, into a column of a compatible type.
 */
final class ArrowScalarReaders {
    private static final long SECONDS_PER_DAY = 86_400;

    private final RowSlots destination;
    private final BinaryInput input = new BinaryInput();

    ArrowScalarReaders(RowSlots destination) {
        this.destination = destination;
    }

    Optional<IntConsumer> reader(ValueVector given, ColumnSlot slot) {
        ValueVector vector =
                given instanceof ExtensionTypeVector<?> extension ? extension.getUnderlyingVector() : given;
        Optional<Type> own = slot.type().isText() ? typeOf(given) : Optional.empty();
        Type type = slot.type();
        if (type.isContainer()) {
            return Optional.empty();
        } else if (own.isPresent()) {
            return printed(vector, new ColumnSlot(slot.name(), own.get()), slot);
        } else if (vector instanceof VariableWidthFieldVector strings) {
            ArrowType.ArrowTypeID id = vector.getField().getType().getTypeID();
            boolean isText = id == ArrowType.ArrowTypeID.Utf8
                    || id == ArrowType.ArrowTypeID.LargeUtf8
                    || id == ArrowType.ArrowTypeID.Utf8View;
            return Optional.of(bytes(index -> checked(strings, index), isText, slot));
        } else if (vector instanceof FixedSizeBinaryVector fixed) {
            return Optional.of(bytes(fixed::get, false, slot));
        }
        return NumberAppender.takes(type) ? number(vector, type, destination.numbers(slot)) : Optional.empty();
    }

    /** The type that holds a vector's values as they are, unless they are bytes or text. */
    private static Optional<Type> typeOf(ValueVector vector) {
        ArrowType type = vector.getField().getType();
        if ("arrow.uuid".equals(vector.getField().getMetadata().get("ARROW:extension:name"))) {
            return Optional.of(SimpleType.UUID);
        } else if (type instanceof ArrowType.Timestamp time) {
            return Optional.of(new DateTime64Type(scale(time), zone(time)));
        } else if (type instanceof ArrowType.Decimal decimal) {
            return Optional.of(new DecimalType(decimal.getPrecision(), decimal.getScale()));
        }
        return Optional.ofNullable(
                switch (type.getTypeID()) {
                    case Bool -> SimpleType.BOOL;
                    case Int -> vector instanceof UInt8Vector ? IntegerType.UINT64 : IntegerType.INT64;
                    case FloatingPoint -> vector instanceof Float8Vector ? FloatType.FLOAT64 : FloatType.FLOAT32;
                    case Date -> SimpleType.DATE32;
                    default -> null;
                });
    }

    private Optional<IntConsumer> printed(ValueVector vector, ColumnSlot own, ColumnSlot text) {
        IntConsumer conversion = ConversionViaText.of(own, text, destination.settings(), false);
        return reader(vector, own).map(reader -> index -> {
            own.column().truncate(0);
            reader.accept(index);
            conversion.accept(0);
        });
    }

    /** The length is checked before room is made for it. */
    private static byte[] checked(VariableWidthFieldVector strings, int index) {
        Objects.checkFromIndexSize(
                0,
                strings.getValueLength(index),
                strings.getAllocator().getAllocatedMemory() + strings.getBufferSize());
        return strings.get(index);
    }

    /** Bytes of just the width of a UUID, an IPv6 address or a wide integer are its bits. All others are text. */
    private IntConsumer bytes(IntFunction<byte[]> values, boolean isText, ColumnSlot slot) {
        TypeKind kind = slot.type().kind();
        if (kind == TypeKind.STRING) {
            return index -> slot.strings().append(new Bytes(values.apply(index)));
        }
        if (kind == TypeKind.AGGREGATE_FUNCTION) {
            return states(values, slot);
        }
        ValueParser parser = destination.parser(slot);
        int width = !isText && (kind == TypeKind.UUID || kind == TypeKind.IPV6 || kind == TypeKind.WIDE_INTEGER)
                ? FixedWidthValues.width(slot.type())
                : -1;
        BinaryReader bits = kind == TypeKind.WIDE_INTEGER
                ? FixedWidthValues.reader(slot, destination)
                : FixedWidthValues.networkOrder(slot);
        return index -> {
            byte[] value = values.apply(index);
            if (value.length == width) {
                input.reset(value, 0, width);
                bits.read(input);
            } else {
                parser.parse(value, 0, value.length, slot.values());
            }
        };
    }

    /** An aggregate state has the bytes that it has in RowBinary. */
    private IntConsumer states(IntFunction<byte[]> values, ColumnSlot slot) {
        ValueCodec codec = BinaryStateFormat.of(slot.type(), false);
        return index -> {
            byte[] value = values.apply(index);
            input.reset(value, 0, value.length);
            Object state = codec.read(input);
            if (input.remaining() > 0) {
                throw ValueCodec.damaged("has bytes after its end");
            }
            slot.values().append(state);
        };
    }

    /** A number is the value itself: days for a date, and seconds for a time of any scale. */
    private static Optional<IntConsumer> number(ValueVector vector, Type type, NumberAppender numbers) {
        if (vector instanceof BitVector bits) {
            return Optional.of(index -> numbers.addScaled(bits.get(index), 0));
        } else if (vector instanceof UInt8Vector unsigned) {
            return Optional.of(index -> numbers.addUnsignedValue(unsigned.get(index)));
        } else if (vector instanceof IntVector signed && type.kind() == TypeKind.IPV4) {
            return Optional.of(index -> numbers.add(Integer.toUnsignedLong(signed.get(index))));
        } else if (vector instanceof BaseIntVector integers) {
            return Optional.of(index -> numbers.addScaled(integers.getValueAsLong(index), 0));
        } else if (vector instanceof DurationVector && type.isInteger()) {
            return Optional.of(index -> numbers.add(DurationVector.get(vector.getDataBuffer(), index)));
        } else if (vector instanceof Float4Vector floats && !type.isDateTime()) {
            return Optional.of(index -> numbers.add(floats.get(index)));
        } else if (vector instanceof FloatingPointVector floats) {
            return Optional.of(index -> numbers.addValue(floats.getValueAsDouble(index)));
        } else if (vector.getField().getType() instanceof ArrowType.Decimal decimal) {
            return Optional.<IntConsumer>of(index -> addDecimal((BigDecimal) vector.getObject(index), type, numbers))
                    .filter(unused ->
                            decimal.getBitWidth() >= 128 && Math.abs(decimal.getScale()) <= decimal.getBitWidth());
        }
        return type.isDate() || type.isDateTime() ? time(vector, type, numbers) : Optional.empty();
    }

    private static void addDecimal(BigDecimal value, Type type, NumberAppender numbers) {
        if (type.kind() == TypeKind.FLOAT) {
            numbers.add(value.doubleValue());
        } else if (type.isDecimal() || type.isDateTime()) {
            numbers.addScaled(value);
        } else {
            numbers.addWhole(value);
        }
    }

    static int scale(ArrowType.Timestamp type) {
        return 3 * type.getUnit().getFlatbufID();
    }

    static ZoneId zone(ArrowType.Timestamp type) {
        return Strings.isNullOrEmpty(type.getTimezone())
                ? TimeZones.current()
                : ZonedType.zoneNamed(type.getTimezone());
    }

    private static Optional<IntConsumer> time(ValueVector vector, Type type, NumberAppender numbers) {
        LongConsumer days = type instanceof ZonedType zoned
                ? day -> numbers.addScaled(
                        LocalDate.ofEpochDay(day).atStartOfDay(zoned.zone()).toEpochSecond(), 0)
                : numbers::add;
        if (vector instanceof DateDayVector dates) {
            return Optional.of(index -> days.accept(dates.get(index)));
        } else if (vector instanceof DateMilliVector dates) {
            return Optional.of(index -> days.accept(Math.floorDiv(dates.get(index), SECONDS_PER_DAY * 1000)));
        } else if (vector instanceof TimeStampVector times) {
            ArrowType.Timestamp given = (ArrowType.Timestamp) vector.getField().getType();
            int scale = scale(given);
            if (type.isDateTime()) {
                return Optional.of(index -> numbers.addScaled(times.get(index), scale));
            }
            ZoneId zone = zone(given);
            long unitsPerSecond = LongMath.pow(10, scale);
            return Optional.of(index -> days.accept(
                    LocalDate.ofInstant(Instant.ofEpochSecond(Math.floorDiv(times.get(index), unitsPerSecond)), zone)
                            .toEpochDay()));
        }
        return Optional.empty();
    }
}
