package dev.penstock.internal.command.statement;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.syntax.Statement;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What SET and USE leave behind for later statements. Of two at once, the one that ends last wins. */
public final class Session {
    private volatile Settings settings = QuerySettings.defaults();
    private volatile String database = Database.DEFAULT;
    private @Nullable String requestedDatabase;
    private volatile Instant expiry = Instant.MAX;
    private final UUID id = UUID.randomUUID();

    /** Its temporary tables are dropped after that moment, unless a later call has moved it. */
    public void expireAt(Instant expiry) {
        this.expiry = expiry;
    }

    boolean hasExpired(Instant now) {
        return !expiry.isAfter(now);
    }

    UUID id() {
        return id;
    }

    Settings settings() {
        return settings;
    }

    synchronized void set(Statement.SetSettings changes) {
        settings = changes.applyTo(settings);
    }

    /** Clients name their database in every request, so that only overrides a USE when it changes. */
    String database(@Nullable String requested) {
        if (requested != null && !requested.equals(requestedDatabase)) {
            database = requested;
        }
        requestedDatabase = requested;
        return database;
    }

    String currentDatabase() {
        return database;
    }

    void use(String database) {
        this.database = database;
    }
}
