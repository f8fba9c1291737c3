package dev.penstock.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Brokers;
import dev.penstock.internal.log.Reader;
import dev.penstock.internal.log.Writer;
import dev.penstock.internal.table.KafkaTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Makes readers and writers with Kafka's client library. It keeps a producer for each table that has been written to.
 */
public final class KafkaBrokers implements Brokers, AutoCloseable {
    private final Map<UUID, KafkaWriter> writers = new HashMap<>();
    private boolean closed;

    @Override
    public Reader reader(KafkaTable table) {
        return new KafkaReader(table);
    }

    @Override
    public synchronized Writer writer(KafkaTable table) {
        if (closed) {
            throw PenstockException.shuttingDown();
        }
        KafkaWriter writer = writers.get(table.table().id());
        if (writer == null || !writer.serves(table)) {
            if (writer != null) {
                writer.close();
            }
            writer = new KafkaWriter(table);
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
        writers.values().forEach(KafkaWriter::close);
        writers.clear();
    }
}
