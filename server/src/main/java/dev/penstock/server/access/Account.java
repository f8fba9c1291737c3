package dev.penstock.server.access;

import dev.penstock.internal.govern.User;

/** A user of the config. */
public record Account(User user, PasswordHash password) {
    static final Account DEFAULT = new Account(User.DEFAULT, PasswordHash.NONE);

    boolean lacksPassword() {
        return password.matches("");
    }
}
