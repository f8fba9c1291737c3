package dev.penstock.internal.ingest.consume;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.FailureLog;
import dev.penstock.internal.ingest.client.PartitionId;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one consumer's assignments, failures and dead letters to the log. A healthy consumer logs nothing more. */
final class ConsumerLog {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerLog.class);
    private static final Duration LETTERS_PAUSE = Duration.ofMinutes(1);

    private final String subject;
    private final FailureLog outages;
    private final Countdown lettersPause;
    private Set<PartitionId> partitions = Set.of();
    private long unloggedLetters;

    ConsumerLog(String subject, InstantSource clock) {
        this.subject = subject;
        this.outages = new FailureLog(LOG, subject, clock);
        this.lettersPause = new Countdown(clock);
    }

    /** A rebalance that changes nothing for this consumer is not logged. */
    void assigned(Set<PartitionId> now) {
        if (!now.equals(partitions)) {
            partitions = Set.copyOf(now);
            Map<String, List<Integer>> byTopic = now.stream()
                    .sorted()
                    .collect(Collectors.groupingBy(
                            PartitionId::topic,
                            TreeMap::new,
                            Collectors.mapping(PartitionId::number, Collectors.toList())));
            LOG.info("{}: A consumer has the partitions {}", subject, byTopic);
        }
    }

    void blocked(String text, @Nullable Throwable cause) {
        LOG.warn("{}: {}", subject, text, cause instanceof PenstockException ? null : cause);
    }

    void failed(String text, Throwable cause) {
        outages.failed(text, cause);
    }

    void recovered() {
        outages.ended("Reading goes on");
    }

    /**
     * Dead letters are logged in batches. The first call after the pause logs those counted so far, even with a count
     * of 0.
     */
    void addLetters(int count) {
        unloggedLetters += count;
        if (unloggedLetters > 0 && lettersPause.isOver()) {
            LOG.warn("{}: New dead letters: {}. See system.dead_letter_queue", subject, unloggedLetters);
            unloggedLetters = 0;
            lettersPause.start(LETTERS_PAUSE);
        }
    }
}
