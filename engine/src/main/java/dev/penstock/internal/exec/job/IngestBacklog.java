package dev.penstock.internal.exec.job;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** Tells whether Kafka consumers are behind their topics, so that queries and merges can leave them the cores. */
public final class IngestBacklog {
    /** Longer than a consumer that is short of CPU takes between two polls. */
    private static final Duration REMEMBERED_FOR = Duration.ofSeconds(3);

    private final InstantSource clock;
    private volatile Instant lastSeen = Instant.EPOCH;

    public IngestBacklog(InstantSource clock) {
        this.clock = clock;
    }

    /** A consumer calls this for as long as it is reading and does not reach the end of its partitions. */
    public void report() {
        lastSeen = clock.instant();
    }

    public boolean exists() {
        return Duration.between(lastSeen, clock.instant()).abs().compareTo(REMEMBERED_FOR) < 0;
    }
}
