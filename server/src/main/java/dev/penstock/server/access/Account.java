package dev.penstock.server.access;

import dev.penstock.spi.User;

/** A user that the config file declares, with the hash of that user's password. */
public record Account(User user, PasswordHash password) {
    static final Account DEFAULT = new Account(User.DEFAULT, PasswordHash.NONE);

    boolean lacksPassword() {
        return password.matches("");
    }
}
