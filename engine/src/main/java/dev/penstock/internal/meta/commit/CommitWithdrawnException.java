package dev.penstock.internal.meta.commit;

/** Thrown from a commit's changes to call the commit off. Its new files stay the caller's, who may commit them again. */
public final class CommitWithdrawnException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CommitWithdrawnException() {
        super(null, null, false, false);
    }
}
