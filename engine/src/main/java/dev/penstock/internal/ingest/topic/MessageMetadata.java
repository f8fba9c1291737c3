package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of a message's virtual columns, such as {@code _topic} and {@code _offset}. */
final class MessageMetadata {
    /** Gives the value for the rows of a message, boxed as {@link Column} describes. */
    interface Source {
        @Nullable
        Object value(PartitionId partition, Message message);
    }

    private MessageMetadata() {}

    static Map<Field, Source> of(String tableName) {
        Map<Field, Source> sources = new LinkedHashMap<>();
        sources.put(KafkaVirtualColumn.TOPIC.field(), (partition, message) -> Bytes.of(partition.topic()));
        sources.put(KafkaVirtualColumn.TABLE.field(), (partition, message) -> Bytes.of(tableName));
        sources.put(KafkaVirtualColumn.KEY.field(), (partition, message) -> Bytes.copyOf(message.key()));
        sources.put(KafkaVirtualColumn.OFFSET.field(), (partition, message) -> message.offset());
        sources.put(KafkaVirtualColumn.PARTITION.field(), (partition, message) -> (long) partition.number());
        sources.put(
                KafkaVirtualColumn.TIMESTAMP.field(),
                (partition, message) -> KafkaVirtualColumn.TIMESTAMP.ticks(message.timestampMillis()));
        sources.put(
                KafkaVirtualColumn.TIMESTAMP_MILLIS.field(),
                (partition, message) -> KafkaVirtualColumn.TIMESTAMP_MILLIS.ticks(message.timestampMillis()));
        sources.put(
                KafkaVirtualColumn.HEADER_NAMES.field(),
                (partition, message) -> message.headers().stream()
                        .map(header -> Bytes.of(header.name()))
                        .toList());
        sources.put(
                KafkaVirtualColumn.HEADER_VALUES.field(),
                (partition, message) ->
                        message.headers().stream().map(Message.Header::value).toList());
        return sources;
    }
}
