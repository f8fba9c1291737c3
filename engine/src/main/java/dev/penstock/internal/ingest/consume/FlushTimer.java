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

    private final Duration flushInterval;
    private final Countdown linger;
    private final Countdown deadline;
    private final Countdown uploadPause;

    FlushTimer(Duration flushInterval, InstantSource clock) {
        this.flushInterval = flushInterval;
        this.linger = new Countdown(clock);
        this.deadline = new Countdown(clock);
        this.uploadPause = new Countdown(clock);
    }

    /** At the first message of a block. */
    void start() {
        linger.start(Comparators.max(LINGER, uploadPause.remaining()));
        deadline.start(flushInterval);
    }

    boolean hasLingered() {
        return linger.isOver();
    }

    boolean isDue(boolean isBehind) {
        return deadline.isOver() || (linger.isOver() && !isBehind);
    }

    /** Says whether the block that is now committed costs uploads that the next block should be spaced from. */
    void spaceUploads(boolean isWanted) {
        uploadPause.start(isWanted ? UPLOAD_INTERVAL : Duration.ZERO);
    }

    /** The times until the block may become due. Those that have passed are zero. */
    Stream<Duration> waits() {
        return Stream.of(linger.remaining(), deadline.remaining());
    }
}
