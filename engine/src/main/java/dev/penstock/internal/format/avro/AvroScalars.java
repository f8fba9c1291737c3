package dev.penstock.internal.format.avro;

import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.input.DecodedSizeLimit;
import dev.penstock.internal.format.text.ValueParser;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.apache.avro.Schema;

/**
 * Creates the readers of Avro's scalar values, for each column type that can hold them.
 *
 * @param wrapsUnsigned whether the writer put the bits of unsigned integers into Avro's signed ones
 */
record AvroScalars(RowSlots destination, boolean wrapsUnsigned) {
    private static final int LONGEST_DECIMAL_BYTES = 64;
    private static final int LARGEST_SCALE = 154;

    Optional<BinaryReader> reader(Schema schema, ColumnSlot slot) {
        return switch (schema.getType()) {
            case BOOLEAN, INT, LONG, FLOAT, DOUBLE -> number(schema, slot);
            case STRING, BYTES, FIXED -> string(schema, slot);
            case ENUM -> symbol(schema, slot);
            default -> Optional.empty();
        };
    }

    private Optional<BinaryReader> number(Schema schema, ColumnSlot slot) {
        Type type = slot.type();
        boolean floating = schema.getType() == Schema.Type.FLOAT || schema.getType() == Schema.Type.DOUBLE;
        if (!(floating ? NumberAppender.takes(type) : NumberAppender.takesUnits(type))
                || (type.isDateTime() && AvroSchemas.logicalType(schema).equals("date"))) {
            return Optional.empty();
        }
        NumberAppender numbers = destination.numbers(slot);
        return Optional.of(
                switch (schema.getType()) {
                    case BOOLEAN -> input -> numbers.add(bool(input));
                    case FLOAT -> input -> numbers.add(Float.intBitsToFloat(input.littleEndianInt()));
                    case DOUBLE -> input -> numbers.add(Double.longBitsToDouble(input.littleEndianLong()));
                    default -> integer(schema, type, numbers);
                });
    }

    private static long bool(BinaryInput input) {
        int value = input.unsignedByte();
        if (value > 1) {
            throw new DataException(INCORRECT_DATA, "An Avro boolean is " + value + ", and not 0 or 1");
        }
        return value;
    }

    private BinaryReader integer(Schema schema, Type type, NumberAppender numbers) {
        int scale = switch (AvroSchemas.logicalType(schema)) {
            case "timestamp-millis", "local-timestamp-millis", "time-millis" -> 3;
            case "timestamp-micros", "local-timestamp-micros", "time-micros" -> 6;
            case "timestamp-nanos", "local-timestamp-nanos" -> 9;
            default -> Types.scale(type);
        };
        if (type.isDateTime() && scale != Types.scale(type)) {
            return input -> numbers.addScaled(input.zigzag(), scale);
        }
        boolean narrow = schema.getType() == Schema.Type.INT;
        boolean unsigned32 = type == IntegerType.UINT32 || type.kind() == TypeKind.DATE_TIME;
        if (narrow && (type.kind() == TypeKind.IPV4 || (wrapsUnsigned && unsigned32))) {
            return input -> numbers.add(IntegerType.UINT32.wrap(input.zigzag()));
        }
        return !narrow && wrapsUnsigned && type == IntegerType.UINT64
                ? input -> numbers.addUnsigned(input.zigzag())
                : input -> numbers.add(input.zigzag());
    }

    private Optional<BinaryReader> string(Schema schema, ColumnSlot slot) {
        Type type = slot.type();
        boolean fixed = schema.getType() == Schema.Type.FIXED;
        int size = fixed ? schema.getFixedSize() : 0;
        if (type.kind() == TypeKind.STRING && !fixed) {
            return Optional.of(
                    input -> slot.strings().add(input.bytes(), input.skip(input.zigzag()), input.position()));
        }
        if (type.isText() || (type.kind() == TypeKind.UUID && !fixed)) {
            ValueParser parser = destination.parser(slot);
            return Optional.of(input -> input.parse(fixed ? size : input.zigzag(), parser, slot.values()));
        }
        if (AvroSchemas.logicalType(schema).equals("decimal") && schema.getType() != Schema.Type.STRING) {
            int scale = schema.getObjectProp("scale") instanceof Integer given ? given : 0;
            NumberAppender numbers = destination.numbers(slot);
            return (type.isDecimal() || type.kind() == TypeKind.DATE_TIME64) && scale >= 0 && scale <= LARGEST_SCALE
                    ? Optional.of(input -> decimal(input, fixed ? size : input.zigzag(), scale, numbers))
                    : Optional.empty();
        }
        return switch (type.kind()) {
            case UUID, IPV6, INTEGER, WIDE_INTEGER ->
                fixed && size == FixedWidthValues.width(type)
                        ? Optional.of(
                                type.kind() == TypeKind.UUID
                                        ? FixedWidthValues.networkOrder(slot)
                                        : FixedWidthValues.reader(slot, destination))
                        : Optional.empty();
            default -> Optional.empty();
        };
    }

    private static void decimal(BinaryInput input, long length, int scale, NumberAppender numbers) {
        int width = input.require(length);
        if (width == 0 || width > LONGEST_DECIMAL_BYTES) {
            throw new DataException(
                    DECIMAL_OVERFLOW, "An Avro decimal has " + width + " bytes, and not 1 to " + LONGEST_DECIMAL_BYTES);
        }
        if (width <= Long.BYTES) {
            numbers.addScaled(input.signedBigEndian(width), scale);
        } else {
            numbers.addScaled(new BigDecimal(new BigInteger(input.bytes(), input.skip(width), width), scale));
        }
    }

    /** An Enum takes a symbol by its name. */
    private Optional<BinaryReader> symbol(Schema schema, ColumnSlot slot) {
        if (!slot.type().isText() && slot.type().kind() != TypeKind.ENUM) {
            return Optional.empty();
        }
        ValueParser parser = destination.parser(slot);
        byte[][] symbols = schema.getEnumSymbols().stream()
                .map(name -> name.getBytes(UTF_8))
                .toArray(byte[][]::new);
        if (Arrays.stream(symbols).anyMatch(symbol -> symbol.length > DecodedSizeLimit.LONGEST_CONSTANT_BYTES)) {
            throw new DataException(
                    LIMIT_EXCEEDED,
                    "A symbol of the Avro enum is longer than the limit of " + DecodedSizeLimit.LONGEST_CONSTANT_BYTES
                            + " bytes");
        }
        return Optional.of(
                input -> parser.parse(symbols[AvroUnionReader.position(input, symbols.length)], slot.values()));
    }
}
