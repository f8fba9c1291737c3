package dev.penstock.internal.format.binary;

import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.base.type.SimpleType.IPV4;
import static dev.penstock.internal.base.type.SimpleType.IPV6;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import java.math.BigInteger;
import java.util.UUID;

/** Values of a fixed width as ClickHouse keeps them in memory. RowBinary is made of these, and the others borrow some. */
public final class FixedWidthValues {
    private static final int WIDE_BYTES = 2 * Long.BYTES;

    private FixedWidthValues() {}

    /** The integer that holds a type whose column is one of longs. */
    public static IntegerType storage(Type type) {
        return switch (type.kind()) {
            case NOTHING, BOOL -> IntegerType.UINT8;
            case ENUM -> ((EnumType) type).storage();
            case DATE -> IntegerType.UINT16;
            case DATE32 -> IntegerType.INT32;
            case IPV4, DATE_TIME -> IntegerType.UINT32;
            case DATE_TIME64, INTERVAL -> IntegerType.INT64;
            case JSON -> throw PenstockException.unsupported("A value of JSON in this format");
            default -> (IntegerType) type;
        };
    }

    /** The bytes of any bare type but String and the containers. */
    public static int width(Type type) {
        return switch (type.kind()) {
            case FLOAT -> type == FloatType.FLOAT32 ? Float.BYTES : Double.BYTES;
            case DECIMAL -> {
                int precision = ((DecimalType) type).precision();
                yield precision <= 9 ? Integer.BYTES : precision <= 18 ? Long.BYTES : WIDE_BYTES;
            }
            case WIDE_DECIMAL -> 2 * WIDE_BYTES;
            case WIDE_INTEGER -> WideIntegerType.bitsOf(type) / Byte.SIZE;
            case UUID, IPV6 -> WIDE_BYTES;
            case FIXED_STRING -> ((FixedStringType) type).length();
            default -> storage(type).bits() / Byte.SIZE;
        };
    }

    /** Reads any scalar as RowBinary has it, so also a String, which follows its length. */
    public static BinaryReader reader(ColumnSlot slot, RowSlots destination) {
        return reader(slot, destination.settings());
    }

    static BinaryReader reader(ColumnSlot slot, Settings settings) {
        Type type = slot.type();
        if (type.kind() == TypeKind.STRING) {
            return input -> slot.strings().add(input.bytes(), input.skip(input.varint()), input.position());
        }
        if (type.kind() == TypeKind.JSON) {
            ValueParser parser = ValueParsers.forInput(type, settings);
            return input -> parser.parse(input.bytes(), input.skip(input.varint()), input.position(), slot.values());
        }
        int width = width(type);
        NumberAppender numbers = new NumberAppender(slot, settings);
        return switch (type.kind()) {
            case FLOAT ->
                type == FloatType.FLOAT32
                        ? input -> slot.doubles().add(Float.intBitsToFloat(input.littleEndianInt()))
                        : input -> slot.doubles().add(Double.longBitsToDouble(input.littleEndianLong()));
            case DECIMAL -> width == WIDE_BYTES ? input -> numbers.add(wide(input, width)) : signed(width, numbers);
            case WIDE_DECIMAL -> input -> numbers.add(wide(input, width));
            case WIDE_INTEGER -> input -> numbers.add(((WideIntegerType) type).wrap(wide(input, width)));
            case UUID -> input -> slot.wides().add(input.littleEndianLong(), input.littleEndianLong());
            case IPV6 -> networkOrder(slot);
            case FIXED_STRING -> input -> slot.strings().add(input.bytes(), input.skip(width), input.position());
            case NOTHING -> input -> slot.longs().add(input.unsignedByte() & 1);
            default ->
                storage(type).signed()
                        ? signed(width, numbers)
                        : input -> numbers.addUnsigned(input.littleEndian(width));
        };
    }

    /** A UUID or an IPv6 address, with its bytes in the order of its text. */
    public static BinaryReader networkOrder(ColumnSlot slot) {
        return input -> slot.wides().add(input.bigEndian(Long.BYTES), input.bigEndian(Long.BYTES));
    }

    private static BinaryReader signed(int width, NumberAppender numbers) {
        IntegerType storage = IntegerType.of(width * Byte.SIZE, true);
        return input -> numbers.add(storage.wrap(input.littleEndian(width)));
    }

    private static BigInteger wide(BinaryInput input, int width) {
        int from = input.skip(width);
        byte[] reversed = new byte[width];
        for (int i = 0; i < width; i++) {
            reversed[width - 1 - i] = input.bytes()[from + i];
        }
        return new BigInteger(reversed);
    }

    public static BinaryWriter writer(ColumnSlot slot) {
        Type type = slot.type();
        int width = width(type);
        return switch (type.kind()) {
            case FLOAT -> (row, output) -> output.littleEndian(floatBits(slot, row), width);
            case DECIMAL ->
                (row, output) -> {
                    output.littleEndian(slot.wides().low(row), Math.min(width, Long.BYTES));
                    output.littleEndian(slot.wides().high(row), Math.max(0, width - Long.BYTES));
                };
            case WIDE_INTEGER, WIDE_DECIMAL ->
                (row, output) -> {
                    BigInteger value = UnscaledValues.of(type, slot.strings(), row);
                    for (int at = 0; at < width; at += Long.BYTES) {
                        output.littleEndian(value.shiftRight(at * Byte.SIZE).longValue(), Long.BYTES);
                    }
                };
            case UUID ->
                (row, output) -> {
                    output.littleEndian(slot.wides().high(row), Long.BYTES);
                    output.littleEndian(slot.wides().low(row), Long.BYTES);
                };
            case IPV6 -> bigEndian(slot);
            case FIXED_STRING ->
                (row, output) -> output.write(
                        slot.strings().data(),
                        slot.strings().start(row),
                        slot.strings().end(row));
            default -> (row, output) -> output.littleEndian(slot.longs().getLong(row), width);
        };
    }

    /** A Decimal, a UUID or an IPv6 address, with its highest byte first. */
    public static BinaryWriter bigEndian(ColumnSlot slot) {
        int width = width(slot.type());
        if (slot.type().isWideNumber()) {
            return (row, output) -> {
                BigInteger value = UnscaledValues.of(slot.type(), slot.strings(), row);
                for (int at = width - Long.BYTES; at >= 0; at -= Long.BYTES) {
                    output.bigEndian(value.shiftRight(at * Byte.SIZE).longValue(), Long.BYTES);
                }
            };
        }
        return (row, output) -> {
            output.bigEndian(slot.wides().high(row), width - Long.BYTES);
            output.bigEndian(slot.wides().low(row), Math.min(width, Long.BYTES));
        };
    }

    public static long floatBits(ColumnSlot slot, int row) {
        double value = slot.doubles().getDouble(row);
        return slot.type() == FloatType.FLOAT32
                ? Float.floatToRawIntBits((float) value)
                : Double.doubleToRawLongBits(value);
    }
}
