package dev.penstock.internal.command.system.kafka;

import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicAccessException;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.Failure;
import dev.penstock.internal.ingest.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.State;
import dev.penstock.internal.ingest.consume.StartDelay;
import dev.penstock.internal.ingest.stream.KafkaStream;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.stream.OpenTransactions.OpenTransaction;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.table.query.SystemTable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** {@code system.kafka_consumers_info}: each partition's position, lag and state. */
record KafkaConsumersInfoTable(InstantSource clock, KafkaStreams streams) {
    /** How long a query waits for fresh end offsets before it takes the last ones known. */
    private static final Duration METADATA_WAIT = Duration.ofMillis(500);

    /** Producers that commit many times a second nearly always have a transaction open, which is not worth a state. */
    private static final Duration BRIEF_TRANSACTION = Duration.ofSeconds(2);

    record PartitionRow(
            Table table,
            PartitionStatus status,
            Optional<PartitionPosition> position,
            Optional<KafkaStream> stream,
            Instant now) {
        Optional<TopicMetadata.Range> range() {
            return stream.flatMap(KafkaStream::lastMetadata)
                    .map(metadata -> metadata.ranges().get(status.partition()));
        }

        /** While Kafka does not answer, the transaction that it last showed may have ended. */
        Optional<OpenTransaction> openTransaction() {
            return stream.filter(known -> !known.isUnreachable())
                    .flatMap(known -> known.openTransactions().in(status.partition()));
        }

        long openTransactionSeconds() {
            return openTransaction().map(open -> secondsSince(open.firstSeen())).orElse(0L);
        }

        private long secondsSince(Instant time) {
            return Math.max(0, Duration.between(time, now).toSeconds());
        }

        long offset() {
            return position.map(PartitionPosition::offset)
                    .or(() -> range().map(TopicMetadata.Range::start))
                    .orElse(0L);
        }

        long endOffset() {
            return notBeforeOffset(stream.flatMap(KafkaStream::lastMetadata)
                    .map(metadata -> metadata.logEnds().get(status.partition()))
                    .map(TopicMetadata.LogEnd::highWatermark));
        }

        long lastStableOffset() {
            return notBeforeOffset(range().map(TopicMetadata.Range::end));
        }

        /** An end that was read a moment ago may lie before the position. Only that of a blocked partition really can. */
        private long notBeforeOffset(Optional<Long> end) {
            return end.filter(known -> status.state() == State.BLOCKED || known > offset())
                    .orElse(offset());
        }

        long lag() {
            return Math.max(
                    0,
                    endOffset()
                            - position.map(PartitionPosition::firstUnreadOffset).orElse(offset()));
        }

        long lagSeconds() {
            return lag() == 0 ? 0 : Math.max(secondsSince(waitingSince()), openTransactionSeconds());
        }

        private Instant waitingSince() {
            return position.flatMap(stored -> stream.flatMap(
                            known -> known.oldestUnread().timestamp(status.partition(), stored.firstUnreadOffset())))
                    .orElse(status.waitingSince());
        }

        /** The catalog knows of a STOP or a START before the consumer does. */
        State state() {
            if (table.stopped()) {
                return State.STOPPED;
            }
            if (isMended()) {
                return State.STARTING;
            }
            boolean reads = status.state() == State.RUNNING || status.state() == State.STOPPED;
            if (!reads) {
                return status.state();
            }
            if (stream.filter(KafkaStream::isUnreachable).isPresent()) {
                return State.RETRYING;
            }
            return openTransactionSeconds() >= BRIEF_TRANSACTION.toSeconds() && offset() >= lastStableOffset()
                    ? State.AWAITING_TRANSACTION
                    : State.RUNNING;
        }

        /** A SEEK or a SKIP has moved the position, and the consumer has yet to see it. */
        private boolean isMended() {
            return status.state() == State.BLOCKED
                    && position.filter(stored -> stored.blockage() == null
                                    || stored.isBlockedBy(PartitionPosition.Cause.SKIPPED_MESSAGE))
                            .isPresent();
        }

        String error() {
            if (state() == State.AWAITING_TRANSACTION) {
                return ("A producer's transaction is open in %s, from offset %d. No later message can be read until it is"
                                + " committed or aborted. Kafka's tool kafka-transactions names the producer with"
                                + " describe-producers, and can abort a transaction that hangs")
                        .formatted(status.partition(), lastStableOffset());
            }
            return status.error().isEmpty() || isMended()
                    ? stream.flatMap(KafkaStream::problem).map(Failure::text).orElse("")
                    : status.error();
        }
    }

