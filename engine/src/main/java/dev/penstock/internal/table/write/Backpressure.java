package dev.penstock.internal.table.write;

import dev.penstock.internal.meta.catalog.Snapshot;
import java.time.Duration;
import java.util.List;

/** Slows writers down while merges are behind. Nothing is ever refused for having too many parts. */
public final class Backpressure {
    private static final int UNHINDERED_PARTS = 200;
    private static final long MILLIS_PER_PART = 5;
    private static final long LONGEST_DELAY_MILLIS = 2000;

    private Backpressure() {}

    /** How long to wait before writing to a pipeline, by its most crowded partition. */
    public static Duration delay(ViewPipeline pipeline, Snapshot snapshot) {
        int parts = pipeline.tables()
                .flatMap(table -> snapshot.partitions(table).stream())
                .mapToInt(List::size)
                .max()
                .orElse(0);
        return Duration.ofMillis(
                Math.min(LONGEST_DELAY_MILLIS, MILLIS_PER_PART * Math.max(0, parts - UNHINDERED_PARTS)));
    }
}
