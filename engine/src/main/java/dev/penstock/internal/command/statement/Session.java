package dev.penstock.internal.command.statement;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Grants;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.User;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What SET, SET ROLE and USE leave behind for later statements. Of two at once, the one that ends last wins. */
public final class Session {
    private static final List<Privilege> ON_TEMPORARY_TABLES = List.of(
            Privilege.SELECT,
            Privilege.INSERT,
            Privilege.ALTER_TABLE,
            Privilege.DROP_TABLE,
            Privilege.TRUNCATE,
            Privilege.OPTIMIZE);

    private volatile Settings settings = QuerySettings.defaults();
    private volatile String database = Database.DEFAULT;
    private boolean isNew = true;

    /** Null for the user's default roles. */
    private volatile @Nullable RoleSet<UUID> roles;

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

    /** The user's rights as they are now, so that a change reaches a session with its next statement. */
    Principal principal(StatementRequest request, AccessCatalog catalog) {
        User user = request.caller().user();
        Principal principal = catalog.principal(user, roles);
        if (!request.roles().isEmpty()) {
            principal = catalog.principal(user, principal.choose(RoleSet.of(request.roles())));
        }
        String usual = principal.user().login().defaultDatabase();
        if (isNew && !usual.isEmpty()) {
            database = usual;
        }
        isNew = false;
        return principal.plus(Grants.of(ON_TEMPORARY_TABLES.stream()
                .map(privilege -> Grant.of(privilege, Database.temporaryName(id)))
                .toList()));
    }

    void setRoles(@Nullable RoleSet<UUID> roles) {
        this.roles = roles;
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
