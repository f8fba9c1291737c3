package dev.penstock;

import dev.penstock.internal.error.ErrorCode;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A statement, or the opening of a directory, has failed. The message names the cause and the way out. */
public final class PenstockException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;

    PenstockException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** ClickHouse's number for the error, such as 60. */
    public int code() {
        return code.number();
    }

    /** ClickHouse's name for the error, such as {@code UNKNOWN_TABLE}. */
    public String codeName() {
        return code.name();
    }

    /** Runs work that may fail with the engine's own exception. */
    static <T> T translating(Supplier<T> work) {
        try {
            return work.get();
        } catch (dev.penstock.internal.error.PenstockException e) {
            throw new PenstockException(e.code(), e.getMessage(), e);
        }
    }
}
