package dev.penstock.internal.command.system.kafka;

import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.Failure;
import dev.penstock.internal.ingest.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.ingest.stream.KafkaStream;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.table.query.SystemTable;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code system.kafka_consumers}, with ClickHouse's columns. */
record KafkaConsumersTable(KafkaConfig config, KafkaStreams streams) {
    /** ClickHouse's number for an offset that is not known. */
    private static final long UNKNOWN_OFFSET = -1001;

    private record ConsumerRow(Table table, Snapshot snapshot, ConsumerStatus status, Optional<Failure> problem) {
        List<@Nullable Object> assignments(Function<PartitionStatus, @Nullable Object> value) {
            return status.partitions().stream().<@Nullable Object>map(value).toList();
        }

        ConsumerStatus.Activity activity() {
            return status.activity();
        }

        List<Object> failures(Function<Failure, Object> value) {
            return Stream.concat(status.activity().failures().stream(), problem.stream())
                    .map(value)
                    .toList();
        }

        /** Each view with its target, for the views whose target exists or for the others. */
        List<List<String>> dependencies(boolean present) {
            return snapshot.catalog().views(table.name()).stream()
                    .filter(view ->
                            view.target().flatMap(snapshot.catalog()::find).isPresent() == present)
                    .map(view -> List.of(
                            view.name().toString(), view.target().orElseThrow().toString()))
                    .toList();
        }
    }

    SystemTable table() {
        return new SystemTable.Builder<ConsumerRow>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("consumer_id", row -> row.status().memberId())
                .column(
                        "assignments.topic",
                        "Array(String)",
                        row -> row.assignments(each -> each.partition().topic()))
                .column(
                        "assignments.partition_id",
                        "Array(Int32)",
                        row -> row.assignments(each -> each.partition().number()))
                .column(
                        "assignments.current_offset",
                        "Array(Int64)",
                        row -> row.assignments(each -> each.positionIn(row.snapshot())
                                .map(PartitionPosition::offset)
                                .orElse(UNKNOWN_OFFSET)))
                .column("assignments.intent_size", "Array(Nullable(Int64))", row -> row.assignments(each -> null))
                .column("exceptions.time", "Array(DateTime)", row -> row.failures(Failure::time))
                .column("exceptions.text", "Array(String)", row -> row.failures(Failure::text))
                .column("last_poll_time", "DateTime", row -> row.activity().lastPoll())
                .column("num_messages_read", "UInt64", row -> row.activity().messagesRead())
                .column("last_commit_time", "DateTime", row -> row.activity().lastCommit())
                .column("num_commits", "UInt64", row -> row.activity().commits())
                .column("last_rebalance_time", "DateTime", row -> row.activity().lastRevocation())
                .column(
                        "num_rebalance_revocations",
                        "UInt64",
                        row -> row.activity().revocations())
                .column(
                        "num_rebalance_assignments",
                        "UInt64",
                        row -> row.activity().assignments())
                .column(
                        "is_currently_used",
                        "UInt8",
                        row -> streams.find(row.table()).isPresent()
                                && !row.table().stopped())
                .column("last_used", "DateTime64(6)", row -> row.activity().lastPoll())
                .text("rdkafka_stat", row -> "")
                .column("dependencies", "Array(Array(String))", row -> row.dependencies(true))
                .column("missing_dependencies", "Array(Array(String))", row -> row.dependencies(false))
                .build(
                        "kafka_consumers",
                        snapshot ->
                                KafkaStorage.allIn(snapshot.catalog()).flatMap(table -> consumerRows(table, snapshot)));
    }

    private Stream<ConsumerRow> consumerRows(Table table, Snapshot snapshot) {
        Optional<KafkaStream> stream = streams.find(table);
        Optional<Failure> problem = stream.flatMap(KafkaStream::problem).or(() -> streams.failureToStart(table));
        List<ConsumerStatus> statuses = stream.map(KafkaStream::statuses)
                .orElseGet(() ->
                        Collections.nCopies(KafkaTable.consumerCount(table, snapshot, config), ConsumerStatus.UNUSED));
        return statuses.stream().map(status -> new ConsumerRow(table, snapshot, status, problem));
    }
}
