package dev.penstock.internal.govern;

import java.util.UUID;

/** Who sent a statement, and under which id. */
public record Caller(User user, String queryId, Client client) {
    public static Caller local() {
        return new Caller(User.DEFAULT, UUID.randomUUID().toString(), Client.LOCAL);
    }
}
