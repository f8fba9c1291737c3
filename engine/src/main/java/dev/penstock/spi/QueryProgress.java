package dev.penstock.spi;

import java.time.Duration;

/** How far a running statement has come. Any thread may ask. */
public interface QueryProgress {
    RowsAndBytes read();

    /** The total that the statement is expected to read, including what it has read. */
    RowsAndBytes toRead();

    RowsAndBytes written();

    Duration elapsed();
}
