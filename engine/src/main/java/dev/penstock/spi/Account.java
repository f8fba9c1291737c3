package dev.penstock.spi;

import java.net.InetAddress;
import java.util.function.Predicate;

/**
 * A user, with what it takes to sign in as that user.
 *
 * @param admits whether the user may sign in from an address now
 */
public record Account(User user, PasswordHash password, Predicate<InetAddress> admits) {
    public static final Account DEFAULT = new Account(User.DEFAULT, PasswordHash.NONE);

    /** A user of the config. */
    public Account(User user, PasswordHash password) {
        this(user, password, address -> true);
    }

    public boolean lacksPassword() {
        return password.matches("");
    }
}
