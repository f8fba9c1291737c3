package dev.penstock.internal.ingest.stream;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.error.FailureLog;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.client.TopicAccessException;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.TopicPattern;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.PositionSynchronizer;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Transactions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The consumers of one Kafka table, each on a thread of its own, and what is known of its topics. */
public final class KafkaStream {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaStream.class);
    private static final long PAUSE_MILLIS = 200;

    private static final Set<ConsumerStatus.State> NOT_READING = Set.of(
            ConsumerStatus.State.STOPPED,
            ConsumerStatus.State.BLOCKED,
            ConsumerStatus.State.WAITING,
            ConsumerStatus.State.RETRYING);

    private final Transactions transactions;
    private final KafkaTable table;
    private final KafkaCluster broker;
    private final PollInterval polling;
    private final InstantSource clock;
    private final FailureLog problems;
    private final PositionSynchronizer positions;
    private final List<TableConsumer> consumers;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicInteger running;
    private final OpenTransactions openTransactions = new OpenTransactions();
    private final OldestUnreadMessages oldestUnread;
    private volatile @Nullable TopicMetadata metadata;
    private volatile @Nullable Snapshot snapshotAtMetadata;
    private volatile ConsumerStatus.@Nullable Failure problem;
    private volatile boolean unreachable;
    private volatile Instant lastAsked = Instant.EPOCH;
    private final AtomicBoolean warnedOfIdle = new AtomicBoolean();

    /** The threads start once the predecessor has ended, since Kafka takes the two for the same members. */
    KafkaStream(
            QueryEnvironment environment,
            KafkaTable table,
            KafkaCluster broker,
            BlockBudget budget,
            PollInterval polling,
            CompletableFuture<Void> predecessor) {
        this.polling = polling;
        this.positions = new PositionSynchronizer(environment, table);
        this.table = table;
        this.broker = broker;
        this.clock = environment.clock();
        this.transactions = environment.transactions();
        this.oldestUnread = new OldestUnreadMessages(broker, clock);
        this.problems = new FailureLog(LOG, table.table().name().toString(), clock);
        this.consumers = IntStream.range(0, table.consumerCount())
                .mapToObj(index -> new TableConsumer(environment, table, broker, positions, budget, polling, index))
                .toList();
        this.running = new AtomicInteger(consumers.size());
        for (TableConsumer consumer : consumers) {
            Threads.daemon("penstock-consumer-" + table.table().name(), () -> run(consumer, predecessor))
                    .start();
        }
    }

    private void run(TableConsumer consumer, CompletableFuture<Void> predecessor) {
        try (consumer) {
            predecessor.join();
            Throwable failure = null;
            for (long pauseMillis = 0; !stopping.await(pauseMillis, TimeUnit.MILLISECONDS); ) {
                try {
                    pauseMillis = step(consumer, failure).toMillis();
                    failure = null;
                } catch (RuntimeException | Error e) {
                    // Nothing would start this thread again. The heap may still be full, so nothing is allocated here.
                    failure = e;
                    pauseMillis = PAUSE_MILLIS;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (running.decrementAndGet() == 0) {
                broker.close();
                ended.complete(null);
            }
        }
    }

    /** Returns how long to sleep. */
    private Duration step(TableConsumer consumer, @Nullable Throwable lastFailure) {
        if (lastFailure != null) {
            consumer.recoverFrom(lastFailure);
        }
        Duration pause = consumer.step();
        if (consumer.equals(consumers.get(0))
                && Duration.between(clock.instant(), lastAsked).abs().compareTo(polling.metadata()) >= 0) {
            Future<Void> unused = refreshLag();
        }
        return pause;
    }

    /** Asks Kafka what the topics hold. A silent consumer cannot tell a quiet topic from a broker that is down; this can. */
    public CompletableFuture<TopicMetadata> refreshMetadata() {
        lastAsked = clock.instant();
        return broker.metadata().whenComplete((answer, failure) -> {
            unreachable = failure != null;
            if (failure == null) {
                note(answer);
            } else {
                report(String.valueOf(
                        (failure.getCause() instanceof PenstockException cause ? cause : failure).getMessage()));
            }
        });
    }

    /** Refreshes the metadata, and then finds out how long the partitions that are not being read have waited. */
    public CompletableFuture<Void> refreshLag() {
        return refreshMetadata()
                .thenCompose(answer -> oldestUnread.fetch(statuses().stream()
                        .flatMap(consumer -> consumer.partitions().stream())
                        .filter(status -> NOT_READING.contains(status.state()))
                        .flatMap(status -> backlog(status, answer).stream())
                        .toList()));
    }

    private Optional<OldestUnreadMessages.Backlog> backlog(
            ConsumerStatus.PartitionStatus status, TopicMetadata answer) {
        return status.positionIn(transactions.latest())
                .map(PartitionPosition::firstUnreadOffset)
                .flatMap(position -> Optional.ofNullable(answer.ranges().get(status.partition()))
                        .map(held -> new TopicMetadata.Range(Math.max(position, held.start()), held.end()))
                        .filter(unread -> unread.start() < unread.end())
                        .map(unread -> new OldestUnreadMessages.Backlog(status.partition(), position, unread)));
    }

    private void note(TopicMetadata answer) {
        openTransactions.notice(answer, clock.instant());
        snapshotAtMetadata = transactions.latest();
        metadata = answer;
        consumers.forEach(consumer -> consumer.updateMetadata(answer));
        missingTopic(answer).ifPresentOrElse(this::report, () -> {
            problem = null;
            if (answer.denied().isEmpty()) {
                problems.ended("Kafka answers, and has the topics");
            } else {
                problems.failed(new TopicAccessException(answer.denied()).getMessage(), null);
            }
        });
        int partitions = answer.partitions().size();
        if (partitions > 0 && partitions < consumers.size() && !warnedOfIdle.getAndSet(true)) {
            LOG.warn(
                    "{}: kafka_num_consumers is {}, and its topics have {} partitions, so {} consumers stay idle",
                    table.table().name(),
                    consumers.size(),
                    partitions,
                    consumers.size() - partitions);
        }
    }

    Optional<String> missingTopic(TopicMetadata answer) {
        return table.topics().stream()
                .filter(topic -> !answer.denied().contains(topic))
                .filter(topic -> answer.topicIds().keySet().stream().noneMatch(TopicPattern.matcher(topic)))
                .findFirst()
                .map(topic -> TopicPattern.isPattern(topic)
                        ? "No topic matches " + topic + ". One is read as soon as it does"
                        : "Topic " + topic + " does not exist. It is read as soon as it does");
    }

    private void report(String text) {
        if (stopping.getCount() > 0) {
            problems.failed(text, null);
        }
        problem = new ConsumerStatus.Failure(clock.instant(), text);
    }

    /** If Kafka does not answer now, the consumers do it once it does. */
    void saveStart() {
        try {
            positions.saveStart(broker);
        } catch (PenstockException e) {
            report(e.getMessage());
        }
    }

    public List<ConsumerStatus> statuses() {
        return consumers.stream().map(TableConsumer::status).toList();
    }

    /** The last answer, however old. */
    public Optional<TopicMetadata> lastMetadata() {
        return Optional.ofNullable(metadata);
    }

    /** The store when the last answer came. Later positions may have passed that answer's end offsets, and would hide the lag. */
    public Optional<Snapshot> snapshotAtLastMetadata() {
        return Optional.ofNullable(snapshotAtMetadata);
    }

    public OldestUnreadMessages oldestUnread() {
        return oldestUnread;
    }

    public OpenTransactions openTransactions() {
        return openTransactions;
    }

    /** Why the last request for metadata failed, or the topic that it did not find. */
    public Optional<ConsumerStatus.Failure> problem() {
        return Optional.ofNullable(problem);
    }

    public boolean isUnreachable() {
        return unreachable;
    }

    KafkaTable table() {
        return table;
    }

    PollInterval polling() {
        return polling;
    }

    KafkaCluster broker() {
        return broker;
    }

    /** Completes once every consumer has committed its open block and left the group. */
    CompletableFuture<Void> stop() {
        stopping.countDown();

        return ended;
    }
}
