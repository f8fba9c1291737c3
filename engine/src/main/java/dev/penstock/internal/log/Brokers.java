package dev.penstock.internal.log;

import dev.penstock.internal.table.KafkaTable;

/**
 * Gives the Kafka clients for work outside a consumer group: reading a topic in a query, and writing to one.
 * Thread-safe. Every call has a deadline.
 */
public interface Brokers {
    /** Neither joins the table's group nor commits for it. The caller closes it. */
    Reader reader(KafkaTable table);

    /** The table has one topic. Its writer is shared, and stays open for as long as the table is there. */
    Writer writer(KafkaTable table);
}
