package dev.penstock.internal.format.msgpack;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;

/**
 * Reads the header of a MessagePack value: its family, and its number or length. A decoder reuses one instance for all
 * values. It reads from the {@link BinaryInput} that the column readers share, which msgpack-core can do only at twice
 * the cost (see docs/performance.md).
 */
final class MsgPackHeader {
    private MsgPackFamily family = MsgPackFamily.NIL;
    private long number;

    MsgPackFamily family() {
        return family;
    }

    /** A scalar's bits, the length of a string or an extension, or the count of an array or a map. */
    long number() {
        return number;
    }

    void read(BinaryInput input) {
        int first = input.unsignedByte();
        if (first < 0x80) {
            set(MsgPackFamily.UNSIGNED, first);
        } else if (first < 0xA0) {
            set(first < 0x90 ? MsgPackFamily.MAP : MsgPackFamily.ARRAY, first & 0x0F);
        } else if (first < 0xC0) {
            set(MsgPackFamily.STRING, first & 0x1F);
        } else if (first >= 0xE0) {
            set(MsgPackFamily.SIGNED, (byte) first);
        } else {
            readTagged(first, input);
        }
    }

    private void readTagged(int tag, BinaryInput input) {
        switch (tag) {
            case 0xC0 -> set(MsgPackFamily.NIL, 0);
            case 0xC2, 0xC3 -> set(MsgPackFamily.BOOLEAN, tag & 1);
            case 0xC4, 0xC5, 0xC6 -> set(MsgPackFamily.STRING, input.bigEndian(1 << (tag - 0xC4)));
            case 0xC7, 0xC8, 0xC9 -> set(MsgPackFamily.EXTENSION, input.bigEndian(1 << (tag - 0xC7)));
            case 0xCA -> set(MsgPackFamily.FLOAT, input.bigEndian(Float.BYTES));
            case 0xCB -> set(MsgPackFamily.DOUBLE, input.bigEndian(Double.BYTES));
            case 0xCC, 0xCD, 0xCE, 0xCF -> set(MsgPackFamily.UNSIGNED, input.bigEndian(1 << (tag - 0xCC)));
            case 0xD0, 0xD1, 0xD2, 0xD3 -> set(MsgPackFamily.SIGNED, input.signedBigEndian(1 << (tag - 0xD0)));
            case 0xD4, 0xD5, 0xD6, 0xD7, 0xD8 -> set(MsgPackFamily.EXTENSION, 1L << (tag - 0xD4));
            case 0xD9, 0xDA, 0xDB -> set(MsgPackFamily.STRING, input.bigEndian(1 << (tag - 0xD9)));
            case 0xDC, 0xDD -> set(MsgPackFamily.ARRAY, input.bigEndian(2 << (tag - 0xDC)));
            case 0xDE, 0xDF -> set(MsgPackFamily.MAP, input.bigEndian(2 << (tag - 0xDE)));
            default -> throw new DataException(INCORRECT_DATA, "No MsgPack value starts with the byte 0xC1");
        }
    }

    private void set(MsgPackFamily newFamily, long newNumber) {
        family = newFamily;
        number = newNumber;
    }
}
