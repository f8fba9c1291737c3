package dev.penstock.internal.meta.access;

import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.GrantedRights;
import dev.penstock.internal.base.access.Grants;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.access.UserIdentity;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.User;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** A user with some current roles, and all that follows from them at one moment: privileges, row policies and settings. */
public final class Principal {
    /** The server itself, which may do everything, and to which no policy or profile applies. */
    public static final Principal SERVER =
            new AccessCatalog(Snapshot.empty(new UUID(0, 0)), List.of()).principal(User.DEFAULT, null);

    private final AccessCatalog catalog;
    private final AccessEntity user;
    private final RoleSet<UUID> chosenRoles;

    /** The current roles, and all that were granted to those. */
    private final Map<UUID, AccessEntity> enabledRoles = new LinkedHashMap<>();

    /** What the user may do without a grant, such as using the session's temporary tables. */
    private final Grants ungranted;

    private final Grants privileges;
    private final Grants grantable;
    private final List<AccessEntity> policies;
    private final EffectiveProfile profile;

    Principal(AccessCatalog catalog, AccessEntity user, RoleSet<UUID> chosenRoles) {
        this(catalog, user, chosenRoles, Grants.NONE);
    }

    private Principal(AccessCatalog catalog, AccessEntity user, RoleSet<UUID> chosenRoles, Grants ungranted) {
        this.ungranted = ungranted;
        this.catalog = catalog;
        this.user = user;
        this.chosenRoles = chosenRoles;
        currentRoles().forEach(this::enable);
        this.privileges = union(GrantedRights::privileges, ungranted);
        this.grantable = union(GrantedRights::grantable, Grants.NONE);
        Set<UUID> ids = Sets.union(Set.of(user.id()), enabledRoles.keySet());
        this.policies = catalog.stored(EntityKind.ROW_POLICY)
                .filter(policy -> policy.appliesTo().matches(ids)
                        && !policy.filter().condition().isEmpty())
                .toList();
        Stream<AccessEntity> assigned = catalog.all(EntityKind.SETTINGS_PROFILE).stream()
                .filter(each -> each.appliesTo().matches(ids));
        this.profile = new EffectiveProfile(
                catalog, Stream.concat(assigned, rolesAndUser()).toList());
    }

    private void enable(UUID id) {
        catalog.find(EntityKind.ROLE, id)
                .filter(role -> enabledRoles.putIfAbsent(id, role) == null)
                .ifPresent(role -> role.granted().roles().keySet().forEach(this::enable));
    }

    private Stream<AccessEntity> rolesAndUser() {
        return Stream.concat(enabledRoles.values().stream(), Stream.of(user));
    }

    private Grants union(Function<GrantedRights, Grants> part, Grants more) {
        Grants union =
                rolesAndUser().map(entity -> part.apply(entity.granted())).reduce(more, Grants::plus);
        return union.equals(Grants.ALL) ? union : union.map(ImpliedPrivileges::addTo);
    }

    /** The same user, who also has some further privileges. */
    public Principal plus(Grants more) {
        return privileges.equals(Grants.ALL) ? this : new Principal(catalog, user, chosenRoles, ungranted.plus(more));
    }

    public AccessCatalog catalog() {
        return catalog;
    }

    public AccessEntity user() {
        return user;
    }

    public String name() {
        return user.name().name();
    }

    public EffectiveProfile profile() {
        return profile;
    }

    public List<UUID> currentRoles() {
        return grantedRoles(chosenRoles);
    }

    public Set<UUID> enabledRoles() {
        return Set.copyOf(enabledRoles.keySet());
    }

    public List<UUID> defaultRoles() {
        return grantedRoles(user.login().defaultRoles());
    }

    private List<UUID> grantedRoles(RoleSet<UUID> roles) {
        return user.granted().roles().keySet().stream().filter(roles::contains).toList();
    }

    /** The ids of the roles that SET ROLE names, which must have been granted to the user. */
    public RoleSet<UUID> choose(RoleSet<String> names) {
        return names.map(name -> {
            UUID id = catalog.require(EntityKind.ROLE, name).id();
            if (!names.all() && !user.granted().roles().containsKey(id)) {
                throw new PenstockException(
                        ErrorCode.SET_NON_GRANTED_ROLE,
                        "Role " + SqlQuoting.name(name) + " should be granted to set as current");
            }
            return id;
        });
    }

    public UserIdentity identity() {
        return new UserIdentity(
                name(),
                catalog.names(currentRoles()),
                catalog.names(enabledRoles.keySet()),
                catalog.names(defaultRoles()),
                profile.names());
    }

    public boolean has(Grant grant) {
        return privileges.covers(grant);
    }

    public boolean has(Privilege privilege, TableName table) {
        return has(new Grant(privilege, catalog.path(table)));
    }

    /** Whether it holds for any part of the path. */
    public boolean hasAny(Grant grant) {
        return privileges.touches(grant);
    }

