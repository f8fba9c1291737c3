package dev.penstock.internal.stream;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.table.TableEngine;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a stream running for each Kafka table that a view reads. */
public final class Streams implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Streams.class);

    /** A consumer that takes longer ends by itself. It can commit nothing for a table that has changed. */
    private static final Duration STOP_DEADLINE = Duration.ofSeconds(7);

    private final Node node;
    private final Function<KafkaTable, Broker> brokers;
    private final Map<UUID, KafkaStream> running = new ConcurrentHashMap<>();
    private final Map<UUID, CompletableFuture<Void>> stopping = new HashMap<>();
    private @Nullable Catalog followed;
    private boolean closed;

    public Streams(Node node, Function<KafkaTable, Broker> brokers) {
        this.node = node;
        this.brokers = brokers;
    }

    public Optional<KafkaStream> find(Table table) {
        return Optional.ofNullable(running.get(table.id()));
    }

    /** Starts and stops streams to match the catalog, and waits until the stopped ones have left their groups. */
    public void follow() {
        try {
            adjust().get(STOP_DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            LOG.warn("A consumer has not left its group within {} s", STOP_DEADLINE.toSeconds());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized CompletableFuture<Void> adjust() {
        Catalog catalog = node.latest().catalog();
        if (closed || !catalog.equals(followed)) {
            followed = catalog;
            Map<UUID, Table> wanted = catalog.tables().stream()
                    .filter(table -> !closed
                            && TableEngine.KAFKA.isEngineOf(table)
                            && !catalog.views(table.name()).isEmpty())
                    .collect(Collectors.toMap(Table::id, table -> table));
            running.forEach((id, stream) -> {
                if (!wanted.containsKey(id)) {
                    stopping.put(id, stream.stop());
                    running.remove(id);
                }
            });
            wanted.values().stream()
                    .filter(table -> !running.containsKey(table.id()))
                    .forEach(this::start);
        }
        stopping.values().removeIf(CompletableFuture::isDone);
        return CompletableFuture.allOf(stopping.values().toArray(CompletableFuture<?>[]::new));
    }

    private void start(Table table) {
        try {
            KafkaTable kafka = KafkaTable.of(table, node.macros());
            CompletableFuture<Void> predecessor =
                    stopping.getOrDefault(table.id(), CompletableFuture.completedFuture(null));
            running.put(table.id(), new KafkaStream(node, kafka, brokers.apply(kafka), predecessor));
        } catch (PenstockException e) {
            LOG.error("{} cannot start: {}", table.name(), e.getMessage());
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        follow();
    }
}
