package dev.penstock.internal.exec.job;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells whether Kafka consumers are behind their topics, so that queries and merges can leave them the cores. */
public final class IngestBacklog {
    /** Longer than a consumer that is short of CPU takes between two polls. */
    private static final Duration REMEMBERED_FOR = Duration.ofSeconds(3);

    private final InstantSource clock;

    /** When each consumer's thread last reported. */
    private final Map<Long, Instant> consumers = new ConcurrentHashMap<>();

    public IngestBacklog(InstantSource clock) {
        this.clock = clock;
    }

    /** A consumer calls this for as long as it is reading and does not reach the end of its partitions. */
    public void report() {
        consumers.put(Thread.currentThread().getId(), clock.instant());
    }

    public boolean exists() {
        return consumerCount() > 0;
    }

    /** How many consumers are behind. Each keeps a core busy. */
    public int consumerCount() {
        consumers.values().removeIf(time -> !isRecent(time));
        return consumers.size();
    }

    private boolean isRecent(Instant time) {
        return Duration.between(time, clock.instant()).abs().compareTo(REMEMBERED_FOR) < 0;
    }
}
