package dev.penstock.internal.sql.aggregate.sketch;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LittleEndianWords;
import java.util.Arrays;

/**
 * Writes the state of a sketch as one String value. It uses only the low seven bits of each byte, which makes the state
 * valid text: Parquet, DuckDB and kernels then pass it on without escaping it. A sketch of no rows is the empty string.
 */
public final class SketchStateWriter {
    static final int DIGIT_BITS = 7;
    /** In a number of varying length, the bit of a digit that says that another follows. */
    static final int MORE = 0x40;

    static final int VARYING_DIGIT_BITS = 6;

    private final BytesColumn output;

    private SketchStateWriter(BytesColumn output) {
        this.output = output;
    }

    public static void append(Sketch sketch, BytesColumn states) {
        if (!sketch.isEmpty()) {
            sketch.write(new SketchStateWriter(states));
        }
        states.endValue();
    }

    /** Unsigned, with the lowest digit first. */
    public void writeNumber(long number) {
        long rest = number;
        while (rest >>> VARYING_DIGIT_BITS != 0) {
            output.write((byte) ((rest & (MORE - 1)) | MORE));
            rest >>>= VARYING_DIGIT_BITS;
        }
        output.write((byte) rest);
    }

    /**
     * Writes the count, and then each number as its distance from the least, without the low bits that are zero in all
     * distances, in as many digits as the greatest needs.
     */
    public void writeNumbers(long[] numbers, int count) {
        writeNumber(count);
        if (count == 0) {
            return;
        }
        long least = Long.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            least = Math.min(least, numbers[i]);
        }
        long usedBits = 0;
        for (int i = 0; i < count; i++) {
            usedBits |= numbers[i] - least;
        }
        int shift = Long.numberOfTrailingZeros(usedBits) % Long.SIZE;
        int width = (Long.SIZE - Long.numberOfLeadingZeros(usedBits >>> shift) + DIGIT_BITS - 1) / DIGIT_BITS;
        writeNumber(least);
        writeNumber(shift);
        writeNumber(width);
        // Each number is written as whole words, and the next one overwrites the excess.
        byte[] digits = new byte[count * width + 2 * Long.BYTES];
        for (int i = 0; i < count; i++) {
            long distance = (numbers[i] - least) >>> shift;
            LittleEndianWords.set(digits, i * width, spread(distance));
            if (width > Long.BYTES) {
                LittleEndianWords.set(digits, i * width + Long.BYTES, spread(distance >>> (Long.BYTES * DIGIT_BITS)));
            }
        }
        output.write(digits, 0, count * width);
    }

    /** Writes the first number, and then each as its step from the one before, which is short if they are sorted. */
    public void writeSorted(long[] numbers, int count) {
        long[] steps = new long[count];
        for (int i = 1; i < count; i++) {
            steps[i] = numbers[i] - numbers[i - 1];
        }
        writeNumber(count == 0 ? 0 : numbers[0]);
        writeNumbers(steps, count);
    }

    public void writeDouble(double number) {
        writeNumber(Double.doubleToRawLongBits(number));
    }

    public void writeDoubles(double[] numbers, int count) {
        writeNumbers(
                Arrays.stream(numbers, 0, count)
                        .mapToLong(Double::doubleToRawLongBits)
                        .toArray(),
                count);
    }

    /** Writes any bytes, seven in each eight digits. They must show by themselves where they end. */
    public void writeBytes(byte[] bytes) {
        byte[] padded = Arrays.copyOf(bytes, bytes.length + Long.BYTES);
        long[] words = new long[(bytes.length + DIGIT_BITS - 1) / DIGIT_BITS];
        Arrays.setAll(words, i -> LittleEndianWords.get(padded, i * DIGIT_BITS) & (-1L >>> Byte.SIZE));
        writeNumbers(words, words.length);
    }

    /** Writes values from 0 to 127 as they are. The reader must know their count. */
    public void writeDigits(byte[] digits) {
        output.write(digits, 0, digits.length);
    }

    /** The low 56 bits, seven in each byte. */
    private static long spread(long bits) {
        long halves = (bits & 0x0FFFFFFFL) | (bits << 4 & 0x0FFFFFFF00000000L);
        long quarters = (halves & 0x00003FFF00003FFFL) | (halves << 2 & 0x3FFF00003FFF0000L);
        return (quarters & 0x007F007F007F007FL) | (quarters << 1 & 0x7F007F007F007F00L);
    }
}
