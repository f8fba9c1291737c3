package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.parts.parquet.encoding.BitPacking;
import dev.penstock.internal.parts.parquet.encoding.RunLengthEncoding;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits rows of one leaf column into Parquet's repetition and definition levels, and the indexes of the values that
 * are not NULL.
 */
final class ColumnShredder {
    /** A leaf of a block, with the arrays and the Nullable tuples that it is in, the outermost first. */
    record LeafPath(List<Column> ancestors, Column leaf) {
        /** In the order of {@link ParquetSchema#leaves}. */
        static List<LeafPath> allOf(Block block) {
            return block.columns().stream()
                    .flatMap(column -> allOf(column, List.of()))
                    .toList();
        }

        private static Stream<LeafPath> allOf(Column column, List<Column> around) {
            List<Column> within =
                    Stream.concat(around.stream(), Stream.of(column)).toList();
            if (column instanceof ArrayColumn array) {
                return allOf(array.elements(), within);
            }
            if (column instanceof NullableColumn nullable && nullable.values() instanceof TupleColumn tuple) {
                return allOf(tuple, within);
            }
            return column instanceof TupleColumn tuple
                    ? tuple.elements().stream().flatMap(element -> allOf(element, around))
                    : Stream.of(new LeafPath(around, column));
        }

        Column values() {
            return leaf instanceof NullableColumn nullable ? nullable.values() : leaf;
        }

        /** Adds about what its strings and its arrays' elements take to each row's size. */
        void addVaryingBytes(long[] rowBytes) {
            BytesColumn strings = values() instanceof BytesColumn bytes ? bytes : null;
            ArrayColumn[] levels =
                    ancestors.stream().filter(ArrayColumn.class::isInstance).toArray(ArrayColumn[]::new);
            if (strings == null && levels.length == 0) {
                return;
            }
            long before = 0;
            for (int row = 0; row < rowBytes.length; row++) {
                int end = row + 1;
                long upToEnd = 0;
                for (ArrayColumn level : levels) {
                    end = level.start(end);
                    upToEnd += (long) Integer.BYTES * end;
                }
                upToEnd += strings == null ? 0 : strings.start(end);
                rowBytes[row] += upToEnd - before;
                before = upToEnd;
            }
        }
    }

    private Column[] ancestors = new Column[0];
    private @Nullable NullableColumn nulls;
    private long[] repetitions = new long[0];
    private long[] definitions = new long[0];
    private int[] found = new int[0];
    private int[] valueIndexes = new int[0];
    private int count;
    private int foundCount;

    /** Forgets the rows that it took before. */
    void take(LeafPath strand, int[] rows) {
        ancestors = strand.ancestors().toArray(Column[]::new);
        nulls = strand.leaf() instanceof NullableColumn nullable ? nullable : null;
        if (definitions.length < rows.length) {
            resize(rows.length);
        }
        if (ancestors.length == 0 && nulls == null) {
            count = rows.length;
            valueIndexes = rows;
            return;
        }
        count = 0;
        foundCount = 0;
        if (nulls == null && ancestors.length == 1 && ancestors[0] instanceof ArrayColumn array) {
            shredPlainArrays(array, rows);
        } else {
            for (int row : rows) {
                shred(0, 0, row, 0);
            }
        }
        valueIndexes = Arrays.copyOf(found, foundCount);
    }

    /** Most arrays and maps are not nested and hold no NULL. Their levels follow from their lengths alone. */
    private void shredPlainArrays(ArrayColumn array, int[] rows) {
        int levels = 0;
        int values = 0;
        for (int row : rows) {
            int start = array.start(row);
            int length = array.end(row) - start;
            if (definitions.length <= levels + length) {
                resize(2 * (levels + length) + 1);
            }
            definitions[levels] = 0;
            for (int element = 0; element < length; element++) {
                repetitions[levels + element] = 1;
                definitions[levels + element] = 1;
                found[values + element] = start + element;
            }
            repetitions[levels] = 0;
            levels += Math.max(1, length);
            values += length;
        }
        count = levels;
        foundCount = values;
    }

    /** The level counts the ancestors that have been passed, and the depth the arrays among them. */
    private void shred(int level, int depth, int index, int repetition) {
        if (level == ancestors.length) {
            addValue(index, repetition);
        } else if (ancestors[level] instanceof ArrayColumn array) {
            int start = array.start(index);
            int end = array.end(index);
            if (start == end) {
                addLevels(repetition, level);
            }
            for (int element = start; element < end; element++) {
                shred(level + 1, depth + 1, element, element == start ? repetition : depth + 1);
            }
        } else if (((NullableColumn) ancestors[level]).isNull(index)) {
            addLevels(repetition, level);
        } else {
            shred(level + 1, depth, index, repetition);
        }
    }

    private void addValue(int index, int repetition) {
        boolean isNull = nulls != null && nulls.isNull(index);
        addLevels(repetition, ancestors.length + (nulls == null || isNull ? 0 : 1));
        if (!isNull) {
            found[foundCount++] = index;
        }
    }

    private void addLevels(int repetition, int definition) {
        if (count == definitions.length) {
            resize(2 * count);
        }
        repetitions[count] = repetition;
        definitions[count++] = definition;
    }

    private void resize(int capacity) {
        repetitions = Arrays.copyOf(repetitions, capacity);
        definitions = Arrays.copyOf(definitions, capacity);
        found = Arrays.copyOf(found, capacity);
    }

    /** The number of levels: one for each value, each NULL and each empty array. */
    int count() {
        return count;
    }

    int[] valueIndexes() {
        return valueIndexes;
    }

    /** A scratch array with room for a number for each value. It may be used once the levels are written. */
    long[] scratch() {
        return definitions;
    }

    void writeLevels(ParquetSchema.Leaf leaf, BinaryOutput page) {
        write(repetitions, leaf.depth(), page);
        write(definitions, leaf.presence(), page);
    }

    private void write(long[] levels, int highest, BinaryOutput page) {
        if (highest > 0) {
            int start = page.skip(Integer.BYTES);
            RunLengthEncoding.write(levels, count, BitPacking.bitsFor(highest), page);
            ByteBuffer.wrap(page.bytes())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(start, page.size() - start - Integer.BYTES);
        }
    }
}
