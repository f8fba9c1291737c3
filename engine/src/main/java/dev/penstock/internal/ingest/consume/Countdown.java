package dev.penstock.internal.ingest.consume;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A timer. If the clock is set back, the timer ends rather than running longer. */
final class Countdown {
    private final InstantSource clock;
    private Instant start = Instant.EPOCH;
    private Duration length = Duration.ZERO;

    Countdown(InstantSource clock) {
        this.clock = clock;
    }

    void start(Duration wait) {
        start = clock.instant();
        length = wait;
    }

    Duration remaining() {
        Duration elapsed = Duration.between(start, clock.instant());
        return elapsed.isNegative() || elapsed.compareTo(length) >= 0 ? Duration.ZERO : length.minus(elapsed);
    }

    boolean isOver() {
        return remaining().isZero();
    }
}
