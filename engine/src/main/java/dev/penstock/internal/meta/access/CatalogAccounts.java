package dev.penstock.internal.meta.access;

import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.spi.Account;
import dev.penstock.spi.StoredAccounts;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** The users that CREATE USER has made, as they are at each call. */
public record CatalogAccounts(Supplier<AccessCatalog> latest, InstantSource clock) implements StoredAccounts {
    @Override
    public Optional<Account> find(String name) {
        return latest.get().account(name, clock.instant());
    }

    @Override
    public boolean isEmpty() {
        return latest.get().stored(EntityKind.USER).findAny().isEmpty();
    }
}
