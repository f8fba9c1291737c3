package dev.penstock.internal.ingest.consume;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.InstantSource;
import java.util.stream.Stream;

/**
 * Says when a consumer's open block is due. A consumer that has caught up lingers briefly, and one that is behind fills the
 * block until the table's flush interval ends.
 */
final class FlushTimer {
    /** How long a stream that has caught up gathers messages, which bounds the rate of new parts. */
    private static final Duration LINGER = Duration.ofMillis(100);

    /** Object storage bills each request, so a steady stream into it commits only this often. */
    private static final Duration UPLOAD_INTERVAL = Duration.ofSeconds(1);

    /** A fetch for every few messages of a steady stream would cost more than all else, here and in the broker. */
    private static final Duration LONGEST_FETCH_PAUSE = Duration.ofMillis(45);

    /** The end of a linger is spent fetching, so that the block has all that arrived before it is due. */
    private static final Duration LAST_FETCHES = Duration.ofMillis(5);

    private final Duration flushInterval;
    private final Countdown linger;
    private final Countdown deadline;
    private final Countdown commitPause;

    FlushTimer(Duration flushInterval, InstantSource clock) {
        this.flushInterval = flushInterval;
        this.linger = new Countdown(clock);
        this.deadline = new Countdown(clock);
        this.commitPause = new Countdown(clock);
    }

    /** At the first message of a block. In a steady stream, the linger has begun with the last commit. */
    void start() {
        linger.start(commitPause.isOver() ? LINGER : commitPause.remaining());
        deadline.start(flushInterval);
    }

    boolean hasLingered() {
        return linger.isOver();
    }

    boolean isDue(boolean isBehind) {
        return deadline.isOver() || (linger.isOver() && !isBehind);
    }

    /** As a consumer that has caught up begins to commit. */
    void startCommitPause(boolean uploads) {
        commitPause.start(uploads ? UPLOAD_INTERVAL : LINGER);
    }

    /** How long a consumer that has caught up may leave the next messages of its open block with the broker. */
    Duration fetchPause() {
        Duration spare =
                Comparators.min(linger.remaining(), deadline.remaining()).minus(LAST_FETCHES);
        return spare.isNegative() ? Duration.ZERO : Comparators.min(spare, LONGEST_FETCH_PAUSE);
    }

    /** The times until the block may become due. Those that have passed are zero. */
    Stream<Duration> waits() {
        return Stream.of(linger.remaining(), deadline.remaining());
    }
}
