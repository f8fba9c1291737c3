package dev.penstock.internal.topic;

import static dev.penstock.internal.error.ErrorCode.CANNOT_READ_ALL_DATA;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.type.Field;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How messages become rows. */
public record Decoding(
        String format,
        Settings settings,
        int skippedBytes,
        List<Field> fields,
        ExpressionReader expressions,
        SchemaSources schemas) {
    public static Decoding of(
            KafkaTable table, List<Field> fields, ExpressionReader expressions, SchemaSources schemas) {
        return new Decoding(table.format(), table.settings(), table.skippedBytes(), fields, expressions, schemas);
    }

    public Decoder decoder() {
        return Formats.input(format).decoder(InputField.of(fields), settings, expressions, schemas);
    }

    /** A tombstone or an empty message has no rows. */
    public void decode(@Nullable ByteBuffer value, Decoder decoder) {
        if (value != null && value.hasRemaining()) {
            decoder.decodeMessage(value.array(), start(value), value.arrayOffset() + value.limit());
        }
    }

    /** Passes over so many bad rows, and returns their errors. */
    public List<DataException> decodeSkipping(ByteBuffer value, Decoder decoder, long rows) {
        return decoder.decodeMessageSkipping(value.array(), start(value), value.arrayOffset() + value.limit(), rows);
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
