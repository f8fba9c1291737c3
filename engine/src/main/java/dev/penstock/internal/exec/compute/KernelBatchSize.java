package dev.penstock.internal.exec.compute;

/**
 * How many rows to give kernels at once. A value can take megabytes, and a result far more than its arguments, so
 * batches start small, and grow while their columns stay small. Several threads may share one.
 */
public final class KernelBatchSize {
    private static final int FIRST_ROWS = 4;
    private static final int GROWTH = 8;
    private static final int MAXIMUM_ROWS = 2048;
    private static final long TARGET_BYTES = 2 << 20;

    private volatile int rows = FIRST_ROWS;

    public int rows() {
        return rows;
    }

    /** Takes note of the memory that a batch's arguments and results took. */
    public void observe(int rowCount, long sizeBytes) {
        long fitting = TARGET_BYTES * rowCount / Math.max(1, sizeBytes);
        int current = rows;
        int next = (int) Math.max(1, Math.min(fitting, Math.min(MAXIMUM_ROWS, Math.max(current, GROWTH * rowCount))));
        if (next != current) {
            rows = next;
        }
    }
}
