package dev.penstock.server.testing;

import dev.penstock.spi.Account;
import dev.penstock.spi.StoredAccounts;
import java.util.List;
import java.util.Optional;

/** Stored users without an engine. */
public record FixedAccounts(List<Account> accounts) implements StoredAccounts {
    public static final FixedAccounts NONE = new FixedAccounts(List.of());

    @Override
    public Optional<Account> find(String name) {
        return accounts.stream()
                .filter(account -> account.user().name().equals(name))
                .findFirst();
    }

    @Override
    public boolean isEmpty() {
        return accounts.isEmpty();
    }
}
