package dev.penstock.internal.command.statement;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.RowsAndBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Receives what a statement produces. */
public interface Reply {
    /** Called once, before the first byte of a result. A statement that has no result never calls it. */
    OutputStream beginResult(String formatName, String contentType) throws IOException;

    /** What the result's blocks go to. A caller in the same process may take them as they are. */
    default Encoder encoder(OutputFormat format, List<Field> fields, Settings settings, SchemaSources schemas)
            throws IOException {
        return format.encoder(fields, settings, beginResult(format.name(), format.contentType()), schemas);
    }

    /** Counts rows that are about to be written to the result. */
    void addResultRows(long rows);

    /** Says how much the statement has read so far, of how much. */
    void setRead(RowsAndBytes read, RowsAndBytes total);

    /** Counts rows that an INSERT has committed. */
    void addWrittenRows(long rows, long bytes);
}
