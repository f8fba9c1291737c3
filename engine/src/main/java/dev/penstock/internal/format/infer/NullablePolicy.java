package dev.penstock.internal.format.infer;

/** Which inferred columns are made Nullable. */
public enum NullablePolicy {
    /** All of them, so that a value missing from a later message is not mistaken for a zero. */
    ANYWHERE,
    /** Where the sample has a null or lacks the value. */
    AS_SAMPLED
}
