package dev.penstock.internal.base.column;

import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Arrays, with their elements back to back in one column. Add the elements of a row, then end it. */
public final class ArrayColumn implements Column {
    private final Column elements;
    private final RowOffsets offsets;
    private Runnable watcher = () -> {};
    private int watchedEvery = Integer.MAX_VALUE;
    private int unwatched;

    public ArrayColumn(Column elements) {
        this(elements, new RowOffsets(ArrayGrowth.INITIAL));
    }

    private ArrayColumn(Column elements, RowOffsets offsets) {
        this.elements = elements;
        this.offsets = offsets;
    }

    /** Takes the array over. The starts begin with 0, and end with the number of elements. */
    public static ArrayColumn of(Column elements, int[] starts) {
        return new ArrayColumn(elements, new RowOffsets(starts));
    }

    /** A view with the same rows over other elements. */
    public ArrayColumn withElements(Column others) {
        return new ArrayColumn(others, offsets);
    }

    public Column elements() {
        return elements;
    }

    /**
     * Runs a callback each time that a given number of elements has been added. A decoder uses it to limit the size of
     * arrays, whichever reader fills them.
     */
    public void watchEvery(int elementCount, Runnable watcher) {
        this.watchedEvery = elementCount;
        this.watcher = watcher;
    }

    /** Returns the column of elements to a decoder that is about to add one, and counts it for {@link #watchEvery}. */
    public Column nextElement() {
        if (++unwatched == watchedEvery) {
            unwatched = 0;
            watcher.run();
        }
        return elements;
    }

    public void endValue() {
        endValueAt(elements.size());
    }

    /** Ends a row before the given element, for callers that add the elements of many rows at once. */
    public void endValueAt(int element) {
        offsets.add(element);
    }

    /** The index of a row's first element. For the row after the last, it is the total number of elements. */
    public int start(int row) {
        return offsets.start(row);
    }

    public int end(int row) {
        return offsets.start(row + 1);
    }

    @Override
    public int size() {
        return offsets.size();
    }

    @Override
    public long sizeBytes() {
        return elements.sizeBytes() + offsets.sizeBytes();
    }

    @Override
    public List<@Nullable Object> get(int row) {
        return IntStream.range(start(row), end(row))
                .<@Nullable Object>mapToObj(elements::get)
                .toList();
    }

    @Override
    public void append(@Nullable Object value) {
        ((List<?>) requireNonNull(value)).forEach(elements::append);
        endValue();
    }

    @Override
    public void addAll(Column source, int from, int to) {
        ArrayColumn arrays = (ArrayColumn) source;
        elements.addAll(arrays.elements, arrays.start(from), arrays.start(to));
        offsets.addAll(arrays.offsets, from, to);
    }

    @Override
    public void expectGrowth(double factor) {
        offsets.expectGrowth(factor);
        elements.expectGrowth(factor);
    }

    @Override
    public void truncate(int rows) {
        offsets.truncate(rows);
        elements.truncate(offsets.start(rows));
    }

    @Override
    public ArrayColumn take(int[] rows) {
        int[] sources = new int[rows.length];
        RowOffsets taken = offsets.take(rows, sources);
        int[] takenElements = new int[taken.start(rows.length)];
        for (int i = 0; i < rows.length; i++) {
            for (int element = taken.start(i); element < taken.start(i + 1); element++) {
                takenElements[element] = sources[i] + element - taken.start(i);
            }
        }
        return new ArrayColumn(elements.take(takenElements), taken);
    }

    @Override
    public void digest(MessageDigest digest) {
        offsets.digest(digest);
        elements.digest(digest);
    }
}
