package dev.penstock.internal.govern;

/** A plan that a statement is executing, for showing its progress and cancelling it. Any thread may call these. */
public interface Step {
    /** All that it may read. */
    Amount source();

    /** An estimate, from 0 to 1. */
    double shareDone();

    void interrupt();
}
