package dev.penstock.server.request;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Errors that read the same over every protocol. */
public final class RequestErrors {
    private static final Logger LOG = LoggerFactory.getLogger(RequestErrors.class);
    private static final int LONGEST_IDENTIFIER = 256;

    private RequestErrors() {}

    /** Logs a failure that is not the statement's fault, and returns what its client is told. */
    public static PenstockException unexpected(@Nullable String queryId, Throwable failure) {
        LOG.error("Statement {} failed unexpectedly", queryId, failure);
        return new PenstockException(
                ErrorCode.UNKNOWN_EXCEPTION, failure + ". The server's log has the details", failure);
    }

    /** Checks a name that the server keeps in memory or repeats in a header, and returns it. */
    public static String checkIdentifier(String name, String value) {
        if (value.length() > LONGEST_IDENTIFIER || value.chars().anyMatch(Character::isISOControl)) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Parameter %s can hold up to %d characters, and no control characters"
                            .formatted(name, LONGEST_IDENTIFIER));
        }
        return value;
    }
}
