package dev.penstock.internal.consume;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.consume.ConsumerStatus.Activity;
import dev.penstock.internal.consume.ConsumerStatus.Failure;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.write.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what one consumer does, and logs its failures. */
final class Statistics {
    private static final Logger LOG = LoggerFactory.getLogger(Statistics.class);
    private static final int FAILURES_KEPT = 10;

    private final String subject;
    private final InstantSource clock;
    private final Deque<Failure> failures = new ArrayDeque<>();
    private Instant lastPoll = Instant.EPOCH;
    private Instant lastCommit = Instant.EPOCH;
    private Instant lastRevocation = Instant.EPOCH;
    private long messagesRead;
    private long commits;
    private long revocations;
    private long assignments;
    private final Stopwatch stopwatch = new Stopwatch();
    private final long[] commitsWithin = new long[Totals.COMMIT_BOUNDS_SECONDS.size()];
    private long bytes;
    private long rows;
    private long deadLetters;

    Statistics(String subject, InstantSource clock) {
        this.subject = subject;
        this.clock = clock;
    }

    void polled() {
        lastPoll = clock.instant();
    }

    void read(int messages) {
        messagesRead += messages;
    }

    Stopwatch stopwatch() {
        return stopwatch;
    }

    void decoded(long messageBytes) {
        bytes += messageBytes;
    }

    /** Times a commit, and counts its rows and letters if it lands. */
    Optional<Snapshot> commit(long rowCount, int letterCount, Supplier<Optional<Snapshot>> commit) {
        Duration before = stopwatch.spentIn(Stopwatch.Stage.COMMIT);
        try {
            Optional<Snapshot> committed = stopwatch.get(Stopwatch.Stage.COMMIT, commit);
            if (committed.isPresent()) {
                rows += rowCount;
                deadLetters += letterCount;
            }
            return committed;
        } finally {
            double seconds =
                    stopwatch.spentIn(Stopwatch.Stage.COMMIT).minus(before).toNanos() / 1e9;
            for (int i = 0; i < commitsWithin.length; i++) {
                commitsWithin[i] += seconds <= Totals.COMMIT_BOUNDS_SECONDS.get(i) ? 1 : 0;
            }
        }
    }

    void committed() {
        lastCommit = clock.instant();
        commits++;
    }

    void assigned() {
        assignments++;
    }

    void revoked() {
        lastRevocation = clock.instant();
        revocations++;
    }

    /** A failure that repeats is logged once. The stack trace of an unexpected one is logged too. */
    void failed(String text, @Nullable Throwable cause) {
        if (!failures.isEmpty() && failures.getLast().text().equals(text)) {
            failures.removeLast();
        } else {
            LOG.warn("{}: {}", subject, text, cause instanceof PenstockException ? null : cause);
        }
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
                new Totals(
                        bytes,
                        rows,
                        deadLetters,
                        Arrays.stream(Stopwatch.Stage.values())
                                .collect(Collectors.toMap(stage -> stage, stopwatch::spentIn)),
                        Arrays.stream(commitsWithin).boxed().toList()));
    }
}
