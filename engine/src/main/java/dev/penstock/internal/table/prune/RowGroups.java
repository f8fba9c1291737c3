package dev.penstock.internal.table.prune;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.table.definition.PartSchema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Some row groups of one part.
 *
 * @param chosen their indexes. Nobody changes the set
 */
public record RowGroups(Part part, PartSchema schema, PartFooter footer, BitSet chosen) {
    /** All the row groups of a part, which is fetched if need be. */
    public static RowGroups of(Part part, PartSchema schema, PartStore store) {
        PartFooter footer = store.footer(part, schema.fields());
        return new RowGroups(part, schema, footer, new BitSet()).whole();
    }

    public RowGroups whole() {
        BitSet all = new BitSet();
        all.set(0, footer.rowGroupCount());
        return new RowGroups(part, schema, footer, all);
    }

    public RowGroups only(IntPredicate isKept) {
        BitSet kept = new BitSet();
        chosen.stream().filter(isKept).forEach(kept::set);
        return new RowGroups(part, schema, footer, kept);
    }

    public int count() {
        return chosen.cardinality();
    }

    public long rowCount() {
        return chosen.stream().mapToLong(footer::rowCount).sum();
    }

    /** The range of a column, by its present name. It is unknown if the part was written without the column. */
    public ValueRange range(int rowGroup, String column) {
        Integer position = schema.positions().get(column);
        return position == null ? ValueRange.UNKNOWN : footer.range(rowGroup, position);
    }

    public long compressedBytes(String column) {
        Integer position = schema.positions().get(column);
        return position == null
                ? 0
                : chosen.stream()
                        .mapToLong(rowGroup -> footer.compressedBytes(rowGroup, position))
                        .sum();
    }

    /** The rows, with neighbouring row groups joined. Empty if that is the whole part. */
    public Optional<List<RowRange>> rows() {
        if (count() == footer.rowGroupCount()) {
            return Optional.empty();
        }
        List<RowRange> ranges = new ArrayList<>();
        for (int first = chosen.nextSetBit(0); first >= 0; first = chosen.nextSetBit(chosen.nextClearBit(first))) {
            ranges.add(new RowRange(footer.firstRow(first), footer.firstRow(chosen.nextClearBit(first))));
        }
        return Optional.of(ranges);
    }
}
