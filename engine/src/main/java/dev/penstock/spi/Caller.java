package dev.penstock.spi;

import java.util.UUID;

/** Who sent a statement, and under which id. */
public record Caller(User user, String queryId, ClientConnection client) {
    public static Caller local() {
        return local(ClientConnection.LOCAL);
    }

    public static Caller local(ClientConnection client) {
        return new Caller(User.DEFAULT, UUID.randomUUID().toString(), client);
    }
}