    public boolean hasAny(Privilege privilege, TableName table) {
        return hasAny(new Grant(privilege, catalog.path(table)));
    }

    public boolean has(Privilege privilege, TableName table, String column) {
        return has(onColumn(privilege, table, column));
    }

    private Grant onColumn(Privilege privilege, TableName table, String column) {
        return new Grant(
                privilege,
                Stream.concat(catalog.path(table).stream(), Stream.of(column)).toList());
    }

    public void require(Grant grant) {
        if (!has(grant)) {
            throw lacking("the grant " + grant);
        }
    }

    public void require(Privilege privilege, TableName table) {
        require(new Grant(privilege, catalog.path(table)));
    }

    public void require(Privilege privilege, TableName table, String column) {
        require(onColumn(privilege, table, column));
    }

    public void requireAny(Privilege privilege, TableName table) {
        if (!hasAny(privilege, table)) {
            require(privilege, table);
        }
    }

    /** What the user may grant to others. */
    public Grants grantable() {
        return grantable;
    }

    public void requireGrantOption(Grants grants) {
        grants.minus(grantable).first().ifPresent(missing -> {
            throw lacking("the grant " + missing + " WITH GRANT OPTION");
        });
    }

    public boolean hasAdminOption(UUID role) {
        return rolesAndUser().anyMatch(holder -> holder.granted().roles().getOrDefault(role, false));
    }

    public void requireAdminOption(AccessEntity role) {
        if (!has(Grant.of(Privilege.ROLE_ADMIN)) && !hasAdminOption(role.id())) {
            throw lacking("the role " + role.name() + " granted with ADMIN option");
        }
    }

    /** Refuses values that break a constraint, and a registry that the user may not make the server call. */
    public void requireSettings(Map<String, String> changes) {
        changes.forEach((name, value) -> {
            profile.require(name, value);
            if (name.equals(FormatSettings.REGISTRY_URL.name())
                    && !value.equals(profile.settings().get(FormatSettings.REGISTRY_URL))) {
                require(Grant.of(Privilege.READ, Privilege.URL));
            }
        });
    }

    private PenstockException lacking(String needed) {
        return denial("To execute this query, it's necessary to have " + needed);
    }

    public PenstockException denial(String reason) {
        return new PenstockException(ErrorCode.ACCESS_DENIED, name() + ": Not enough privileges. " + reason);
    }

    /**
     * The conditions that the user's rows of a table must all meet: that of each restrictive policy, and one that holds
     * where any permissive policy does. As in ClickHouse, a user without a permissive policy is permitted every row.
     */
    public List<Expression> rowFilters(TableName table) {
        if (policies.isEmpty()) {
            return List.of();
        }
        List<String> path = catalog.path(table);
        List<String> permissive = conditions(path, false);
        Stream<Expression> anyPermits = permissive.contains("1") || permissive.contains("true")
                ? Stream.of()
                : permissive.stream()
                        .map(Principal::parse)
                        .reduce((left, right) -> FunctionCall.of("or", left.place(), left, right))
                        .stream();
        Stream<Expression> restrictive = conditions(path, true).stream().map(Principal::parse);
        return Stream.concat(anyPermits, restrictive).toList();
    }

    private List<String> conditions(List<String> table, boolean restrictive) {
        return policies.stream()
                .filter(policy -> policy.filter().restrictive() == restrictive
                        && table.subList(0, policy.name().target().size())
                                .equals(policy.name().target()))
                .map(policy -> policy.filter().condition())
                .toList();
    }

    private static Expression parse(String condition) {
        return Parser.expression(Bytes.of(condition), Map.of());
    }

    /** Whether a policy keeps rows of the table from a user who cannot drop that policy. */
    public boolean isKeptFromRowsOf(TableName table) {
        return !policies.isEmpty()
                && !has(Privilege.DROP_ROW_POLICY, table)
                && !rowFilters(table).isEmpty();
    }

    /** For what works on all rows of a table, such as a mutation, and so would get round a policy. */
    public void requireAllRows(TableName table) {
        if (isKeptFromRowsOf(table)) {
            throw denial("A row policy hides rows of " + table + ", and this query would touch them");
        }
    }

    public void requireWhole(TableName table) {
        require(Privilege.SELECT, table);
        requireAllRows(table);
    }

    /** For a condition that is computed for the dead letters of all tables, whose errors could quote any of them. */
    public void requireEverything() {
        require(Grant.of(Privilege.SELECT));
        if (!seesEverything()) {
            throw denial("A row policy hides rows, and this query could touch them");
        }
    }

    /** Whether no table, column or row is hidden from the user. */
    public boolean seesEverything() {
        return has(Grant.of(Privilege.SELECT)) && (policies.isEmpty() || has(Grant.of(Privilege.DROP_ROW_POLICY)));
    }
}
