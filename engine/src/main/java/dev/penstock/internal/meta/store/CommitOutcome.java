package dev.penstock.internal.meta.store;

/** What became of a commit. */
public sealed interface CommitOutcome {
    record Applied() implements CommitOutcome {}

    /** Nothing changed, because the entry had another version. */
    record Rejected(String path) implements CommitOutcome {}

    /** The commit may have been applied, and may yet be. */
    record InDoubt(Exception cause) implements CommitOutcome {}
}
