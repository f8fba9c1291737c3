package dev.penstock.internal.meta.access;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.GrantedRights;
import dev.penstock.internal.base.access.Grants;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.access.UserLogin;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.Account;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.User;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The users, roles, row policies and settings profiles of a snapshot, together with the users of this node's config.
 * All nodes share the former.
 */
public record AccessCatalog(Snapshot snapshot, List<Account> configured) {
    private static final GrantedRights EVERYTHING = new GrantedRights(Grants.ALL, Grants.ALL, Map.of());

    /** A read-only user reads everything but the logged queries of others. */
    private static final GrantedRights READING = GrantedRights.NOTHING
            .granting(
                    Grants.of(
                            Grant.of(Privilege.SHOW),
                            Grant.of(Privilege.SELECT),
                            Grant.of(Privilege.DICT_GET),
                            Grant.of(Privilege.SHOW_ACCESS),
                            Grant.of(Privilege.SHOW_NAMED_COLLECTIONS)),
                    false)
            .revoking(Grants.of(Grant.of(Privilege.SELECT, Database.SYSTEM, "query_log")), false);

    /** In the order of their names. A user of the config comes before a stored one of the same name, and hides it. */
    public List<AccessEntity> all(EntityKind kind) {
        return unordered(kind)
                .sorted(Comparator.comparing(entity -> entity.name().toString().replace("`", "")))
                .toList();
    }

    private Stream<AccessEntity> unordered(EntityKind kind) {
        return Stream.concat(configured(kind), stored(kind));
    }

    private Stream<AccessEntity> configured(EntityKind kind) {
        return configured.stream()
                .filter(account -> kind == EntityKind.USER)
                .map(account -> entityOf(account.user())
                        .withLogin(UserLogin.OPEN.withPassword(
                                account.lacksPassword()
                                        ? UserLogin.Password.NONE
                                        : new UserLogin.Password("sha256_password", ""))));
    }

    static AccessEntity entityOf(User configured) {
        return AccessEntity.blank(configured.id(), EntityKind.USER, EntityName.of(configured.name()))
                .withGranted(configured.readOnly() ? READING : EVERYTHING);
    }

    public Stream<AccessEntity> stored(EntityKind kind) {
        return snapshot.below(StoreKey.entities(kind)).values().stream();
    }

    public boolean isStored(AccessEntity entity) {
        return snapshot.get(StoreKey.of(entity)).isPresent();
    }

    public Optional<AccessEntity> find(EntityKind kind, EntityName name) {
        return unordered(kind).filter(entity -> entity.name().equals(name)).findFirst();
    }

    public Optional<AccessEntity> find(EntityKind kind, UUID id) {
        return snapshot.get(StoreKey.entities(kind).child(id))
                .or(() -> configured(kind)
                        .filter(entity -> entity.id().equals(id))
                        .findFirst());
    }

    public AccessEntity require(EntityKind kind, String name) {
        return find(kind, EntityName.of(name)).orElseThrow(() -> kind.missing(EntityName.of(name)));
    }

    /** The user of that name, or else the role. */
    public AccessEntity grantee(String name) {
        return find(EntityKind.USER, EntityName.of(name))
                .or(() -> find(EntityKind.ROLE, EntityName.of(name)))
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.UNKNOWN_ROLE, "There is no user or role " + SqlQuoting.name(name)));
    }

    /** All users, and then all roles. */
    public Stream<AccessEntity> grantees() {
        return Stream.concat(all(EntityKind.USER).stream(), all(EntityKind.ROLE).stream());
    }

    /** The sorted names of some users and roles, without those that have been dropped. */
    public List<String> names(Collection<UUID> ids) {
        return ids.stream()
                .flatMap(id -> find(EntityKind.ROLE, id).or(() -> find(EntityKind.USER, id)).stream())
                .map(entity -> entity.name().name())
                .sorted()
                .toList();
    }

    public Optional<AccessEntity> storedUser(String name) {
        return stored(EntityKind.USER)
                .filter(user -> user.name().name().equals(name))
                .findFirst();
    }

    /** What signing in as a stored user takes. */
    public Optional<Account> account(String name, Instant now) {
        return storedUser(name)
                .map(user -> new Account(
                        new User(name, false, user.id()),
                        PasswordHash.parseStored(user.login().password().hash()),
                        client -> user.login().admits(client, now)));
    }

    public boolean isDropped(User user) {
        return !user.isConfigured() && find(EntityKind.USER, user.id()).isEmpty();
    }

    /** The user with these current roles, or with the default roles for null. */
    public Principal principal(User user, @Nullable RoleSet<UUID> roles) {
        AccessEntity entity = user.isConfigured()
                ? entityOf(user)
                : find(EntityKind.USER, user.id())
                        .orElseThrow(() -> new PenstockException(
                                ErrorCode.ACCESS_DENIED, user.name() + ": User has been dropped"));
        return new Principal(this, entity, roles == null ? entity.login().defaultRoles() : roles);
    }

    /**
     * The user that a view names. A stored user comes first, since a view that one has created must not gain rights on a
     * node whose config has the same name. ClickHouse writes {@code default} into its views, so that name always exists.
     */
    public Principal definer(String name) {
        AccessEntity user = storedUser(name)
                .or(() -> find(EntityKind.USER, EntityName.of(name)))
                .or(() -> Optional.of(entityOf(User.DEFAULT)).filter(unused -> name.equals(User.DEFAULT.name())))
                .orElseThrow(() -> EntityKind.USER.missing(EntityName.of(name)));
        return new Principal(this, user, user.login().defaultRoles());
    }

    /** The path at which a table is granted. The inner table of a materialized view counts as the view. */
    List<String> path(TableName table) {
        TableName name = !Table.isInner(table)
                ? table
                : snapshot.catalog().tablesEvenIfDetached(table.requireDatabase()).stream()
                        .filter(view -> view.inner().equals(Optional.of(table)))
                        .map(Table::name)
                        .findFirst()
                        .orElse(table);
        return List.of(name.requireDatabase(), name.table());
    }
}
