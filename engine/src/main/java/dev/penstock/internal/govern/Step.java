package dev.penstock.internal.govern;

/** A plan that a job has begun. Any thread may call these. */
public interface Step {
    /** All that it may read. */
    Amount source();

    /** An estimate, from 0 to 1. */
    double shareDone();

    void interrupt();
}
