package dev.penstock.internal.command.systemlog;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;

/** What a log keeps of an exception. The exception's causes could hold on to anything. */
record LoggedError(ErrorCode code, FailureKind kind, String message) {
    static LoggedError of(Throwable thrown) {
        if (thrown instanceof PenstockException known) {
            return new LoggedError(known.errorCode(), known.kind(), known.getMessage());
        }
        ErrorCode code =
                thrown instanceof OutOfMemoryError ? ErrorCode.MEMORY_LIMIT_EXCEEDED : ErrorCode.UNKNOWN_EXCEPTION;
        return new LoggedError(code, code.kind(), thrown.getClass().getName());
    }
}
