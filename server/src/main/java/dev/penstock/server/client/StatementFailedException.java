package dev.penstock.server.client;

import dev.penstock.spi.ErrorCode;
import java.io.IOException;

/** The server's answer to a statement was an error. */
public final class StatementFailedException extends IOException {
    private static final long serialVersionUID = 1;

    StatementFailedException(String message) {
        super(message);
    }

    boolean is(ErrorCode code) {
        return String.valueOf(getMessage()).startsWith("Code: " + code.number() + ".");
    }

    /** For a program that calls several servers. */
    public StatementFailedException from(String server) {
        return new StatementFailedException(server + " failed. " + getMessage());
    }

    StatementFailedException atLine(int line) {
        return new StatementFailedException("The statement at line " + line + " failed. " + getMessage());
    }
}
