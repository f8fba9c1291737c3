package dev.penstock.internal.ingest.consume;

import dev.penstock.internal.table.write.StageTimer;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What a consumer has done since it started.
 *
 * @param bytes of the messages' values, counted when their block ends
 * @param rows decoded and committed
 * @param commits how many took no longer than each of {@link #COMMIT_BOUNDS_SECONDS}
 */
public record ConsumerTotals(
        long bytes, long rows, long deadLetters, Map<StageTimer.Stage, Duration> times, List<Long> commits) {
    public static final List<Double> COMMIT_BOUNDS_SECONDS = List.of(
            0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, Double.POSITIVE_INFINITY);
}
