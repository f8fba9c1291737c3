package dev.penstock.internal.topic;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.table.KafkaColumn;
import dev.penstock.internal.type.Field;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of a message's virtual columns, such as {@code _topic} and {@code _offset}. */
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
        sources.put(KafkaColumn.KEY.field(), (partition, message) -> Bytes.copyOf(message.key()));
        sources.put(KafkaColumn.OFFSET.field(), (partition, message) -> message.offset());
        sources.put(KafkaColumn.PARTITION.field(), (partition, message) -> (long) partition.number());
        sources.put(
                KafkaColumn.TIMESTAMP.field(),
                (partition, message) -> KafkaColumn.TIMESTAMP.ticks(message.timestampMillis()));
        sources.put(
                KafkaColumn.TIMESTAMP_MILLIS.field(),
                (partition, message) -> KafkaColumn.TIMESTAMP_MILLIS.ticks(message.timestampMillis()));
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
}
