package dev.penstock.internal.table.merge;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import java.time.Instant;
import java.util.List;
import java.util.function.LongSupplier;

/** A merge in progress on this node. */
public record RunningMerge(Table table, List<Part> inputs, Instant started, LongSupplier rowsWritten) {
    /** The level of the part that it makes. */
    public int level() {
        return inputs.stream().mapToInt(Part::level).max().orElseThrow() + 1;
    }

    public long lastBlock() {
        return inputs.get(inputs.size() - 1).lastBlock();
    }
}
