package dev.penstock.internal.store;

/** What became of a commit. */
public sealed interface Outcome {
    record Applied() implements Outcome {}

    /** Nothing changed, because the entry had another version. */
    record Rejected(String path) implements Outcome {}

    /** The commit may have been applied, and may yet be. */
    record InDoubt(Exception cause) implements Outcome {}
}
