package dev.penstock.internal.sql.aggregate.sketch;

import static dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter.DIGIT_BITS;
import static dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter.MORE;
import static dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter.VARYING_DIGIT_BITS;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LittleEndianWords;
import java.util.Arrays;

/** Reads what {@link SketchStateWriter} wrote. */
public final class SketchStateReader {
    private final byte[] data;
    private int at;

    private SketchStateReader(BytesColumn states, int row) {
        data = states.data();
        at = states.start(row);
    }

    /** Adds one row's state to a sketch. */
    public static void merge(BytesColumn states, int row, Sketch sketch) {
        if (states.end(row) > states.start(row)) {
            sketch.merge(new SketchStateReader(states, row));
        }
    }

    /** Gives an empty sketch one row's state. */
    public static void load(BytesColumn states, int row, Sketch sketch) {
        if (states.end(row) > states.start(row)) {
            sketch.load(new SketchStateReader(states, row));
        }
    }

    public static void load(Bytes state, Sketch sketch) {
        load(BytesColumn.ofWidth(state.array(), state.length(), 1), 0, sketch);
    }

    public double readDouble() {
        return Double.longBitsToDouble(readNumber());
    }

    public double[] readDoubles() {
        return Arrays.stream(readNumbers())
                .mapToDouble(Double::longBitsToDouble)
                .toArray();
    }

    /** The bytes are followed by some zeros. */
    public byte[] readBytes() {
        long[] words = readNumbers();
        byte[] bytes = new byte[words.length * DIGIT_BITS + 1];
        for (int i = 0; i < words.length; i++) {
            LittleEndianWords.set(bytes, i * DIGIT_BITS, words[i]);
        }
        return bytes;
    }

    public long readNumber() {
        long number = 0;
        for (int shift = 0; ; shift += VARYING_DIGIT_BITS) {
            long digit = data[at++];
            number |= (digit & (MORE - 1)) << shift;
            if ((digit & MORE) == 0) {
                return number;
            }
        }
    }

    public long[] readNumbers() {
        long[] numbers = new long[(int) readNumber()];
        if (numbers.length == 0) {
            return numbers;
        }
        long least = readNumber();
        int shift = (int) readNumber();
        int width = (int) readNumber();
        int from = skip(numbers.length * width);
        // The last numbers are left to the slow loop, since a whole word might reach beyond the array.
        int inWords = width == 0 || width > Long.BYTES ? 0 : Math.max(0, numbers.length - Long.BYTES / width);
        long mask = -1L >>> (Long.SIZE - Byte.SIZE * width);
        for (int i = 0; i < inWords; i++) {
            numbers[i] = least + (gathered(LittleEndianWords.get(data, from + i * width) & mask) << shift);
        }
        for (int i = inWords; i < numbers.length; i++) {
            numbers[i] = least + (digits(from + i * width, width) << shift);
        }
        return numbers;
    }

    public long[] readSorted() {
        long number = readNumber();
        long[] numbers = readNumbers();
        for (int i = 0; i < numbers.length; i++) {
            number += numbers[i];
            numbers[i] = number;
        }
        return numbers;
    }

    private long digits(int from, int width) {
        int first = width > Long.BYTES ? Long.BYTES : 0;
        long number = first == 0 ? 0 : gathered(LittleEndianWords.get(data, from));
        for (int digit = first; digit < width; digit++) {
            number |= (long) data[from + digit] << (digit * DIGIT_BITS);
        }
        return number;
    }

    /** Passes over some digits, and returns where they start in {@link #data}. */
    public int skip(int digitCount) {
        at += digitCount;
        return at - digitCount;
    }

    public byte[] data() {
        return data;
    }

    /** Joins the low seven bits of each byte. */
    private static long gathered(long digits) {
        long quarters = (digits & 0x007F007F007F007FL) | (digits & 0x7F007F007F007F00L) >>> 1;
        long halves = (quarters & 0x00003FFF00003FFFL) | (quarters & 0x3FFF00003FFF0000L) >>> 2;
        return (halves & 0x0FFFFFFFL) | (halves & 0x0FFFFFFF00000000L) >>> 4;
    }
}
