package dev.penstock.internal.format.binary;

import static dev.penstock.spi.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.input.BufferedInputLimit;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.ValueParser;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads numbers and strings from a range of bytes. Every length that the data declares is checked against the bytes
 * that are there.
 */
public final class BinaryInput {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int LAST_VARINT_SHIFT = 63;

    /** A declared length beyond this limit is refused at once, without reading more of the stream. */
    private final BufferedInputLimit limit;

    private final @Nullable TextCursor source;
    private final @Nullable LongConsumer pull;
    private byte[] bytes = Bytes.EMPTY.array();
    private int position;
    private int end;

    /** For data that is all there. */
    public BinaryInput() {
        this(null, BufferedInputLimit.ROW);
    }

    /**
     * For data that is fetched as it is read, so that nothing beyond it is touched.
     *
     * @param pull puts so many more bytes behind the end, in the same array, or throws
     */
    public BinaryInput(LongConsumer pull) {
        this.source = null;
        this.limit = BufferedInputLimit.ROW;
        this.pull = pull;
    }

    /** For data that ends where the cursor's does, so that a stream is read further at its end. */
    BinaryInput(@Nullable TextCursor source, BufferedInputLimit limit) {
        this.source = source;
        this.limit = limit;
        this.pull = null;
    }

    public void reset(byte[] bytes, int from, int to) {
        // Messages mostly share an array, and storing a reference costs a barrier of the garbage collector.
        if (this.bytes != bytes) {
            this.bytes = bytes;
        }
        position = from;
        end = to;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    /** Limits reading to the given number of bytes from here, and returns the former end for {@code popLimit}. */
    public int pushLimit(long length) {
        int former = end;
        end = position + require(length);
        return former;
    }

    public void popLimit(int formerEnd) {
        end = formerEnd;
    }

    /** Returns a length, or a count of items that take a byte at least, if so many bytes are left. */
    public int require(long length) {
        if (length < 0 || length > end - position) {
            extendTo(length);
        }
        return (int) length;
    }

    /** Moves past some bytes, and returns where they start. */
    public int skip(long length) {
        int from = position;
        position += require(length);
        return from;
    }

    /** Moves past some bytes, if they come next. */
    public boolean take(byte[] expected) {
        int length = expected.length;
        boolean found = length <= remaining() && Arrays.equals(bytes, position, position + length, expected, 0, length);
        position += found ? length : 0;
        return found;
    }

    public void parse(long length, ValueParser parser, Column column) {
        int from = skip(length);
        parser.parse(bytes, from, position, column);
    }

    public String text(long length) {
        int from = skip(length);
        return new String(bytes, from, position - from, UTF_8);
    }

    public int unsignedByte() {
        return bytes[skip(1)] & 0xFF;
    }

    public int littleEndianInt() {
        return (int) INTS.get(bytes, skip(Integer.BYTES));
    }

    public long littleEndianLong() {
        return LittleEndianWords.get(bytes, skip(Long.BYTES));
    }

    public double littleEndianDouble() {
        return Double.longBitsToDouble(littleEndianLong());
    }

    /** An unsigned number of up to eight bytes. */
    public long littleEndian(int width) {
        int from = skip(width);
        long value = 0;
        for (int at = position - 1; at >= from; at--) {
            value = value << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return value;
    }

    /** An unsigned number of up to eight bytes. */
    public long bigEndian(int width) {
        long value = 0;
        for (int at = skip(width); at < position; at++) {
            value = value << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return value;
    }

    public long signedBigEndian(int width) {
        int unused = Long.SIZE - Byte.SIZE * width;
        return (bigEndian(width) << unused) >> unused;
    }

    /** Seven bits to a byte, the lowest first. */
    public long varint() {
        int at = position;
        long value = 0;
        for (int shift = 0; at < end; shift += 7) {
            byte next = bytes[at++];
            if (shift == LAST_VARINT_SHIFT && (next & 0xFE) != 0) {
                throw new DataException(INCORRECT_DATA, "A number of variable length has more than 64 bits");
            }
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                position = at;
                return value;
            }
        }
        extendTo(remaining() + 1L);
        return varint();
    }

    /** A varint whose lowest bit is the sign. */
    public long zigzag() {
        long value = varint();
        return (value >>> 1) ^ -(value & 1);
    }

    private void extendTo(long length) {
        if (pull == null) {
            throw tooShort(length);
        }
        pull.accept(length < 0 ? length : length - remaining());
        end = position + (int) length;
    }

    private DataException tooShort(long length) {
        boolean plausible = length >= 0 && length < limit.bytes();
        if (source != null && plausible) {
            source.peekAt(source.end());
        }
        return new DataException(
                CANNOT_READ_ALL_DATA,
                plausible
                        ? "The data ends too soon: %d more bytes are needed, and %d are left. Check the format"
                                .formatted(length, remaining())
                        : "The data declares an impossible length of %d, where a %s may have %d MiB. Check the format"
                                .formatted(length, limit.unit(), limit.mebibytes()));
    }
}
