package dev.penstock.internal.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.KafkaClients;
import dev.penstock.internal.ingest.client.MessageWriter;
import dev.penstock.internal.ingest.client.TopicReader;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Catalog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Makes readers and writers with Kafka's client library. It keeps a producer for each table that has been written to.
 */
public final class RealKafkaClients implements KafkaClients, AutoCloseable {
    private final Map<UUID, KafkaMessageWriter> writers = new HashMap<>();
    private boolean closed;

    @Override
    public TopicReader reader(KafkaTable table) {
        return new KafkaTopicReader(table);
    }

    @Override
    public synchronized MessageWriter writer(KafkaTable table) {
        if (closed) {
            throw PenstockException.shuttingDown();
        }
        KafkaMessageWriter writer = writers.get(table.table().id());
        if (writer == null || !writer.serves(table)) {
            if (writer != null) {
                writer.close();
            }
            writer = new KafkaMessageWriter(table);
            writers.put(table.table().id(), writer);
        }
        return writer;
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
