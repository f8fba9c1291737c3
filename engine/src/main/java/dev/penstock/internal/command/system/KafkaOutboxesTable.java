package dev.penstock.internal.command.system;

import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.internal.table.write.OutboxBacklog;
import dev.penstock.spi.Host;
import java.time.Instant;

/** {@code system.kafka_outboxes}: what views have committed for each topic and is not yet sent, on all nodes. */
final class KafkaOutboxesTable {
    private KafkaOutboxesTable() {}

    static SystemTable table() {
        return new SystemTable.Builder<OutboxBacklog>()
                .text("database", row -> row.outbox().table().name().database())
                .text("table", row -> row.outbox().table().name().table())
                .text("topic", row -> row.outbox().topic())
                .text(
                        "transactional_id",
                        row -> Outbox.transactionalId(row.outbox().id()))
                .text(
                        "sender",
                        row -> row.snapshot()
                                .get(StoreKey.HOSTS.child(row.outbox().sender()))
                                .map(Host::name)
                                .orElse(""))
                .column("messages", "UInt64", OutboxBacklog::messageCount)
                .column("batches", "UInt64", row -> row.batches().size())
                .column("bytes_on_disk", "UInt64", OutboxBacklog::sizeBytes)
                .column(
                        "oldest_time",
                        "Nullable(DateTime)",
                        row -> row.batches().isEmpty()
                                ? null
                                : Instant.ofEpochMilli(row.batches().get(0).createdMillis()))
                .text(
                        "last_error",
                        row -> row.failure().map(Outbox.Failure::text).orElse(""))
                .build("kafka_outboxes", OutboxBacklog::allIn);
    }
}
