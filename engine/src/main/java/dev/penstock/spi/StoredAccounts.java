package dev.penstock.spi;

import java.util.Optional;

/** The users of CREATE USER, as they are at the moment of each call. */
public interface StoredAccounts {
    Optional<Account> find(String name);

    boolean isEmpty();
}
