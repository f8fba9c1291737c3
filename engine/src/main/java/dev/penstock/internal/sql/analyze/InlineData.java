package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.sql.context.AnalysisContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Decodes the data that a query gives to the table function {@code format}. */
final class InlineData {
    private static final long MAXIMUM_BYTES = 64L << 20;

    private InlineData() {}

    static Block decode(String format, List<Field> fields, Bytes data, AnalysisContext context) {
        if (Formats.isColumnar(format)) {
            throw PenstockException.unsupported("The format " + format + " in the table function format");
        }
        try (Decoder decoder = Formats.input(format)
                .decoder(
                        InputField.of(fields), context.settings(), new ValuesExpressions(context), context.schemas())) {
            // Any user may call the function, and must not make the server call an address of the user's choice.
            if (decoder.usesRegistry()) {
                throw PenstockException.unsupported("A format with a schema registry in the table function format");
            }
            InputStream input = new ByteArrayInputStream(data.array());
            while (decoder.decodeStream(input, Integer.MAX_VALUE, MAXIMUM_BYTES)) {
                if (decoder.sizeBytes() >= MAXIMUM_BYTES) {
                    throw new PenstockException(
                            MEMORY_LIMIT_EXCEEDED,
                            "The rows of the table function format may take %d MiB. INSERT them into a table"
                                    .formatted(MAXIMUM_BYTES >> 20));
                }
            }
            return decoder.takeBlock();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
