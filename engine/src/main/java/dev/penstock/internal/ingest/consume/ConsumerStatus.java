package dev.penstock.internal.ingest.consume;

import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.table.write.StageTimer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state that a consumer last published, for system tables and SYSTEM SYNC KAFKA.
 *
 * @param catalog the one that it had seen by then; after later DDL its states may be out of date
 * @param joined whether the group has told it its partitions, which may be none
 */
public record ConsumerStatus(
        @Nullable Catalog catalog,
        String memberId,
        boolean joined,
        List<PartitionStatus> partitions,
        Activity activity) {

    public static final ConsumerStatus UNUSED = new ConsumerStatus(
            null, "", false, List.of(), new ConsumerStatistics("", InstantSource.system()).activity());

    public enum State {
        /** Assigned, and not yet positioned. */
        STARTING,
        /** A new table gives a script time to create all its views. */
        AWAITING_VIEWS,
        RUNNING,
        /** All is read up to a producer's open transaction. Only the system table tells this from running. */
        AWAITING_TRANSACTION,
        /** By SYSTEM STOP. */
        STOPPED,
        /** At a bad message or a corrupt batch, or at an offset that no longer means what it did. */
        BLOCKED,
        /** For DDL that mends its views: a target is missing, or a view does not fit. */
        WAITING,
        /** After an outage, such as a full disk or a broker that is down. */
        RETRYING
    }

    /**
     * One assigned partition.
     *
     * @param key absent until Kafka has first answered
     * @param version that of the position which this consumer goes on from, or -1 until it has read that
     */
    public record PartitionStatus(
            PartitionId partition,
            @Nullable StoreKey<PartitionPosition> key,
            long version,
            State state,
            String error,
            Instant waitingSince) {
        public Optional<PartitionPosition> positionIn(Snapshot snapshot) {
            return Optional.ofNullable(key).flatMap(snapshot::get);
        }

        /** For a partition that a statement has unblocked since the consumer published this status. */
        public PartitionStatus asRunning() {
            return new PartitionStatus(partition, key, version, State.RUNNING, "", waitingSince);
        }

        /** False once a SEEK or a SKIP has moved the position, until the consumer has seen that. */
        public boolean isCurrentIn(Snapshot snapshot) {
            return key != null && version >= 0 && snapshot.version(key) <= version;
        }
    }

    public record Failure(Instant time, String text) {}

    /**
     * What a consumer has done since it started.
     *
     * @param bytes of the messages' values, counted when their block ends
     * @param rows decoded and committed
     * @param commitsWithin how many commits took no longer than each of {@link #COMMIT_BOUNDS_SECONDS}
     */
    public record Activity(
            Instant lastPoll,
            long messagesRead,
            Instant lastCommit,
            long commits,
            Instant lastRevocation,
            long revocations,
            long assignments,
            List<Failure> failures,
            long bytes,
            long rows,
            long deadLetters,
            Map<StageTimer.Stage, Duration> times,
            List<Long> commitsWithin,
            SchemaDrift drift) {
        public static final List<Double> COMMIT_BOUNDS_SECONDS = List.of(
                0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, Double.POSITIVE_INFINITY);
    }
}
