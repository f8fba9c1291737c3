package dev.penstock.internal.statement;

import java.io.IOException;
import java.io.OutputStream;

/** Receives what a statement produces. */
public interface Reply {
    /** Called once, before the first byte of a result. A statement that has no result never calls it. */
    OutputStream beginResult(String formatName, String contentType) throws IOException;

    /** Counts rows that are about to be written to the result. */
    void addResultRows(long rows);

    /** Counts rows that an INSERT has committed. */
    void addWrittenRows(long rows, long bytes);
}
