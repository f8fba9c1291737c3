package dev.penstock.internal.infer;

/** Where inferred types allow NULL. */
public enum Nulls {
    /** Then a value that is missing beyond the sample does not pass for a zero. */
    ANYWHERE,
    /** Where the sample has a null or lacks the value. */
    AS_SAMPLED
}
