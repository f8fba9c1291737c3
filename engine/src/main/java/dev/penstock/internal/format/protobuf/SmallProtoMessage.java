package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.format.binary.BinaryInput;
import java.util.Arrays;

/**
 * Reads a small Protobuf message, such as a Timestamp, and holds its fields 1 to 9. A missing field is zero or empty.
 */
final class SmallProtoMessage {
    private static final int NUMBERS = 10;

    /** A field's value, or where its bytes start. */
    private final long[] values = new long[NUMBERS];

    private final int[] ends = new int[NUMBERS];
    private final int[] tags = new int[NUMBERS];
    private final BinaryInput part = new BinaryInput();

    /** Takes all of the input. */
    void read(BinaryInput input) {
        Arrays.fill(tags, 0);
        part.reset(input.bytes(), 0, 0);
        while (input.remaining() > 0) {
            int tag = WireType.readTag(input);
            int number = tag >>> WireType.BITS;
            if (number >= NUMBERS) {
                WireType.skip(tag, input);
                continue;
            }
            tags[number] = tag;
            switch (WireType.of(tag)) {
                case WireType.VARINT -> values[number] = input.varint();
                case WireType.DELIMITED -> {
                    values[number] = input.skip(input.varint());
                    ends[number] = input.position();
                }
                default -> WireType.skip(tag, input);
            }
        }
    }

    boolean has(int number) {
        return tags[number] != 0;
    }

    long int64(int number) {
        return has(number, WireType.VARINT) ? values[number] : 0;
    }

    int int32(int number) {
        return (int) int64(number);
    }

    /** A string or a message. It is valid until the next call. */
    BinaryInput bytes(int number) {
        boolean present = has(number, WireType.DELIMITED);
        part.reset(part.bytes(), present ? (int) values[number] : 0, present ? ends[number] : 0);
        return part;
    }

    private boolean has(int number, int wireType) {
        if (has(number) && WireType.of(tags[number]) != wireType) {
            throw WireType.unexpected(tags[number]);
        }
        return has(number);
    }
}
