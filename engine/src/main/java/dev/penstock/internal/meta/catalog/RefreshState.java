package dev.penstock.internal.meta.catalog;

import dev.penstock.spi.RowsAndBytes;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a refreshable view has come with its schedule. Times are milliseconds since 1970.
 *
 * @param scheduleMillis the next refresh is the first that the schedule has after this time. Zero means at once
 * @param retry how many attempts at the next refresh have failed
 */
public record RefreshState(
        long scheduleMillis,
        int retry,
        @Nullable Attempt last,
        @Nullable Attempt lastSuccess) {
    /** The state of a view that has no entry. */
    public static final RefreshState NEW = new RefreshState(0, 0, null, null);

    /**
     * One run of the query.
     *
     * @param readCommit the number of the last commit that its query saw
     * @param endCommit the number of the last commit before its own
     * @param error empty if it succeeded
     */
    public record Attempt(
            long startMillis,
            long endMillis,
            long readCommit,
            long endCommit,
            String replica,
            String error,
            RowsAndBytes read,
            RowsAndBytes written) {}

    /** For a view whose first refresh waits for the schedule. */
    public static RefreshState idleFrom(Instant time) {
        return new RefreshState(time.toEpochMilli(), 0, null, null);
    }
}
