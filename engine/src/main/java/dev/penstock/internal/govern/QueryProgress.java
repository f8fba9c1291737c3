package dev.penstock.internal.govern;

import java.time.Duration;

/** How far a running statement has come. Any thread may ask. */
public interface QueryProgress {
    Amount read();

    /** The total that the statement is expected to read, including what it has read. */
    Amount toRead();

    Amount written();

    Duration elapsed();
}
