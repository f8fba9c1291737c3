package dev.penstock.internal.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.OutboxProducer;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.client.TopicWriter;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Catalog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Keeps a producer for each Kafka table that has been written to. Thread-safe. */
public final class KafkaProducers implements Producers, AutoCloseable {
    private final Map<UUID, KafkaMessageWriter> writers = new HashMap<>();
    private boolean closed;

    @Override
    public synchronized TopicWriter writer(KafkaTable table) {
        if (closed) {
            throw PenstockException.shuttingDown();
        }
        KafkaMessageWriter writer = writers.get(table.table().id());
        if (writer == null || !writer.serves(table)) {
            if (writer != null) {
                writer.close();
            }
            writer = new KafkaMessageWriter(table, Map.of());
            writers.put(table.table().id(), writer);
        }
        return writer;
    }

    @Override
    public OutboxProducer forOutbox(KafkaTable table, String transactionalId) {
        return new KafkaOutboxProducer(table, transactionalId, () -> forgetRules(table));
    }

    private synchronized void forgetRules(KafkaTable table) {
        Optional.ofNullable(writers.get(table.table().id())).ifPresent(KafkaMessageWriter::forgetRules);
    }

    /** Closes the producers of the tables that have been dropped or detached. */
    public synchronized void retain(Catalog catalog) {
        if (!writers.isEmpty()) {
            Set<UUID> gone = new HashSet<>(writers.keySet());
            catalog.tables().forEach(table -> gone.remove(table.id()));
            gone.forEach(id -> requireNonNull(writers.remove(id)).close());
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        writers.values().forEach(KafkaMessageWriter::close);
        writers.clear();
    }
}
