package dev.penstock.internal.exec.job;

import dev.penstock.spi.RowsAndBytes;

/** A plan that a statement is executing, for showing its progress and cancelling it. Any thread may call these. */
public interface RunningPlan {
    /** All that it may read. */
    RowsAndBytes source();

    /** An estimate, from 0 to 1. */
    double progress();

    void interrupt();
}
