package dev.penstock.internal.command.system.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.Activity;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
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
    /** A table whose collection has left the config has no settings. {@code system.kafka_consumers_info} says so. */
    private record Row(Table table, Optional<KafkaTable> kafka, List<Activity> consumers) {
        long count(ToLongFunction<Activity> counter) {
            return consumers.stream().mapToLong(counter).sum();
        }

        List<Long> commits() {
            return IntStream.range(0, Activity.COMMIT_BOUNDS_SECONDS.size())
                    .mapToObj(
                            bound -> count(consumer -> consumer.commitsWithin().get(bound)))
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
                .column("messages", "UInt64", row -> row.count(Activity::messagesRead))
                .column("bytes", "UInt64", row -> row.count(Activity::bytes))
                .column("rows", "UInt64", row -> row.count(Activity::rows))
                .column("dead_letters", "UInt64", row -> row.count(Activity::deadLetters))
                .column("assignments", "UInt64", row -> row.count(Activity::assignments));
        for (StageTimer.Stage stage : StageTimer.Stage.values()) {
            builder.column(
                    stage.name().toLowerCase(Locale.ROOT) + "_seconds",
                    "Float64",
                    row -> row.count(consumer ->
                                    requireNonNull(consumer.times().get(stage)).toNanos())
                            / 1e9);
        }
        return builder.column("commits.within_seconds", "Array(Float64)", row -> Activity.COMMIT_BOUNDS_SECONDS)
                .column("commits.count", "Array(UInt64)", Row::commits)
                .build(
                        "kafka_tables",
                        snapshot -> KafkaStorage.allIn(snapshot.catalog())
                                .map(table -> new Row(
                                        table, KafkaTable.find(table, snapshot, config), consumers(table, streams))));
    }

    static List<Activity> consumers(Table table, KafkaStreams streams) {
        return streams.find(table).stream()
                .flatMap(stream -> stream.statuses().stream())
                .map(ConsumerStatus::activity)
                .toList();
    }
}
