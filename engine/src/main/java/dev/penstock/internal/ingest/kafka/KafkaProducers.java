package dev.penstock.internal.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Catalog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Keeps a producer for each Kafka table that has been written to. Thread-safe. */
public final class KafkaProducers implements AutoCloseable {
    private final Map<UUID, KafkaMessageWriter> writers = new HashMap<>();
    private boolean closed;

    /** The table has one topic. Its writer is shared, and stays open for as long as the table is there. */
    public synchronized KafkaMessageWriter writer(KafkaTable table) {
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
