package dev.penstock.internal.ingest.client;

import dev.penstock.internal.ingest.config.KafkaTable;

/** Gives the clients that write to the topic of a Kafka table. Thread-safe. */
public interface Producers {
    /** The writer is shared, and stays open for as long as the table is there. */
    TopicWriter writer(KafkaTable table);

    /** The caller closes it. For a table that accepts at least once, it uses no transactions and records nothing. */
    OutboxProducer forOutbox(KafkaTable table, String transactionalId);
}
