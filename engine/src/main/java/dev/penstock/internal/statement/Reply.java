package dev.penstock.internal.statement;

import dev.penstock.internal.govern.Amount;
import java.io.IOException;
import java.io.OutputStream;

/** Receives what a statement produces. */
public interface Reply {
    /** Called once, before the first byte of a result. A statement that has no result never calls it. */
    OutputStream beginResult(String formatName, String contentType) throws IOException;

    /** Counts rows that are about to be written to the result. */
    void addResultRows(long rows);

    /** Says how much the statement has read so far, of how much. */
    void setRead(Amount read, Amount total);

    /** Counts rows that an INSERT has committed. */
    void addWrittenRows(long rows, long bytes);
}
