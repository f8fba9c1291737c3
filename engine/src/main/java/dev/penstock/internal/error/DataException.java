package dev.penstock.internal.error;

/**
 * An error that the rows themselves cause, so that trying again cannot help. Only this kind blames a message; any
 * other is an outage, and is retried.
 */
public final class DataException extends PenstockException {
    private static final long serialVersionUID = 1;

    public DataException(ErrorCode code, String message) {
        super(code, message);
    }

    /** The same error, with the place where it arose in front. */
    public DataException within(String place) {
        return new DataException(code(), place + ": " + getMessage());
    }
}
