package dev.penstock.internal.govern;

import java.util.UUID;

/** Who sent a statement, and under which id. */
public record Caller(User user, String queryId, Client client) {
    public static Caller local() {
        return local(Client.LOCAL);
    }

    public static Caller local(Client client) {
        return new Caller(User.DEFAULT, UUID.randomUUID().toString(), client);
    }
}
