package dev.penstock.internal.ingest.topic;

import static dev.penstock.internal.format.confluent.ConfluentFraming.SCHEMA_HEADER;
import static dev.penstock.spi.ErrorCode.CANNOT_READ_ALL_DATA;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.KafkaSettings;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.table.query.QueryContext;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Kafka table's format and its settings, with which messages are decoded into rows. */
public record MessageFormat(
        String format,
        Settings settings,
        int skippedBytes,
        List<Field> fields,
        ExpressionReader expressions,
        SchemaSources schemas) {
    public static MessageFormat of(KafkaTable table, List<Field> fields, QueryContext context) {
        int skippedBytes = table.settings().get(KafkaSettings.SKIPPED_BYTES).intValue();
        ExpressionReader expressions = new ValuesExpressions(context);
        return new MessageFormat(
                table.format(), table.settings(), skippedBytes, fields, expressions, context.schemas());
    }

    public Decoder decoder() {
        return Formats.input(format).decoder(InputField.of(fields), settings, expressions, schemas);
    }

    /**
     * Whether a message can hold rows. A tombstone cannot, and neither can an empty one, unless it is a bare record
     * or a header names its schema: a record of defaults may take no bytes.
     */
    public static boolean hasContent(Message message, Decoder decoder) {
        ByteBuffer value = message.value();
        return value != null
                && (value.hasRemaining()
                        || decoder.readsEmptyMessage()
                        || (decoder.usesRegistry() && message.lastHeader(SCHEMA_HEADER) != null));
    }

    /** Decodes a message, skipping up to the given number of bad rows, and returns the errors of those. */
    public List<DataException> decode(String topic, Message message, Decoder decoder, long skippedRows) {
        ByteBuffer value = message.value();
        if (value == null || !hasContent(message, decoder)) {
            return List.of();
        }
        if (skippedBytes > 0 && !value.hasRemaining() && decoder.readsEmptyMessage()) {
            // Where records have a frame, even one of defaults has bytes.
            return List.of();
        }
        if (decoder.usesRegistry()) {
            decoder.setOrigin(topic, message.lastHeader(SCHEMA_HEADER));
        }
        return decoder.decodeMessageSkipping(
                value.array(), start(value), value.arrayOffset() + value.limit(), skippedRows);
    }

    /** For a column that {@link KafkaVirtualColumn#ofEveryMessage every message} has. */
    static @Nullable Object virtualValue(
            KafkaVirtualColumn column, Message message, PartitionId partition, String table) {
        return switch (column) {
            case TOPIC -> Bytes.of(partition.topic());
            case TABLE -> Bytes.of(table);
            case KEY -> Bytes.copyOf(message.key());
            case OFFSET -> message.offset();
            case PARTITION -> (long) partition.number();
            case TIMESTAMP, TIMESTAMP_MILLIS -> column.ticks(message.timestampMillis());
            case HEADER_NAMES -> message.headerNames();
            case HEADER_VALUES -> message.headerValues();
            case RAW_MESSAGE, ERROR, TOMBSTONE -> throw new IllegalArgumentException("Not every message has " + column);
        };
    }

    private int start(ByteBuffer value) {
        if (value.remaining() < skippedBytes) {
            throw new DataException(
                    CANNOT_READ_ALL_DATA,
                    "The message is shorter than kafka_schema_registry_skip_bytes = " + skippedBytes);
        }
        return value.arrayOffset() + value.position() + skippedBytes;
    }
}
