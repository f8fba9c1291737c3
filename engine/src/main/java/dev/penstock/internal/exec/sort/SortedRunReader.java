package dev.penstock.internal.exec.sort;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.plan.BlockSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads several sorted runs, such as the parts of a merge, and returns their rows in blocks of consecutive key ranges.
 * A block holds the rows of the first run, then those of the second, and so on, so a stable sort of each block merges
 * the runs.
 */
public final class SortedRunReader implements BlockSource {
    /** A run is not sorted, or one key has far more rows than fit in a block. */
    public static final class CannotMergeException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final int GREATEST_EXCESS = 8;

    /** A column's size is foreseen from one in so many of its rows. */
    private static final int SAMPLED_SHARE = 32;

    private record Slice(Block block, int from, int to) {}

    private record Bound(SortKeys keys, int row) implements Comparable<Bound> {
        @Override
        public int compareTo(Bound other) {
            return keys.compare(row, other.keys, other.row);
        }
    }

    private final List<Run> runs;
    private final List<Field> fields;
    private final Function<Block, SortKeys> keysOf;
    private final boolean keepsKeysWhole;
    private final long blockBytes;
    private long takenBytes;

    /** @param keepsKeysWhole whether all the rows of one key must be in one block */
    public SortedRunReader(
            List<BlockSource> runs,
            List<Field> fields,
            Function<Block, SortKeys> keysOf,
            boolean keepsKeysWhole,
            long blockBytes) {
        this.runs = runs.stream().map(Run::new).toList();
        this.fields = fields;
        this.keysOf = keysOf;
        this.keepsKeysWhole = keepsKeysWhole;
        this.blockBytes = blockBytes;
    }

    @Override
    public Optional<Block> next() {
        takenBytes = 0;
        while (takenBytes < blockBytes) {
            // No run can bring a key below the least of the last keys that are at hand.
            Optional<Run> lowest = runs.stream().filter(Run::hasRows).min(Comparator.comparing(Run::last));
            if (lowest.isEmpty()) {
                break;
            }
            Bound bound = lowest.get().last();
            // The first run that ends at the bound may have more rows with that key, which come before those of later
            // runs.
            boolean takesEqual = true;
            for (Run run : runs) {
                run.takeUpTo(bound, takesEqual);
                takesEqual &= keepsKeysWhole || !run.equals(lowest.get());
            }
        }
        List<Column> columns =
                fields.stream().map(field -> Column.of(field.type())).toList();
        List<Slice> slices = runs.stream().flatMap(run -> run.taken.stream()).toList();
        runs.forEach(run -> run.taken.clear());
        long rowCount =
                slices.stream().mapToLong(slice -> slice.to - slice.from).sum();
        for (int i = 0; i < columns.size(); i++) {
            addAll(slices, i, rowCount, columns.get(i));
        }
        return Optional.of(new Block(columns, columns.get(0).size())).filter(block -> block.rowCount() > 0);
    }

    private static void addAll(List<Slice> slices, int index, long rowCount, Column column) {
        boolean hasRoom = false;
        for (Slice slice : slices) {
            column.addAll(slice.block.column(index), slice.from, slice.to);
            if (!hasRoom && column.size() >= rowCount / SAMPLED_SHARE) {
                column.expectGrowth((double) rowCount / column.size());
                hasRoom = true;
            }
        }
    }

    @Override
    public void close() {
        runs.forEach(run -> run.feed.close());
    }

    private final class Run {
        private final BlockSource feed;
        private final List<Slice> taken = new ArrayList<>();
        private Block block = new Block(List.of(), 0);
        private long sizeBytes;
        private @Nullable Bound last;
        private int position;
        private boolean ended;

        Run(BlockSource feed) {
            this.feed = feed;
        }

        Bound last() {
            return requireNonNull(last);
        }

        /** Reads on if need be. */
        boolean hasRows() {
            if (position == block.rowCount() && !ended) {
                feed.next().ifPresentOrElse(this::load, () -> ended = true);
            }
            return !ended;
        }

        private void load(Block next) {
            SortKeys keys = keysOf.apply(next);
            boolean sorted = last == null || last.keys.compare(last.row, keys, 0) <= 0;
            for (int row = 1; row < next.rowCount() && sorted; row++) {
                sorted = keys.compare(row - 1, keys, row) <= 0;
            }
            if (!sorted) {
                throw new CannotMergeException();
            }
            block = next;
            sizeBytes = next.sizeBytes();
            position = 0;
            last = new Bound(keys, next.rowCount() - 1);
        }

        void takeUpTo(Bound bound, boolean takesEqual) {
            boolean goesOn = hasRows();
            while (goesOn) {
                int end = firstLeft(bound, takesEqual);
                if (end > position) {
                    taken.add(new Slice(block, position, end));
                    takenBytes += sizeBytes * (end - position) / block.rowCount();
                    position = end;
                }
                goesOn = keepsKeysWhole && end == block.rowCount() && hasRows();
                long usualBytes = Math.max(blockBytes, runs.size() * sizeBytes);
                if (goesOn
                        && takenBytes
                                > Math.min(MemoryBudget.MERGE_RANGE_LIMIT.bytes(), GREATEST_EXCESS * usualBytes)) {
                    throw new CannotMergeException();
                }
            }
        }

        private int firstLeft(Bound bound, boolean takesEqual) {
            int low = position;
            int high = block.rowCount();
            while (low < high) {
                int middle = (low + high) >>> 1;
                int order = last().keys.compare(middle, bound.keys, bound.row);
                if (order < 0 || (order == 0 && takesEqual)) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }
}
