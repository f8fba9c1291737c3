package dev.penstock.internal.topic;

import static dev.penstock.internal.error.ErrorCode.CANNOT_READ_ALL_DATA;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.type.Field;
import java.nio.ByteBuffer;
import java.util.List;

/** How messages become rows. */
record Decoding(
        String format,
        Settings settings,
        int skippedBytes,
        List<Field> fields,
        ExpressionReader expressions,
        SchemaSources schemas) {
    Decoder decoder() {
        return Formats.input(format)
                .decoder(
                        fields.stream()
                                .map(field -> new InputField(field.name(), field.type(), false))
                                .toList(),
                        settings,
                        expressions,
                        schemas);
    }

    /** A tombstone or an empty message has no rows. */
    void decode(Message message, Decoder decoder) {
        ByteBuffer value = message.value();
        if (value == null || !value.hasRemaining()) {
            return;
        }
        if (value.remaining() < skippedBytes) {
            throw new DataException(
                    CANNOT_READ_ALL_DATA,
                    "The message is shorter than kafka_schema_registry_skip_bytes = " + skippedBytes);
        }
        decoder.decodeMessage(
                value.array(),
                value.arrayOffset() + value.position() + skippedBytes,
                value.arrayOffset() + value.limit());
    }
}
