package dev.penstock.internal.base.column;

import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Strings, back to back in one array. A value is added whole, or written in pieces and then ended. */
public final class BytesColumn implements Column {
    public interface RowWriter {
        /** Writes the pieces of one value, and does not end it. */
        void write(int row, BytesColumn result);
    }

    private static final int SHORT_BYTES = 3 * Long.BYTES;

    private static final int PREFETCHED_ROWS = 512;

    /** A column that is no larger is in the processor's cache after a few rows. */
    private static final int CACHED_BYTES = 256 << 10;

    private final RowOffsets offsets;
    private byte[] data;
    private int length;

    /** Never read. Writing it keeps the compiler from leaving out the reads of {@link #prefetch}. */
    @SuppressWarnings("UnusedVariable")
    private int prefetched;

    public BytesColumn() {
        this(new RowOffsets(ArrayGrowth.INITIAL), new byte[ArrayGrowth.INITIAL]);
    }

    private BytesColumn(RowOffsets offsets, byte[] data) {
        this.offsets = offsets;
        this.data = data;
        this.length = offsets.start(offsets.size());
    }

    /** Takes the arrays over. The starts begin with 0, and end with the end of the last string. */
    public static BytesColumn of(byte[] data, int[] starts) {
        return new BytesColumn(new RowOffsets(starts), data);
    }

    public static BytesColumn of(int size, RowWriter writer) {
        BytesColumn column = withCapacity(size, 2 * Long.BYTES * size);
        for (int row = 0; row < size; row++) {
            writer.write(row, column);
            column.endValue();
        }
        return column;
    }

    /** Takes over an array that starts with values of one length. */
    public static BytesColumn ofWidth(byte[] data, int width, int rows) {
        int[] starts = new int[rows + 1];
        for (int row = 0; row <= rows; row++) {
            starts[row] = row * width;
        }
        return of(data, starts);
    }

    /** An empty column that can take so many rows and bytes before it has to grow. */
    public static BytesColumn withCapacity(int rows, int bytes) {
        return new BytesColumn(new RowOffsets(rows), new byte[bytes + SHORT_BYTES]);
    }

    /** A view with values of the same lengths over other bytes. */
    public BytesColumn withData(byte[] others) {
        return new BytesColumn(offsets, others);
    }

    public void add(byte[] source, int from, int to) {
        write(source, from, to);
        endValue();
    }

    public void write(byte[] source, int from, int to) {
        reserve(to - from);
        copy(source, from, data, length, to - from);
        length += to - from;
    }

    public void write(BytesColumn source, int row) {
        write(source.data, source.start(row), source.end(row));
    }

    public void write(Bytes value) {
        write(value.array(), 0, value.length());
    }

    public void write(byte value) {
        reserve(1);
        data[length++] = value;
    }

    /** Writes text that has ASCII characters only. */
    public void writeAscii(String text) {
        reserve(text.length());
        for (int i = 0; i < text.length(); i++) {
            data[length++] = (byte) text.charAt(i);
        }
    }

    public void endValue() {
        offsets.add(length);
    }

    /** The array behind the column, not a copy. Adding to the column may replace it. */
    public byte[] data() {
        return data;
    }

    /** The offset of a row's first byte. For the row after the last, it is the total number of bytes. */
    public int start(int row) {
        return offsets.start(row);
    }

    public int end(int row) {
        return offsets.start(row + 1);
    }

    public int length(int row) {
        return end(row) - start(row);
    }

    /** Copying too much is quicker than a copy that branches on the length. The next value overwrites the excess. */
    private static void copy(byte[] source, int from, byte[] target, int at, int size) {
        if (size <= SHORT_BYTES && from <= source.length - SHORT_BYTES && at <= target.length - SHORT_BYTES) {
            for (int offset = 0; offset < SHORT_BYTES; offset += Long.BYTES) {
                LittleEndianWords.set(target, at + offset, LittleEndianWords.get(source, from + offset));
            }
        } else {
            System.arraycopy(source, from, target, at, size);
        }
    }

    private void reserve(int bytes) {
        if (bytes > data.length - length) {
            data = Arrays.copyOf(data, ArrayGrowth.grown(data.length, (long) length + bytes));
        }
    }

    @Override
    public int size() {
        return offsets.size();
    }

    @Override
    public long sizeBytes() {
        return length + offsets.sizeBytes();
    }

    @Override
    public Bytes get(int row) {
        return new Bytes(Arrays.copyOfRange(data, start(row), end(row)));
    }

    @Override
    public void append(@Nullable Object value) {
        byte[] bytes = ((Bytes) requireNonNull(value)).array();
        add(bytes, 0, bytes.length);
    }

    @Override
    public void addAll(Column source, int from, int to) {
        BytesColumn strings = (BytesColumn) source;
        write(strings.data, strings.start(from), strings.start(to));
        offsets.addAll(strings.offsets, from, to);
    }

    @Override
    public void expectGrowth(double factor) {
        offsets.expectGrowth(factor);
        data = Arrays.copyOf(data, ArrayGrowth.scaled(data.length, length, factor));
    }

    @Override
    public void truncate(int rows) {
        offsets.truncate(rows);
        length = offsets.start(rows);
    }

    @Override
    public BytesColumn take(int[] rows) {
        int[] sources = new int[rows.length];
        RowOffsets taken = offsets.take(rows, sources);
        byte[] copy = new byte[taken.start(rows.length)];
        for (int from = 0; from < rows.length; from += PREFETCHED_ROWS) {
            int to = Math.min(rows.length, from + PREFETCHED_ROWS);
            if (length > CACHED_BYTES) {
                prefetch(sources, from, to);
            }
            for (int i = from; i < to; i++) {
                int start = taken.start(i);
                copy(data, sources[i], copy, start, taken.start(i + 1) - start);
            }
        }
        return new BytesColumn(taken, copy);
    }

    /** Java has no instruction for it. In a loop this short, the processor waits for many scattered reads at once. */
    private void prefetch(int[] starts, int from, int to) {
        int last = data.length - 1;
        int touched = 0;
        for (int i = from; i < to && last >= 0; i++) {
            touched += data[Math.min(starts[i], last)] + data[Math.min(starts[i] + SHORT_BYTES - 1, last)];
        }
        prefetched = touched;
    }

    @Override
    public void digest(MessageDigest digest) {
        offsets.digest(digest);
        digest.update(data, 0, length);
    }
}
