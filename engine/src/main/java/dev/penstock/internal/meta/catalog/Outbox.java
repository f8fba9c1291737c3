package dev.penstock.internal.meta.catalog;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The messages that views have committed for one topic, and who sends them. They are parts of {@code
 * system.kafka_outbox}, each with a partition of its own, so that none is ever merged. Such a part is called a batch.
 *
 * @param id the same for the tables that one CREATE made on several nodes, while they have the same brokers and topic
 * @param sender the node that sends. Naming one only avoids wasted work, since Kafka fences all producers but the latest
 * @param table the sender's Kafka table. This copy lets the messages be sent after a DROP
 * @param tableVersion that of the table's entry when it was copied
 * @param prepared no other transaction may be committed while there is one
 * @param failure that of the last attempt to send, if it failed
 */
public record Outbox(
        UUID id,
        String topic,
        UUID sender,
        Table table,
        long tableVersion,
        @Nullable PreparedTransaction prepared,
        @Nullable Failure failure) {
    /**
     * Why an attempt to send failed.
     *
     * @param refused whether it lasts until someone acts, as opposed to an outage
     * @param firstBatch the id of the part that was the oldest then
     */
    public record Failure(String text, boolean refused, UUID firstBatch) {}

    /** One that the snapshot's node sends, with the table's settings. */
    public static Outbox of(UUID id, String topic, Table table, Snapshot snapshot) {
        return new Outbox(id, topic, snapshot.hostId(), table, snapshot.version(StoreKey.of(table)), null, null);
    }

    public StoreKey<Outbox> key() {
        return StoreKey.OUTBOXES.child(id);
    }

    /** Also the name of the consumer group in whose offset the sender records its last transaction. */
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

    public Outbox withFailure(@Nullable Failure latest) {
        return new Outbox(id, topic, sender, table, tableVersion, prepared, latest);
    }

    public Outbox withPrepared(@Nullable PreparedTransaction next) {
        return new Outbox(id, topic, sender, table, tableVersion, next, failure);
    }
}
