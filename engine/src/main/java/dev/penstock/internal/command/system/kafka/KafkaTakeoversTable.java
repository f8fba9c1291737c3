package dev.penstock.internal.command.system.kafka;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.SystemTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * {@code system.kafka_takeovers}: the Kafka tables that have yet to join their consumer group, and what Kafka says of that
 * group now. Reading it asks the brokers, and changes nothing in the group.
 */
record KafkaTakeoversTable(KafkaConfig config, KafkaStreams streams) {
    private static final class Row {
        final Table table;
        final List<String> members = new ArrayList<>();
        final Map<PartitionId, Long> offsets = new TreeMap<>();
        String group = "";
        String error = "";

        Row(Table table) {
            this.table = table;
        }
    }

    SystemTable table() {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.table.name().database())
                .text("table", row -> row.table.name().table())
                .text("consumer_group", row -> row.group)
                .column("members", "Array(String)", row -> row.members)
                .column(
                        "offsets",
                        "Map(String, Int64)",
                        row -> row.offsets.entrySet().stream()
                                .map(offset -> List.of(
                                        Bytes.of(offset.getKey().topic() + "-"
                                                + offset.getKey().number()),
                                        offset.getValue()))
                                .toList())
                .text("last_error", row -> row.error)
                .build(
                        "kafka_takeovers",
                        snapshot -> KafkaStorage.allIn(snapshot.catalog())
                                .filter(Table::dormant)
                                .map(table -> ask(table, snapshot)));
    }

    /** The members are asked for first. If there are none, no commit of theirs can follow the offsets. */
    private Row ask(Table table, Snapshot snapshot) {
        Row row = new Row(table);
        try {
            KafkaTable kafka = KafkaTable.of(table, snapshot, config);
            row.group = kafka.group();
            kafka.requireSecrets();
            streams.withBroker(kafka, broker -> {
                broker.foreignReaders(kafka::reads)
                        .forEach(member -> row.members.add(member.clientId() + " at " + member.host()));
                KafkaCluster.await(broker.groupOffsets()).forEach((partition, committed) -> {
                    if (kafka.reads(partition.topic())) {
                        row.offsets.put(partition, committed.offset());
                    }
                });
            });
        } catch (PenstockException e) {
            row.error = String.valueOf(e.getMessage());
        }
        return row;
    }
}
