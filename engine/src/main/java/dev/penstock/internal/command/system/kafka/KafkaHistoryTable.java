package dev.penstock.internal.command.system.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.command.system.kafka.IngestHistory.Totals;
import dev.penstock.internal.command.system.kafka.KafkaConsumersInfoTable.PartitionRow;
import dev.penstock.internal.ingest.consume.ConsumerStatus.Activity;
import dev.penstock.internal.ingest.stream.KafkaStream;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.SystemTable;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code system.kafka_history}: the rate and the lag of each Kafka table on this node, as they were sampled. */
final class KafkaHistoryTable {
    private record Row(Table table, IngestHistory.Interval interval) {}

    private final InstantSource clock;
    private final KafkaStreams streams;
    private volatile Map<UUID, IngestHistory> histories = Map.of();
    private Instant lastSample;

    KafkaHistoryTable(InstantSource clock, KafkaStreams streams) {
        this.clock = clock;
        this.streams = streams;
        this.lastSample = clock.instant();
    }

    /** Takes a sample of each table, if one is due. One thread calls this. */
    void sample(Snapshot snapshot) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        if (IngestHistory.isSameStep(lastSample, now, IngestHistory.FINEST_STEP)) {
            return;
        }
        histories = KafkaStorage.allIn(snapshot.catalog())
                .collect(Collectors.toMap(
                        Table::id,
                        table -> Objects.requireNonNullElseGet(histories.get(table.id()), IngestHistory::new)));
        // A clock that was set back gives no interval.
        if (now.isAfter(lastSample)) {
            KafkaStorage.allIn(snapshot.catalog()).forEach(table -> sample(table, snapshot, now));
        }
        lastSample = now;
    }

    private void sample(Table table, Snapshot snapshot, Instant now) {
        List<Activity> consumers = KafkaTablesTable.consumers(table, streams);
        Snapshot positions =
                streams.find(table).flatMap(KafkaStream::snapshotAtLastMetadata).orElse(snapshot);
        List<PartitionRow> partitions = new KafkaConsumersInfoTable(clock, streams)
                .knownRows(table, positions)
                .toList();
        requireNonNull(histories.get(table.id()))
                .add(
                        lastSample,
                        now,
                        new Totals(
                                consumers.stream().mapToLong(Activity::rows).sum(),
                                consumers.stream().mapToLong(Activity::bytes).sum(),
                                consumers.stream()
                                        .mapToLong(Activity::deadLetters)
                                        .sum()),
                        partitions.stream().mapToLong(PartitionRow::lag).sum(),
                        partitions.stream()
                                .mapToLong(PartitionRow::lagSeconds)
                                .max()
                                .orElse(0));
    }

    SystemTable table() {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .column("step_seconds", "UInt32", row -> row.interval().step().toSeconds())
                .column("event_time", "DateTime", row -> row.interval().end())
                .column("rows_per_second", "Float64", row -> row.interval().perSecond(Totals::rows))
                .column("bytes_per_second", "Float64", row -> row.interval().perSecond(Totals::bytes))
                .column("rows", "UInt64", row -> row.interval().totals().rows())
                .column("dead_letters", "UInt64", row -> row.interval().totals().deadLetters())
                .column("lag", "UInt64", row -> row.interval().lag())
                .column("lag_seconds", "UInt64", row -> row.interval().lagSeconds())
                .build(
                        "kafka_history",
                        snapshot -> KafkaStorage.allIn(snapshot.catalog()).flatMap(this::rows));
    }

    private Stream<Row> rows(Table table) {
        return Stream.ofNullable(histories.get(table.id()))
                .flatMap(history -> history.intervals().stream())
                .map(interval -> new Row(table, interval));
    }
}
