package dev.penstock.internal.testing;

import dev.penstock.internal.command.statement.Reply;
import dev.penstock.spi.RowsAndBytes;
import java.io.OutputStream;

/** Keeps a statement's result, and none of its counts. */
public record BodyReply(OutputStream output) implements Reply {
    @Override
    public OutputStream beginResult(String formatName, String contentType) {
        return output;
    }

    @Override
    public void addResultRows(long rows) {}

    @Override
    public void setRead(RowsAndBytes read, RowsAndBytes total) {}

    @Override
    public void addWrittenRows(long rows, long bytes) {}
}
