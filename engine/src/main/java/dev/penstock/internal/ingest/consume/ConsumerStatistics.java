package dev.penstock.internal.ingest.consume;

import com.google.common.collect.Maps;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.consume.ConsumerStatus.Activity;
import dev.penstock.internal.ingest.consume.ConsumerStatus.Failure;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.table.write.StageTimer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts what one consumer does, and tells its log. */
final class ConsumerStatistics {
    private static final int FAILURES_KEPT = 10;

    private final ConsumerLog log;
    private final InstantSource clock;
    private final Deque<Failure> failures = new ArrayDeque<>();
    private Instant lastPoll = Instant.EPOCH;
    private Instant lastCommit = Instant.EPOCH;
    private Instant lastRevocation = Instant.EPOCH;
    private long messagesRead;
    private long commits;
    private long revocations;
    private long assignments;
    private final StageTimer stopwatch = new StageTimer();
    private final long[] commitsWithin = new long[Activity.COMMIT_BOUNDS_SECONDS.size()];
    private long bytes;
    private long rows;
    private long deadLetters;
    private SchemaDrift drift = SchemaDrift.NONE;

    ConsumerStatistics(String subject, InstantSource clock) {
        this.log = new ConsumerLog(subject, clock);
        this.clock = clock;
    }

    void polled() {
        lastPoll = clock.instant();
        log.addLetters(0);
    }

    void read(int messages) {
        messagesRead += messages;
    }

    StageTimer stopwatch() {
        return stopwatch;
    }

    void decoded(long messageBytes) {
        bytes += messageBytes;
    }

    /** Times a commit, and counts its rows and letters if it lands. */
    Optional<Snapshot> timeCommit(long rowCount, int letterCount, Supplier<Optional<Snapshot>> commit) {
        Duration before = stopwatch.spentIn(StageTimer.Stage.COMMIT);
        try {
            Optional<Snapshot> committed = stopwatch.get(StageTimer.Stage.COMMIT, commit);
            if (committed.isPresent()) {
                rows += rowCount;
                deadLetters += letterCount;
                log.addLetters(letterCount);
            }
            return committed;
        } finally {
            double seconds =
                    stopwatch.spentIn(StageTimer.Stage.COMMIT).minus(before).toNanos() / 1e9;
            for (int i = 0; i < commitsWithin.length; i++) {
                commitsWithin[i] += seconds <= Activity.COMMIT_BOUNDS_SECONDS.get(i) ? 1 : 0;
            }
        }
    }

    void committed(List<UnknownKey> unknownKeys) {
        lastCommit = clock.instant();
        commits++;
        drift = drift.plus(SchemaDrift.of(unknownKeys, lastCommit));
        log.recovered();
    }

    void caughtUp() {
        log.recovered();
    }

    void assigned(Set<PartitionId> partitions) {
        log.assigned(partitions);
        assignments++;
    }

    void revoked() {
        lastRevocation = clock.instant();
        revocations++;
    }

    void failed(String text, Throwable cause) {
        log.failed(text, cause);
        keep(text);
    }

    /** It is reported again whenever the partition is initialized, and it is logged once. */
    void blocked(String text, @Nullable Throwable cause) {
        if (failures.stream().noneMatch(failure -> failure.text().equals(text))) {
            log.blocked(text, cause);
        }
        keep(text);
    }

    /** One that repeats is kept once, with its latest time. */
    private void keep(String text) {
        failures.removeIf(failure -> failure.text().equals(text));
        failures.addLast(new Failure(clock.instant(), text));
        if (failures.size() > FAILURES_KEPT) {
            failures.removeFirst();
        }
    }

    Activity activity() {
        return new Activity(
                lastPoll,
                messagesRead,
                lastCommit,
                commits,
                lastRevocation,
                revocations,
                assignments,
                List.copyOf(failures),
                bytes,
                rows,
                deadLetters,
                Maps.toMap(List.of(StageTimer.Stage.values()), stopwatch::spentIn),
                Arrays.stream(commitsWithin).boxed().toList(),
                drift);
    }
}
