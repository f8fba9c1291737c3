package dev.penstock.internal.topic;

import static dev.penstock.internal.type.IntegerType.UINT32;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.table.KafkaColumn;
import dev.penstock.internal.type.Field;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The virtual columns that a query can read. */
final class Metadata {
    /** Gives the value for the rows of a message, boxed as {@link Column} describes. */
    interface Source {
        @Nullable
        Object value(TopicPart partition, Message message);
    }

    private Metadata() {}

    static Map<Field, Source> of(String tableName) {
        Map<Field, Source> sources = new LinkedHashMap<>();
        sources.put(KafkaColumn.TOPIC.field(), (partition, message) -> Bytes.of(partition.topic()));
        sources.put(KafkaColumn.TABLE.field(), (partition, message) -> Bytes.of(tableName));
        sources.put(KafkaColumn.KEY.field(), (partition, message) -> copy(message.key()));
        sources.put(KafkaColumn.OFFSET.field(), (partition, message) -> message.offset());
        sources.put(KafkaColumn.PARTITION.field(), (partition, message) -> (long) partition.number());
        sources.put(
                KafkaColumn.TIMESTAMP.field(),
                (partition, message) -> ticks(message, 1000, UINT32.maximum().longValue()));
        sources.put(
                KafkaColumn.TIMESTAMP_MILLIS.field(), (partition, message) -> ticks(message, 1, Long.MAX_VALUE / 1000));
        sources.put(
                KafkaColumn.HEADER_NAMES.field(),
                (partition, message) -> message.headers().stream()
                        .map(header -> Bytes.of(header.name()))
                        .toList());
        sources.put(
                KafkaColumn.HEADER_VALUES.field(),
                (partition, message) ->
                        message.headers().stream().map(Message.Header::value).toList());
        return sources;
    }

    static Bytes copy(@Nullable ByteBuffer view) {
        return view == null
                ? Bytes.EMPTY
                : new Bytes(Arrays.copyOfRange(
                        view.array(), view.arrayOffset() + view.position(), view.arrayOffset() + view.limit()));
    }

    /** NULL where the message has no time, or one that the column cannot hold. */
    private static @Nullable Long ticks(Message message, long millisPerTick, long maximum) {
        long millis = message.timestampMillis();
        return millis < 0 || millis / millisPerTick > maximum ? null : millis / millisPerTick;
    }
}
