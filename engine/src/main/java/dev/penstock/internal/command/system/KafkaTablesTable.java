package dev.penstock.internal.command.system;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.ConsumerTotals;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.internal.table.write.StageTimer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** {@code system.kafka_tables}: what each Kafka table reads, and the totals of its consumers on this node. */
final class KafkaTablesTable {
    private record Row(Table table, Optional<KafkaTable> kafka, List<ConsumerStatus.Activity> consumers) {
        long count(ToLongFunction<ConsumerStatus.Activity> counter) {
            return consumers.stream().mapToLong(counter).sum();
        }

        long total(ToLongFunction<ConsumerTotals> counter) {
            return count(consumer -> counter.applyAsLong(consumer.totals()));
        }

        List<Long> commits() {
            return IntStream.range(0, ConsumerTotals.COMMIT_BOUNDS_SECONDS.size())
                    .mapToObj(bound -> total(totals -> totals.commits().get(bound)))
                    .toList();
        }
    }

    private KafkaTablesTable() {}

    static SystemTable of(KafkaConfig config, KafkaStreams streams) {
        SystemTable.Builder<Row> builder = new SystemTable.Builder<Row>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .column(
                        "topics",
                        "Array(String)",
                        row -> row.kafka().map(KafkaTable::topics).orElse(List.of()))
                .text(
                        "consumer_group",
                        row -> row.kafka().map(KafkaTable::group).orElse(""))
                .text("format", row -> row.kafka().map(KafkaTable::format).orElse(""))
                .column("is_stopped", "UInt8", row -> row.table().stopped())
                .column("consumers", "UInt32", row -> row.consumers().size())
                .column("messages", "UInt64", row -> row.count(ConsumerStatus.Activity::messagesRead))
                .column("bytes", "UInt64", row -> row.total(ConsumerTotals::bytes))
                .column("rows", "UInt64", row -> row.total(ConsumerTotals::rows))
                .column("dead_letters", "UInt64", row -> row.total(ConsumerTotals::deadLetters))
                .column("assignments", "UInt64", row -> row.count(ConsumerStatus.Activity::assignments));
        for (StageTimer.Stage stage : StageTimer.Stage.values()) {
            builder.column(
                    stage.name().toLowerCase(Locale.ROOT) + "_seconds",
                    "Float64",
                    row -> row.total(totals ->
                                    requireNonNull(totals.times().get(stage)).toNanos())
                            / 1e9);
        }
        return builder.column("commits.within_seconds", "Array(Float64)", row -> ConsumerTotals.COMMIT_BOUNDS_SECONDS)
                .column("commits.count", "Array(UInt64)", Row::commits)
                .build(
                        "kafka_tables",
                        snapshot -> snapshot.catalog().tables().stream()
                                .filter(KafkaTable::isKafka)
                                .map(table ->
                                        new Row(table, settings(table, snapshot, config), consumers(table, streams))));
    }

    /** A table whose collection has left the config has none. {@code system.kafka_consumers_info} says so. */
    private static Optional<KafkaTable> settings(Table table, Snapshot snapshot, KafkaConfig config) {
        try {
            return Optional.of(KafkaTable.of(table, snapshot, config));
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }

    private static List<ConsumerStatus.Activity> consumers(Table table, KafkaStreams streams) {
        return streams.find(table).stream()
                .flatMap(stream -> stream.statuses().stream())
                .map(ConsumerStatus::activity)
                .toList();
    }
}
