package dev.penstock.internal.base.error;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;

/** A failure of the kind {@link FailureKind#DATA}. It has a class of its own so that it can be caught alone. */
public final class DataException extends PenstockException {
    private static final long serialVersionUID = 1;

    public DataException(ErrorCode code, String message) {
        super(FailureKind.DATA, code, message, null);
    }

    /** The same error, with the place where it arose in front. */
    public DataException within(String place) {
        return new DataException(errorCode(), place + ": " + getMessage());
    }
}