    SystemTable table() {
        return new SystemTable.Builder<PartitionRow>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("topic", row -> row.status().partition().topic())
                .column("partition", "Int32", row -> row.status().partition().number())
                .column("offset", "Int64", PartitionRow::offset)
                .column(
                        "rows_read",
                        "UInt64",
                        row -> row.position().map(PartitionPosition::rowsRead).orElse(0L))
                .column("end_offset", "Int64", PartitionRow::endOffset)
                .column("lag", "UInt64", PartitionRow::lag)
                .column("lag_seconds", "UInt64", PartitionRow::lagSeconds)
                .text("state", row -> row.state().name().toLowerCase(Locale.ROOT))
                .text("last_error", PartitionRow::error)
                .column("last_stable_offset", "Int64", PartitionRow::lastStableOffset)
                .column("open_transaction_seconds", "UInt64", PartitionRow::openTransactionSeconds)
                .build("kafka_consumers_info", this::partitionRows);
    }

    /** Positions come from the query's own snapshot, so they agree with the rows that it sees. */
    private Stream<PartitionRow> partitionRows(Snapshot snapshot) {
        CompletableFuture<?>[] requests = KafkaStorage.allIn(snapshot.catalog())
                .flatMap(table -> streams.find(table).stream())
                .filter(stream -> stream.problem().isEmpty())
                .map(KafkaStream::refreshLag)
                .toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(requests)
                .exceptionally(failure -> null)
                .completeOnTimeout(null, METADATA_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return KafkaStorage.allIn(snapshot.catalog()).flatMap(table -> knownRows(table, snapshot));
    }

    /** From what Kafka last said, without asking it again. */
    Stream<PartitionRow> knownRows(Table table, Snapshot snapshot) {
        return Stream.concat(partitionStatuses(table), deniedTopics(table))
                .map(status -> status.state() == State.AWAITING_VIEWS && StartDelay.hasStarted(table, snapshot)
                        ? status.asRunning()
                        : status)
                .map(status -> new PartitionRow(
                        table, status, status.positionIn(snapshot), streams.find(table), clock.instant()));
    }

    /** Kafka does not tell the partitions of a topic that the table's user has no right on, so each has partition -1. */
    private Stream<PartitionStatus> deniedTopics(Table table) {
        return streams.find(table).flatMap(KafkaStream::lastMetadata).stream()
                .flatMap(metadata -> metadata.denied().stream().sorted())
                .map(topic -> retrying(topic, TopicAccessException.explanation(topic), clock.instant()));
    }

    /** A table that a failure keeps from getting any partition has partition -1. */
    private Stream<PartitionStatus> partitionStatuses(Table table) {
        Optional<KafkaStream> stream = streams.find(table);
        List<ConsumerStatus> consumers = stream.map(KafkaStream::statuses).orElse(List.of());
        if (consumers.stream().anyMatch(consumer -> !consumer.partitions().isEmpty())) {
            return consumers.stream()
                    .flatMap(consumer -> consumer.partitions().stream())
                    .sorted(Comparator.comparing(PartitionStatus::partition));
        }
        return stream
                .flatMap(KafkaStream::problem)
                .or(() -> streams.failureToStart(table))
                .or(() -> consumers.stream()
                        .filter(consumer -> !consumer.joined())
                        .map(ConsumerStatus::activity)
                        .flatMap(activity -> activity.failures().stream()
                                .filter(failure -> !failure.time().isBefore(activity.lastRevocation())))
                        .max(Comparator.comparing(Failure::time)))
                .map(failure -> retrying("", failure.text(), failure.time()))
                .stream();
    }

    private static PartitionStatus retrying(String topic, String error, Instant since) {
        return new PartitionStatus(new PartitionId(topic, -1), null, -1, State.RETRYING, error, since);
    }
}
