package dev.penstock.internal.ingest.deadletter;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.block.MessageIndex;
import dev.penstock.internal.ingest.block.MessageIndex.Handling;
import dev.penstock.internal.ingest.block.SealedBlock;
import dev.penstock.internal.ingest.client.CopiedMessage;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.TimeZones;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts messages to rows of {@code system.dead_letter_queue}, and back for a replay. */
public final class DeadLetters {
    private static final long KAFKA = 1;
    private static final long LATEST_MILLIS =
            Instant.parse("2299-12-31T23:59:59Z").toEpochMilli();

    private final Table queue;
    private final List<String> names;

    public DeadLetters(Snapshot snapshot) {
        this.queue = BuiltInTable.DEAD_LETTERS.in(snapshot);
        this.names = queue.storedFields().stream().map(Field::name).toList();
    }

    Table table() {
        return queue;
    }

    /** Adds a row for each of the messages that is dead, wholly or in part, and returns how many. */
    public int add(SealedBlock block, int[] messages, Instant now, WriteBatch batch) {
        MessageIndex index = block.index();

        List<List<@Nullable Object>> rows = Arrays.stream(messages)
                .filter(message -> index.is(message, Handling.DEAD) || index.is(message, Handling.PARTLY_DEAD))
                .mapToObj(message -> row(block.pipeline().views().table(), index, message, now))
                .toList();
        batch.insertAside(queue, Block.ofRows(queue.storedFields(), rows));
        return rows.size();
    }

    private List<@Nullable Object> row(Table source, MessageIndex index, int message, Instant now) {
        CopiedMessage kept = index.kept(message).orElseThrow();
        List<@Nullable Object> row = new ArrayList<>();
        queue.storedFields().forEach(field -> row.add(DefaultValues.of(field.type())));
        BiConsumer<String, @Nullable Object> set = (name, value) -> row.set(names.indexOf(name), value);
        set.accept("table_engine", KAFKA);
        set.accept("event_date", LocalDate.ofInstant(now, TimeZones.server()).toEpochDay());
        set.accept("event_time", now.getEpochSecond());
        set.accept("event_time_microseconds", ChronoUnit.MICROS.between(Instant.EPOCH, now));
        set.accept("database", Bytes.of(source.name().requireDatabase()));
        set.accept("table", Bytes.of(source.name().table()));
        set.accept("table_uuid", Bits128Column.boxed(source.id()));
        set.accept("error", Bytes.of(index.anomalyOf(message).orElseThrow().error()));
        set.accept("raw_message", kept.raw());
        set.accept("kafka_topic_name", Bytes.of(index.partition(message).topic()));
        set.accept("kafka_partition", (long) index.partition(message).number());
        set.accept("kafka_offset", kept.offset());
        set.accept("kafka_key", kept.keyBytes());
        set.accept("kafka_timestamp", storedTimestamp(kept));
        set.accept("kafka_headers.name", kept.headerNames());
        set.accept("kafka_headers.value", kept.headerValues());
        set.accept("kafka_tombstone", kept.valueBytes() == null ? 1L : 0L);
        set.accept("rows_kept", (long) index.rowCount(message));
        return row;
    }

    static @Nullable Long storedTimestamp(Message message) {
        return message.timestampMillis() < 0 || message.timestampMillis() > LATEST_MILLIS
                ? null
                : message.timestampMillis();
    }

    /** The block has the queue's stored columns. */
    PartitionId partition(Block letters, int row) {
        return new PartitionId(
                value(letters, row, "kafka_topic_name").toString(),
                ((Long) value(letters, row, "kafka_partition")).intValue());
    }

    Message message(Block letters, int row) {
        List<?> headerNames = (List<?>) value(letters, row, "kafka_headers.name");
        List<?> headerValues = (List<?>) value(letters, row, "kafka_headers.value");
        return new CopiedMessage(
                (Long) value(letters, row, "kafka_offset"),
                letters.column(names.indexOf("kafka_timestamp")).get(row) instanceof Long millis ? millis : -1,
                (Bytes) value(letters, row, "kafka_key"),
                value(letters, row, "kafka_tombstone").equals(1L) ? null : (Bytes) value(letters, row, "raw_message"),
                IntStream.range(0, headerNames.size())
                        .mapToObj(i ->
                                new Message.Header(String.valueOf(headerNames.get(i)), (Bytes) headerValues.get(i)))
                        .toList());
    }

    /** Some of the letters, by their rows, with other errors. */
    Block withErrors(Block letters, SortedMap<Integer, String> errors) {
        List<Column> columns = new ArrayList<>(
                letters.take(errors.keySet().stream().mapToInt(row -> row).toArray())
                        .columns());
        Column texts = new BytesColumn();
        errors.values().forEach(error -> texts.append(Bytes.of(error)));
        columns.set(names.indexOf("error"), texts);
        return new Block(columns, errors.size());
    }

    private Object value(Block letters, int row, String column) {
        return requireNonNull(letters.column(names.indexOf(column)).get(row));
    }
}
