package dev.penstock.internal.meta.catalog;

import java.util.UUID;

/**
 * The messages that views have committed for one topic, and who sends them. They are parts of {@code
 * system.kafka_outbox}, each with a partition of its own, so that none is ever merged. Such a part is called a batch.
 *
 * @param id the same for the tables that one CREATE made on several nodes, while they have the same brokers and topic
 * @param sender the node that sends. Naming one only avoids wasted work, since Kafka fences all producers but the latest
 * @param table the sender's Kafka table. This copy lets the messages be sent after a DROP
 * @param tableVersion that of the table's entry when it was copied
 * @param error why the last attempt to send failed, or empty
 * @param refused whether the error lasts until someone acts, as opposed to an outage
 */
public record Outbox(
        UUID id, String topic, UUID sender, Table table, long tableVersion, String error, boolean refused) {
    /** One that the snapshot's node sends, with the table's settings. */
    public static Outbox of(UUID id, String topic, Table table, Snapshot snapshot) {
        return new Outbox(id, topic, snapshot.hostId(), table, snapshot.version(StoreKey.of(table)), "", false);
    }

    public StoreKey<Outbox> key() {
        return StoreKey.OUTBOXES.child(id);
    }

    /** Also the name of the consumer group in whose offset the sender records how far it has come. */
    public static String transactionalId(UUID id) {
        return "penstock-outbox-" + id;
    }

    public String newBatchName() {
        return id + "/" + UUID.randomUUID();
    }

    /** Takes a part of {@code system.kafka_outbox}. */
    public boolean holds(Part batch) {
        return batch.partition().text().startsWith(id.toString());
    }

    /** Whether the table is this outbox's, on any node. */
    public boolean belongsTo(Table other) {
        return other.placement().uuid().equals(table.placement().uuid())
                && other.engineName().equals(table.engineName());
    }

    /** False once the table has been altered or dropped, until the sender has noticed. */
    public boolean isCurrentIn(Snapshot snapshot) {
        return snapshot.version(StoreKey.of(table)) == tableVersion;
    }

    public Outbox withError(String text, boolean isRefusal) {
        return new Outbox(id, topic, sender, table, tableVersion, text, isRefusal);
    }
}
