package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.binary.BinaryInput;

/** Unsigned numbers of one width, back to back. */
final class PackedUnsignedNumbers {
    private final BinaryInput number = new BinaryInput();
    private byte[] bytes = Bytes.EMPTY.array();
    private int from;
    private int width;

    void locate(BinaryInput data, int count, int width) {
        this.width = width;
        bytes = data.bytes();
        from = data.skip((long) count * width);
    }

    long get(int index) {
        number.reset(bytes, from + index * width, bytes.length);
        return number.littleEndian(width);
    }
}
