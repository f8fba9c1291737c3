package dev.penstock.internal.consume;

import static dev.penstock.internal.type.IntegerType.UINT32;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.BytesColumn;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.table.KafkaColumn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For each message of a block that gave rows: where it came from, and which rows are its own. */
final class MessageIndex {
    private final boolean keepsKeys;
    private final boolean keepsHeaders;
    private final List<Claim> claims = new ArrayList<>();
    private final LongColumn offsets = new LongColumn();
    private final LongColumn timestamps = new LongColumn();
    private final LongColumn rowEnds = new LongColumn();
    private final BytesColumn keys = new BytesColumn();
    private final Column headerNames =
            Column.of(KafkaColumn.HEADER_NAMES.field().type());
    private final Column headerValues =
            Column.of(KafkaColumn.HEADER_VALUES.field().type());

    /** Keys and headers are copied only for a view that reads them. */
    MessageIndex(Set<String> usedColumns) {
        keepsKeys = usedColumns.contains(KafkaColumn.KEY.field().name());
        keepsHeaders = Stream.of(KafkaColumn.HEADER_NAMES, KafkaColumn.HEADER_VALUES)
                .anyMatch(column -> usedColumns.contains(column.field().name()));
    }

    void add(Claim claim, Message message, int rowEnd) {
        claims.add(claim);
        offsets.add(message.offset());
        timestamps.add(message.timestampMillis());
        rowEnds.add(rowEnd);
        if (keepsKeys) {
            ByteBuffer key = message.key();
            if (key != null) {
                keys.write(key.array(), key.arrayOffset() + key.position(), key.arrayOffset() + key.limit());
            }
            keys.endValue();
        }
        if (keepsHeaders) {
            List<Message.Header> headers = message.headers();
            headerNames.append(
                    headers.stream().map(header -> Bytes.of(header.name())).toList());
            headerValues.append(headers.stream().map(Message.Header::value).toList());
        }
    }

    int size() {
        return claims.size();
    }

    long sizeBytes() {
        return 4 * offsets.sizeBytes()
                + keys.sizeBytes()
                + (keepsHeaders ? headerNames.sizeBytes() + headerValues.sizeBytes() : 0);
    }

    Claim claim(int message) {
        return claims.get(message);
    }

    long offset(int message) {
        return offsets.getLong(message);
    }

    long timestampMillis(int message) {
        return timestamps.getLong(message);
    }

    int firstRow(int message) {
        return message == 0 ? 0 : rowEnd(message - 1);
    }

    int rowEnd(int message) {
        return (int) rowEnds.getLong(message);
    }

    /** A virtual column, with a row for each of the given messages. */
    Column column(KafkaColumn column, int[] messages, String tableName) {
        return switch (column) {
            case TOPIC ->
                build(
                        column,
                        messages,
                        message -> Bytes.of(claim(message).partition().topic()));
            case TABLE -> build(column, messages, message -> Bytes.of(tableName));
            case KEY -> keys.take(messages);
            case OFFSET -> offsets.take(messages);
            case PARTITION ->
                new LongColumn(Arrays.stream(messages)
                        .mapToLong(message -> claim(message).partition().number())
                        .toArray());
            case TIMESTAMP ->
                build(
                        column,
                        messages,
                        message -> ticks(message, 1000, UINT32.maximum().longValue()));
            case TIMESTAMP_MILLIS -> build(column, messages, message -> ticks(message, 1, Long.MAX_VALUE / 1000));
            case HEADER_NAMES -> headerNames.take(messages);
            case HEADER_VALUES -> headerValues.take(messages);
        };
    }

    /** NULL where the message has no time, or one that the column cannot hold. */
    private @Nullable Long ticks(int message, long millisPerTick, long maximum) {
        long millis = timestampMillis(message);
        return millis < 0 || millis / millisPerTick > maximum ? null : millis / millisPerTick;
    }

    private static Column build(KafkaColumn column, int[] messages, IntFunction<@Nullable Object> value) {
        Column values = Column.of(column.field().type());
        for (int message : messages) {
            values.append(value.apply(message));
        }
        return values;
    }
}
