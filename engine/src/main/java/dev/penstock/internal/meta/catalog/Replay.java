package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PartId;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A POPULATE, a SYSTEM REBUILD or the repair of lost parts. The entry is all that a node needs to go on with it, and stays for a while after its end.
 *
 * @param table the view to fill, or the table to rebuild or repair
 * @param partition the id of the one partition to rebuild or repair
 * @param lostParts the neighbours that a repair replaces, oldest first
 * @param task the ON CLUSTER task that each node runs for it
 * @param host the node that runs it
 */
public record Replay(
        UUID id,
        Kind kind,
        TableName table,
        @Nullable String partition,
        List<PartId> lostParts,
        boolean forced,
        @Nullable UUID task,
        long startMillis,
        UUID host,
        ReplayProgress progress,
        Status status) {

    public enum Kind {
        POPULATE,
        REBUILD,
        REPAIR
    }

    /**
     * Whether it has ended, and how.
     *
     * @param endMillis 0 while it runs
     * @param error why it failed, or while it runs, what it is waiting for
     */
    public record Status(long endMillis, @Nullable ErrorCode code, String error) {
        public static final Status RUNNING = new Status(0, null, "");
    }

    public static Stream<Replay> running(Snapshot snapshot) {
        return snapshot.below(StoreKey.REPLAYS).values().stream().filter(Replay::isRunning);
    }

    /** Whether a replay has read the part. No merge may replace it then, or the replay could not tell its rows from later ones. */
    public static Predicate<Part> partsRead(UUID table, Snapshot snapshot) {
        long last = running(snapshot)
                .mapToLong(replay -> replay.progress.partsOf(table).lastBlock())
                .max()
                .orElse(0);
        return part -> part.firstBlock() <= last;
    }

    public boolean isRunning() {
        return status.endMillis() == 0;
    }

    public StoreKey<Replay> key() {
        return StoreKey.REPLAYS.child(id);
    }

    /** As a user would write it, if there is a statement for it. */
    public String statement() {
        if (kind == Kind.REPAIR) {
            return "The repair of lost parts of " + table + " in partition " + partition;
        }
        return kind == Kind.POPULATE
                ? "CREATE MATERIALIZED VIEW " + table + " POPULATE"
                : "SYSTEM REBUILD TABLE " + table
                        + (partition == null ? "" : " PARTITION ID " + SqlQuoting.string(partition))
                        + (forced ? " FORCE" : "");
    }

    public Replay withHost(UUID host) {
        return new Replay(id, kind, table, partition, lostParts, forced, task, startMillis, host, progress, status);
    }

    public Replay with(ReplayProgress progress) {
        return new Replay(
                id, kind, table, partition, lostParts, forced, task, startMillis, host, progress, Status.RUNNING);
    }

    public Replay with(Status status) {
        return new Replay(id, kind, table, partition, lostParts, forced, task, startMillis, host, progress, status);
    }
}
