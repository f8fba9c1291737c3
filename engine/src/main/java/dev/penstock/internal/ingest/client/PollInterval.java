package dev.penstock.internal.ingest.client;

import java.time.Duration;
import java.time.Instant;

/**
 * How often an idle consumer polls, and the timeouts of Kafka's client that go with that.
 *
 * @param idleSleep how long one that has been quiet sleeps between polls. Inside a poll the client would wake far more often
 * @param fetch how long the broker holds an empty fetch, which a seek has to wait for
 * @param heartbeat bounds how long a rebalance waits for this member
 * @param retry the pause of Kafka's client after a failure, and between two looks of its heartbeat thread
 * @param metadata how long new partitions and topics may go unnoticed
 * @param close how long a closing client waits, as for a fetch that is still held
 */
public record PollInterval(
        Duration idleSleep, Duration fetch, Duration heartbeat, Duration retry, Duration metadata, Duration close) {
    public static final PollInterval RESPONSIVE = ofMillis(0, 500, 250, 100, 5_000, 2_000);

    /** For a node with so many tables that their waking would cost much of a core. */
    private static final PollInterval LOW_CPU = ofMillis(3_000, 2_800, 2_500, 3_300, 30_000, 500);

    private static final int MOST_RESPONSIVE_TABLES = 32;

    public static PollInterval forTables(int count) {
        return count > MOST_RESPONSIVE_TABLES ? LOW_CPU : RESPONSIVE;
    }

    /** All idle consumers wake at the same moments, which takes far less CPU than waking each on cold caches. */
    public Duration untilNextPoll(Instant now) {
        return idleSleep.minusMillis(Math.floorMod(now.toEpochMilli(), idleSleep.toMillis()));
    }

    private static PollInterval ofMillis(
            long idleSleep, long fetch, long heartbeat, long retry, long metadata, long close) {
        return new PollInterval(
                Duration.ofMillis(idleSleep),
                Duration.ofMillis(fetch),
                Duration.ofMillis(heartbeat),
                Duration.ofMillis(retry),
                Duration.ofMillis(metadata),
                Duration.ofMillis(close));
    }
}
