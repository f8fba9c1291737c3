package dev.penstock.internal.consume;

import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;

/** Failures that a message may have caused, or anything else. They blame none, but an operator may set one aside for them. */
final class Suspicion {
    private Suspicion() {}

    static boolean arisesFrom(Throwable failure) {
        return !(failure instanceof PenstockException known)
                || known.code() == ErrorCode.MEMORY_LIMIT_EXCEEDED
                || known.code() == ErrorCode.TOO_MANY_PARTS
                || known.code() == ErrorCode.LOGICAL_ERROR;
    }
}
