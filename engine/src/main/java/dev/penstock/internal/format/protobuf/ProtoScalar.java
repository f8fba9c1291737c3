package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The types that Protobuf has built in. */
enum ProtoScalar implements ProtoFieldType {
    INT32(WireType.VARINT, IntegerType.INT32),
    INT64(WireType.VARINT, IntegerType.INT64),
    UINT32(WireType.VARINT, IntegerType.UINT32),
    UINT64(WireType.VARINT, IntegerType.UINT64),
    SINT32(WireType.VARINT, IntegerType.INT32),
    SINT64(WireType.VARINT, IntegerType.INT64),
    FIXED32(WireType.FOUR_BYTES, IntegerType.UINT32),
    FIXED64(WireType.EIGHT_BYTES, IntegerType.UINT64),
    SFIXED32(WireType.FOUR_BYTES, IntegerType.INT32),
    SFIXED64(WireType.EIGHT_BYTES, IntegerType.INT64),
    BOOL(WireType.VARINT, SimpleType.BOOL),
    FLOAT(WireType.FOUR_BYTES, FloatType.FLOAT32),
    DOUBLE(WireType.EIGHT_BYTES, FloatType.FLOAT64),
    STRING(WireType.DELIMITED, SimpleType.STRING),
    BYTES(WireType.DELIMITED, SimpleType.STRING);

    private final int wireType;

    @SuppressWarnings("ImmutableEnumChecker") // These types are constants of enums.
    private final Type columnType;

    ProtoScalar(int wireType, Type natural) {
        this.wireType = wireType;
        this.columnType = natural;
    }

    static Optional<ProtoScalar> named(String name) {
        return Arrays.stream(values())
                .filter(scalar -> scalar.toString().equals(name))
                .findFirst();
    }

    int wireType() {
        return wireType;
    }

    /** The column type that holds the same values. */
    Type columnType() {
        return columnType;
    }

    /** Reads an integer, or the bits of a float. */
    long read(BinaryInput input) {
        return switch (this) {
            case INT32 -> (int) input.varint();
            case UINT32 -> input.varint() & 0xFFFFFFFFL;
            case SINT32 -> (int) input.zigzag();
            case SINT64 -> input.zigzag();
            case FIXED32 -> input.littleEndianInt() & 0xFFFFFFFFL;
            case SFIXED32, FLOAT -> input.littleEndianInt();
            case FIXED64, SFIXED64, DOUBLE -> input.littleEndianLong();
            case BOOL -> input.varint() == 0 ? 0 : 1;
            default -> input.varint();
        };
    }

    /** Writes an integer, or the bits of a float. */
    void write(long value, BinaryOutput output) {
        if (wireType != WireType.VARINT) {
            output.littleEndian(value, wireType == WireType.FOUR_BYTES ? Integer.BYTES : Long.BYTES);
        } else if (this == SINT32 || this == SINT64) {
            output.zigzag(value);
        } else {
            output.varint(value);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
