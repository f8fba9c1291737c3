package dev.penstock;

import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A statement, or other work of the engine, has failed. The message names the cause and the way out.
 *
 * <p>Programs that embed Penstock tell errors apart by ClickHouse's number or name. The constructors and the other
 * methods serve the engine and the server, and may change in any release.
 */
public class PenstockException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode errorCode;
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
        this.errorCode = code;
    }

    /** Refuses a ClickHouse feature by name. */
    public static PenstockException unsupported(String feature) {
        return new PenstockException(NOT_IMPLEMENTED, feature + " is not supported");
    }

    public static PenstockException shuttingDown() {
        return new PenstockException(ErrorCode.ABORTED, "The server is shutting down");
    }

    /** ClickHouse's number for the error, such as 60. */
    public int code() {
        return errorCode.number();
    }

    /** ClickHouse's name for the error, such as {@code UNKNOWN_TABLE}. */
    public String codeName() {
        return errorCode.name();
    }

    public ErrorCode errorCode() {
        return errorCode;
    }

    public FailureKind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNullElse(super.getMessage(), errorCode.name());
    }
}
