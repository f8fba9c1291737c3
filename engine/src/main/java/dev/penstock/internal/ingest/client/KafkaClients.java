package dev.penstock.internal.ingest.client;

import dev.penstock.internal.ingest.config.KafkaTable;

/**
 * Gives the Kafka clients for work outside a consumer group: reading a topic in a query, and writing to one.
 * Thread-safe. Every call has a deadline.
 */
public interface KafkaClients {
    /** Neither joins the table's group nor commits for it. The caller closes it. */
    TopicReader reader(KafkaTable table);

    /** The table has one topic. Its writer is shared, and stays open for as long as the table is there. */
    MessageWriter writer(KafkaTable table);
}
