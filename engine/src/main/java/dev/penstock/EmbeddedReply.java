package dev.penstock;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.command.statement.Reply;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.RowsAndBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Receives a statement's result for the Java API: as {@link Row} objects if the format is {@link #ROWS}, and otherwise
 * as bytes. A FORMAT clause that names another format is refused.
 */
record EmbeddedReply(String format, OutputStream bytes, Consumer<Row> rows) implements Reply {
    static final String ROWS = "Null";

    static EmbeddedReply ofRows(Consumer<Row> rows) {
        return new EmbeddedReply(ROWS, OutputStream.nullOutputStream(), rows);
    }

    @Override
    public Encoder encoder(OutputFormat asked, List<Field> fields, Settings settings, SchemaSources schemas)
            throws IOException {
        if (!asked.name().equals(format)) {
            throw new PenstockException(BAD_ARGUMENTS, "The method chooses the result's form. Leave FORMAT out");
        }
        return !format.equals(ROWS)
                ? Reply.super.encoder(asked, fields, settings, schemas)
                : new Encoder() {
                    @Override
                    public void write(Block block) {
                        IntStream.range(0, block.rowCount())
                                .forEach(index -> rows.accept(new Row(fields, block, index)));
                    }

                    @Override
                    public void addTotals(Block row) {}

                    @Override
                    public void finish(Duration elapsed) {}
                };
    }

    @Override
    public OutputStream beginResult(String formatName, String contentType) {
        return bytes;
    }

    @Override
    public void addResultRows(long count) {}

    @Override
    public void setRead(RowsAndBytes read, RowsAndBytes total) {}

    @Override
    public void addWrittenRows(long count, long sizeBytes) {}
}
