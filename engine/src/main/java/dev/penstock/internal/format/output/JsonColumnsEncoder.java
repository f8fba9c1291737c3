package dev.penstock.internal.format.output;

import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/** JSONCompactColumns: an array for each column. The first cannot end before the result does, so all are held. */
public final class JsonColumnsEncoder implements Encoder {
    private static final int MAXIMUM_MEBIBYTES = 64;

    private final OutputStream output;
    private final List<ValuePrinter> printers;
    private final List<BytesColumn> texts;
    private long rowCount;

    public JsonColumnsEncoder(EncoderContext context) {
        output = context.output();
        Settings settings = context.settings();
        JsonPrinters json = new JsonPrinters(settings, settings.get(FormatSettings.JSON_VALIDATE_UTF8));
        printers = context.mapTypes(type -> json.of(type, JsonPrinters.FLAT));
        texts = context.mapTypes(type -> new BytesColumn());
    }

    @Override
    public void write(Block block) {
        for (int row = 0; row < block.rowCount(); row++, rowCount++) {
            long heldBytes = 0;
            for (int i = 0; i < texts.size(); i++) {
                texts.get(i).writeAscii(rowCount > 0 ? ", " : i > 0 ? ",\n\t[" : "\t[");
                printers.get(i).print(block.column(i), row, texts.get(i));
                heldBytes += texts.get(i).sizeBytes();
            }
            if (heldBytes > MAXIMUM_MEBIBYTES << 20) {
                throw new PenstockException(
                        LIMIT_EXCEEDED,
                        "A result in JSONCompactColumns is limited to %d MiB. Use JSONCompactEachRow, which streams"
                                .formatted(MAXIMUM_MEBIBYTES));
            }
        }
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        output.write("[\n".getBytes(UTF_8));
        for (BytesColumn text : texts) {
            text.writeAscii(rowCount > 0 ? "]" : "");
            text.endValue();
            output.write(text.data(), 0, text.end(0));
        }
        output.write("\n]\n".getBytes(UTF_8));
    }
}
