package dev.penstock.internal.error;

import static dev.penstock.internal.error.ErrorCode.NOT_IMPLEMENTED;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Work that cannot go on. The code is for programs; the text names the cause and the way out, for people. */
public class PenstockException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;
    private final FailureKind kind;

    public PenstockException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public PenstockException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code.kind(), code, message, cause);
    }

    /** For a failure that is not of its code's usual kind. */
    public PenstockException(FailureKind kind, ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
        this.code = code;
    }

    /** Refuses a ClickHouse feature by name. */
    public static PenstockException unsupported(String feature) {
        return new PenstockException(NOT_IMPLEMENTED, feature + " is not supported");
    }

    public static PenstockException shuttingDown() {
        return new PenstockException(ErrorCode.ABORTED, "The server is shutting down");
    }

    public ErrorCode code() {
        return code;
    }

    public FailureKind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNullElse(super.getMessage(), code.name());
    }
}
