package dev.penstock.internal.ingest.stream;

import com.google.common.collect.Streams;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.client.TopicReader;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The timestamps of the messages at which partitions wait while they are not being read. The consumer fetches nothing of such
 * a partition, so after a restart it cannot tell how long the messages have waited. Thread-safe.
 */
public final class OldestUnreadMessages {
    private static final Duration RETRY_PAUSE = Duration.ofMinutes(1);

    /**
     * What a partition has unread.
     *
     * @param position lies before the range if retention has passed it
     */
    record Backlog(PartitionId partition, long position, TopicMetadata.Range range) {}

    private record Answer(Backlog backlog, Optional<Instant> timestamp, Instant asked) {}

    private final KafkaCluster broker;
    private final InstantSource clock;
    private final Map<PartitionId, Answer> answers = new ConcurrentHashMap<>();
    private CompletableFuture<Void> fetching = CompletableFuture.completedFuture(null);

    OldestUnreadMessages(KafkaCluster broker, InstantSource clock) {
        this.broker = broker;
        this.clock = clock;
    }

    /** The timestamp of the first message from a position on, if it has been fetched. */
    public Optional<Instant> timestamp(PartitionId partition, long position) {
        return Optional.ofNullable(answers.get(partition))
                .filter(answer -> answer.backlog().position() == position)
                .flatMap(Answer::timestamp);
    }

    /** Fetches the first message of each backlog that has not been asked about, on a thread of its own. */
    synchronized CompletableFuture<Void> fetch(List<Backlog> backlogs) {
        List<Backlog> due = backlogs.stream().filter(this::isDue).toList();
        if (fetching.isDone() && !due.isEmpty()) {
            fetching = CompletableFuture.runAsync(
                    () -> {
                        try (TopicReader reader = broker.reader()) {
                            due.forEach(backlog -> answers.put(
                                    backlog.partition(), new Answer(backlog, read(backlog, reader), clock.instant())));
                        }
                    },
                    task -> Threads.daemon("penstock-lag", task).start());
        }
        return fetching;
    }

    private boolean isDue(Backlog backlog) {
        Answer last = answers.get(backlog.partition());
        return last == null
                || last.backlog().position() != backlog.position()
                || last.backlog().range().start() != backlog.range().start()
                || (last.timestamp().isEmpty()
                        && clock.instant().isAfter(last.asked().plus(RETRY_PAUSE)));
    }

    private static Optional<Instant> read(Backlog backlog, TopicReader reader) {
        try {
            return Streams.stream(reader.read(backlog.partition(), backlog.range()))
                    .findFirst()
                    .map(Message::timestampMillis)
                    .filter(millis -> millis >= 0)
                    .map(Instant::ofEpochMilli);
        } catch (PenstockException e) {
            // What keeps this from reading, such as a corrupt batch, is the consumer's to report.
            return Optional.empty();
        }
    }
}
