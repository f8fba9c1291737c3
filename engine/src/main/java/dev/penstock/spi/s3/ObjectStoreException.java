package dev.penstock.spi.s3;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;

/** A request to an object store has failed. The message holds no secret. */
public final class ObjectStoreException extends PenstockException {
    private static final long serialVersionUID = 1;

    public enum Reason {
        NO_SUCH_KEY,
        /** The service has answered, and will give the same answer again: wrong keys, too few rights, no such bucket. */
        REFUSED,
        /** The service does not answer, fails or throttles. */
        UNAVAILABLE
    }

    private final Reason reason;

    public ObjectStoreException(Reason reason, String message) {
        super(ErrorCode.S3_ERROR, message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
