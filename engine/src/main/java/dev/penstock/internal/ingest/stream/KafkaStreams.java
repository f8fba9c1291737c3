package dev.penstock.internal.ingest.stream;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.deadletter.DeadLetterReplay;
import dev.penstock.internal.ingest.position.SeekAndSkip;
import dev.penstock.internal.ingest.replay.ReplayOffsetRanges;
import dev.penstock.internal.ingest.replay.TopicReplay;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.ViewPipeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a stream running for each Kafka table that a view reads. */
public final class KafkaStreams implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaStreams.class);

    /** A consumer that takes longer ends by itself. It can commit nothing for a table that has changed. */
    private static final Duration STOP_DEADLINE = Duration.ofSeconds(6);

    private final QueryEnvironment environment;
    private final Function<KafkaTable, KafkaCluster> brokers;
    private final Map<UUID, KafkaStream> running = new ConcurrentHashMap<>();
    private final Map<UUID, CompletableFuture<Void>> stopping = new HashMap<>();
    private final Map<UUID, ConsumerStatus.Failure> failures = new ConcurrentHashMap<>();
    private final BlockBudget budget = new BlockBudget();
    private @Nullable Catalog followed;
    private boolean closed;

    public KafkaStreams(QueryEnvironment environment, Function<KafkaTable, KafkaCluster> brokers) {
        this.environment = environment;
        this.brokers = brokers;
    }

    /** This node's latest catalog, to be given to {@link #followChangeFrom} after DDL. */
    public Catalog catalog() {
        return environment.transactions().latest().catalog();
    }

    private KafkaTable kafka(Table table) {
        return KafkaStorage.table(
                table, environment.context(environment.transactions().latest()));
    }

    public Optional<KafkaStream> find(Table table) {
        return Optional.ofNullable(running.get(table.id()));
    }

    /** Why a table that a view reads has no stream. */
    public Optional<ConsumerStatus.Failure> failureToStart(Table table) {
        return Optional.ofNullable(failures.get(table.id()));
    }

    /** Starts and stops streams to match the catalog. */
    public synchronized void follow() {
        Catalog catalog = catalog();
        if (closed || !catalog.equals(followed)) {
            followed = catalog;
            Map<UUID, Table> wanted = closed ? Map.of() : tablesToRead(catalog);
            PollInterval polling = PollInterval.forTables(wanted.size());
            running.forEach((id, stream) -> {
                if (!isCurrent(stream, wanted.get(id)) || !stream.polling().equals(polling)) {
                    stopping.put(id, stream.stop());
                    running.remove(id);
                }
            });
            failures.clear();
            KafkaStorage.allIn(catalog).filter(Table::dormant).forEach(this::noteMissingSecrets);
            wanted.values().stream()
                    .filter(table -> !running.containsKey(table.id()))
                    .forEach(table -> start(table, polling));
        }
        stopping.values().removeIf(CompletableFuture::isDone);
    }

    /** A restored table shows what it lacks before anyone tries to start it. */
    private void noteMissingSecrets(Table table) {
        try {
            kafka(table).requireSecrets();
        } catch (PenstockException e) {
            noteFailure(table, e);
        }
    }

    private void noteFailure(Table table, PenstockException e) {
        failures.put(table.id(), new ConsumerStatus.Failure(environment.clock().instant(), e.getMessage()));
    }

    private boolean isCurrent(KafkaStream stream, @Nullable Table table) {
        try {
            return table != null
                    && kafka(table).fingerprint().equals(stream.table().fingerprint());
        } catch (PenstockException e) {
            return false;
        }
    }

    /** Follows DDL. It waits until the streams that it stopped have left their groups, and the new ones know where they start. */
    public void followChangeFrom(Catalog before) {
        follow();
        Map<UUID, Table> earlier = tablesToRead(before);
        awaitStopped(earlier::containsKey);
        running.values().stream()
                .filter(stream -> stream.table().startsAtLatest()
                        && !earlier.containsKey(stream.table().table().id()))
                .forEach(KafkaStream::saveStart);
    }

    public void movePositions(Table table, QueryContext context, Consumer<SeekAndSkip> work) {
        KafkaTable kafka = kafka(KafkaStorage.require(table));
        withBroker(kafka, broker -> work.accept(new SeekAndSkip(kafka, broker, context)));
    }

    /** Runs the work with a connection to the table's brokers, whether or not the table is being read. */
    public void withBroker(KafkaTable table, Consumer<KafkaCluster> work) {
        try (KafkaCluster broker = brokers.apply(table)) {
            work.accept(broker);
        }
    }

    /** For a pipeline that starts at a Kafka table. */
    public TopicReplay topicReplay(ViewPipeline pipeline, ReplayOffsetRanges extent, QueryContext context) {
        return new TopicReplay(
                pipeline, brokers.apply(KafkaStorage.table(pipeline.table(), context)), budget, extent, context);
    }

    public DeadLetterReplay replay(Table table, QueryContext context) {
        return new DeadLetterReplay(kafka(KafkaStorage.require(table)), budget, context);
    }

    private static Map<UUID, Table> tablesToRead(Catalog catalog) {
        return KafkaStorage.allIn(catalog)
                .filter(table ->
                        !table.dormant() && !catalog.views(table.name()).isEmpty())
                .collect(Collectors.toMap(Table::id, table -> table));
    }

    private void awaitStopped(Predicate<UUID> tables) {
        CompletableFuture<?>[] ends;
        synchronized (this) {
            ends = stopping.keySet().stream().filter(tables).map(stopping::get).toArray(CompletableFuture<?>[]::new);
        }
        try {
            CompletableFuture.allOf(ends).get(STOP_DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            LOG.warn("A consumer has not left its group within {} s", STOP_DEADLINE.toSeconds());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void start(Table table, PollInterval polling) {
        try {
            KafkaTable kafka = kafka(table);
            CompletableFuture<Void> predecessor =
                    stopping.getOrDefault(table.id(), CompletableFuture.completedFuture(null));
            running.put(
                    table.id(),
                    new KafkaStream(environment, kafka, brokers.apply(kafka), budget, polling, predecessor));
        } catch (PenstockException e) {
            noteFailure(table, e);
            LOG.error("{} cannot start: {}", table.name(), e.getMessage());
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        follow();
        awaitStopped(table -> true);
    }
}
