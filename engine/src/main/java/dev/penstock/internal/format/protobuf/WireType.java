package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.UNKNOWN_PROTOBUF_FORMAT;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.BinaryWriter;

/** The low bits of a field's tag, which say how to find its end. */
final class WireType {
    static final int BITS = 3;
    static final int VARINT = 0;
    static final int EIGHT_BYTES = 1;
    static final int DELIMITED = 2;
    static final int FOUR_BYTES = 5;

    static final int GROUP_START = 3;
    private static final int GROUP_END = 4;

    private WireType() {}

    static int of(int tag) {
        return tag & ((1 << BITS) - 1);
    }

    static int readTag(BinaryInput input) {
        long tag = input.varint();
        if (tag >>> BITS == 0 || tag >>> Integer.SIZE != 0) {
            throw new DataException(
                    UNKNOWN_PROTOBUF_FORMAT,
                    "No Protobuf field has the number " + (tag >>> BITS)
                            + ". Protobuf has a length before each record, ProtobufSingle has none, and ProtobufConfluent has a schema id");
        }
        return (int) tag;
    }

    /** Passes over the value of a field whose tag has been read. */
    static void skip(int tag, BinaryInput input) {
        int openGroups = 0;
        for (int next = tag; ; next = readTag(input)) {
            switch (of(next)) {
                case VARINT -> input.varint();
                case EIGHT_BYTES -> input.skip(Long.BYTES);
                case DELIMITED -> input.skip(input.varint());
                case FOUR_BYTES -> input.skip(Integer.BYTES);
                case GROUP_START -> openGroups++;
                case GROUP_END -> openGroups--;
                default -> throw unexpected(next);
            }
            if (openGroups < 0) {
                throw unexpected(next);
            }
            if (openGroups == 0) {
                return;
            }
        }
    }

    /** Gives a reader the fields of a message as all of its input. The field's tag has been read. */
    static BinaryReader enclosed(ProtoField field, BinaryReader fields) {
        if (!field.isGroup()) {
            return input -> {
                int outerEnd = input.pushLimit(input.varint());
                fields.read(input);
                input.popLimit(outerEnd);
            };
        }
        int endTag = field.number() << BITS | GROUP_END;
        return input -> {
            int from = input.position();
            int outerEnd = from + input.remaining();
            int to = from;
            for (int tag = readTag(input); tag != endTag; tag = readTag(input)) {
                skip(tag, input);
                to = input.position();
            }
            int after = input.position();
            input.reset(input.bytes(), from, to);
            fields.read(input);
            input.reset(input.bytes(), after, outerEnd);
        };
    }

    /** Writes a field that holds a message, with its tags. */
    static BinaryWriter message(ProtoField field, BinaryWriter fields, boolean skipsEmpty) {
        if (!field.isGroup()) {
            return tagged(field.number(), DELIMITED, delimited(fields), skipsEmpty);
        }
        long number = (long) field.number() << BITS;
        return (row, output) -> {
            int start = output.size();
            output.varint(number | GROUP_START);
            int from = output.size();
            fields.write(row, output);
            if (skipsEmpty && output.size() == from) {
                output.truncate(start);
            } else {
                output.varint(number | GROUP_END);
            }
        };
    }

    /** @param skipsZero whether to leave the field out where its value is zero or empty */
    static BinaryWriter tagged(int number, int wireType, BinaryWriter value, boolean skipsZero) {
        long tag = (long) number << BITS | wireType;
        return (row, output) -> {
            int start = output.size();
            output.varint(tag);
            int at = output.size();
            value.write(row, output);
            while (skipsZero && at < output.size() && output.bytes()[at] == 0) {
                at++;
            }
            if (at == output.size()) {
                output.truncate(start);
            }
        };
    }

    /** Puts a length before the value. */
    static BinaryWriter delimited(BinaryWriter value) {
        return (row, output) -> {
            int start = output.size();
            value.write(row, output);
            output.insertVarint(start, output.size() - start);
        };
    }

    static DataException unexpected(int tag) {
        return new DataException(
                UNKNOWN_PROTOBUF_FORMAT,
                "Protobuf field %d cannot have the wire type %d. Check the schema, and the choice between Protobuf and ProtobufSingle"
                        .formatted(tag >>> BITS, of(tag)));
    }
}
