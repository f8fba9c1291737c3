package dev.penstock.internal.ingest.block;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.ingest.client.CopiedMessage;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For each message of a block: where it came from, which rows are its own, and what is wrong with it. */
public final class MessageIndex {
    /** How a message differs from one that simply gave its rows. */
    public enum Handling {
        /** It gives a row of defaults. */
        TOMBSTONE,
        /** It gives a row of defaults, with its error. */
        ERROR_ROW,
        /** It gives its good rows, and a dead letter for the others. */
        PARTLY_DEAD,
        DEAD
    }

    public record Anomaly(Handling handling, String error) {}

    private final Map<Integer, Anomaly> anomalies = new HashMap<>();
    private final List<@Nullable CopiedMessage> kept = new ArrayList<>();
    private long keptBytes;
    private final boolean keepsKeys;
    private final boolean keepsHeaders;
    private final List<PartitionId> partitions = new ArrayList<>();
    private final LongColumn offsets = new LongColumn();
    private final LongColumn timestamps = new LongColumn();
    private final LongColumn rowEnds = new LongColumn();
    private final BytesColumn keys = new BytesColumn();
    private final Column headerNames =
            Column.of(KafkaVirtualColumn.HEADER_NAMES.field().type());
    private final Column headerValues =
            Column.of(KafkaVirtualColumn.HEADER_VALUES.field().type());

    /** Keys and headers are copied only for a view that reads them. */
    MessageIndex(Set<String> usedColumns) {
        keepsKeys = usedColumns.contains(KafkaVirtualColumn.KEY.field().name());
        keepsHeaders = Stream.of(KafkaVirtualColumn.HEADER_NAMES, KafkaVirtualColumn.HEADER_VALUES)
                .anyMatch(column -> usedColumns.contains(column.field().name()));
    }

    /** Forgets the messages, and keeps the room that they took. */
    void clear() {
        anomalies.clear();
        kept.clear();
        keptBytes = 0;
        partitions.clear();
        Stream.of(offsets, timestamps, rowEnds, keys, headerNames, headerValues).forEach(column -> column.truncate(0));
    }

    /** Keeps the whole of the last message, for one that may become a dead letter, and returns its size. */
    long keep(Message message) {
        CopiedMessage copy = CopiedMessage.of(message);
        kept.addAll(Collections.nCopies(size() - 1 - kept.size(), null));
        kept.add(copy);
        long size = copy.sizeBytes();
        keptBytes += size;
        return size;
    }

    public Optional<CopiedMessage> kept(int message) {
        return Optional.ofNullable(message < kept.size() ? kept.get(message) : null);
    }

    public void markAnomaly(int message, Handling handling, String error) {
        anomalies.put(message, new Anomaly(handling, error));
        keptBytes += 64 + error.length();
    }

    public boolean hasAnomalies() {
        return !anomalies.isEmpty();
    }

    public Optional<Anomaly> anomalyOf(int message) {
        return Optional.ofNullable(anomalies.get(message));
    }

    public boolean is(int message, Handling handling) {
        return hasAnomalies()
                && anomalyOf(message)
                        .filter(anomaly -> anomaly.handling() == handling)
                        .isPresent();
    }

    boolean givesDefaults(int message) {
        return is(message, Handling.TOMBSTONE) || is(message, Handling.ERROR_ROW);
    }

    public int rowCount(int message) {
        return givesDefaults(message) ? 1 : is(message, Handling.DEAD) ? 0 : rowEnd(message) - firstRow(message);
    }

    /** Returns the bytes of key and headers that it has copied. */
    long add(PartitionId partition, Message message, int rowEnd) {
        long copiedBytes = 0;
        partitions.add(partition);
        offsets.add(message.offset());
        timestamps.add(message.timestampMillis());
        rowEnds.add(rowEnd);
        if (keepsKeys) {
            ByteBuffer key = message.key();
            if (key != null) {
                keys.write(key.array(), key.arrayOffset() + key.position(), key.arrayOffset() + key.limit());
                copiedBytes += key.remaining();
            }
            keys.endValue();
        }
        if (keepsHeaders) {
            List<Message.Header> headers = message.headers();
            headerNames.append(
                    headers.stream().map(header -> Bytes.of(header.name())).toList());
            headerValues.append(headers.stream().map(Message.Header::value).toList());
            copiedBytes += CopiedMessage.sizeBytes(headers);
        }
        return copiedBytes;
    }

    public int size() {
        return partitions.size();
    }

    long sizeBytes() {
        return 4 * offsets.sizeBytes()
                + keptBytes
                + keys.sizeBytes()
                + (keepsHeaders ? headerNames.sizeBytes() + headerValues.sizeBytes() : 0);
    }

    public PartitionId partition(int message) {
        return partitions.get(message);
    }

    public long offset(int message) {
        return offsets.getLong(message);
    }

    public long timestampMillis(int message) {
        return timestamps.getLong(message);
    }

    int firstRow(int message) {
        return message == 0 ? 0 : rowEnd(message - 1);
    }

    private int rowEnd(int message) {
        return (int) rowEnds.getLong(message);
    }

    /** A virtual column, with a row for each of the given messages. */
    Column column(KafkaVirtualColumn column, int[] messages, String tableName) {
        return switch (column) {
            case TOPIC ->
                build(column, messages, message -> Bytes.of(partition(message).topic()));
            case TABLE -> build(column, messages, message -> Bytes.of(tableName));
            case KEY -> keys.take(messages);
            case OFFSET -> offsets.take(messages);
            case PARTITION ->
                new LongColumn(Arrays.stream(messages)
                        .mapToLong(message -> partition(message).number())
                        .toArray());
            case TIMESTAMP, TIMESTAMP_MILLIS ->
                build(column, messages, message -> column.ticks(timestampMillis(message)));
            case HEADER_NAMES -> headerNames.take(messages);
            case HEADER_VALUES -> headerValues.take(messages);
            case RAW_MESSAGE ->
                build(
                        column,
                        messages,
                        message -> is(message, Handling.ERROR_ROW)
                                ? kept(message).orElseThrow().raw()
                                : Bytes.EMPTY);
            case ERROR ->
                build(
                        column,
                        messages,
                        message -> is(message, Handling.ERROR_ROW)
                                ? Bytes.of(anomalyOf(message).orElseThrow().error())
                                : Bytes.EMPTY);
            case TOMBSTONE -> build(column, messages, message -> is(message, Handling.TOMBSTONE) ? 1L : 0L);
        };
    }

    private static Column build(KafkaVirtualColumn column, int[] messages, IntFunction<@Nullable Object> value) {
        Column values = Column.of(column.field().type());
        for (int message : messages) {
            values.append(value.apply(message));
        }
        return values;
    }
}
