package dev.penstock.server.client;

import java.io.IOException;

/** The server's answer to a statement was an error. */
public final class StatementFailedException extends IOException {
    private static final long serialVersionUID = 1;

    StatementFailedException(String message) {
        super(message);
    }

    StatementFailedException atLine(int line) {
        return new StatementFailedException("The statement at line " + line + " failed. " + getMessage());
    }
}
