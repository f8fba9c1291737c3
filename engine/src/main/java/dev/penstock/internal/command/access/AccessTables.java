package dev.penstock.internal.command.access;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.HostRule;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.SqlQuoting;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables of users, roles, grants, row policies and settings profiles. Each shows what {@link AccessListing} does. */
public final class AccessTables {
    private static final String NAMES = "Array(String)";
    private static final String OPTIONAL = "Nullable(String)";

    /** ClickHouse's, in the order of its numbers. */
    private static final List<String> AUTH_TYPES = List.of(
            "no_password",
            "plaintext_password",
            "sha256_password",
            "double_sha1_password",
            "ldap",
            "kerberos",
            "ssl_certificate",
            "bcrypt_password",
            "ssh_key",
            "http",
            "jwt",
            "scram_sha256_password",
            "no_authentication");

    /** One thing that an entity has, such as a grant. */
    private record Detail<T>(AccessEntity owner, T item, AccessCatalog catalog) {
        @Nullable
        String nameIf(EntityKind kind) {
            return owner.kind() == kind ? owner.name().name() : null;
        }

        List<String> listed(RoleSet<UUID> roles, boolean asExceptions) {
            return roles.all() == asExceptions ? catalog.names(roles.listed()) : List.of();
        }

        List<String> hosts(HostRule.Form form) {
            return owner.login().hosts().stream()
                    .map(rule -> switch (rule.form()) {
                        case ANY -> new HostRule(HostRule.Form.IP, "::/0");
                        case LOCAL -> new HostRule(HostRule.Form.NAME, "localhost");
                        default -> rule;
                    })
                    .filter(rule -> rule.form() == form)
                    .map(HostRule::pattern)
                    .toList();
        }
    }

    private record NumberedElement(int index, ProfileElement element) {}

    private record OwnRole(AccessEntity role, Principal user) {}

    private AccessTables() {}

    public static List<SystemTable> all() {
        return List.of(
                users(),
                entities().buildFor("roles", oneRowEach(EntityKind.ROLE)),
                grants(),
                roleGrants(),
                rowPolicies(),
                profiles(),
                profileElements(),
                ownRoles("current_roles", false),
                ownRoles("enabled_roles", true));
    }

    private static <T> Function<SystemTable.Reading, Stream<Detail<T>>> rows(
            BiFunction<AccessEntity, AccessCatalog, Stream<T>> items, EntityKind... kinds) {
        return reading -> {
            AccessCatalog catalog = reading.user().catalog();
            return new AccessListing(reading.user())
                    .visible(kinds)
                    .flatMap(entity -> items.apply(entity, catalog).map(item -> new Detail<>(entity, item, catalog)));
        };
    }

    private static Function<SystemTable.Reading, Stream<Detail<EntityName>>> oneRowEach(EntityKind kind) {
        return rows((entity, catalog) -> Stream.of(entity.name()), kind);
    }

    private static SystemTable.Builder<Detail<EntityName>> entities() {
        return new SystemTable.Builder<Detail<EntityName>>()
                .text(
                        "name",
                        row -> row.item().target().isEmpty()
                                ? row.item().name()
                                : row.item().toString())
                .column("id", "UUID", row -> row.owner().id())
                .text("storage", row -> row.catalog().isStored(row.owner()) ? "replicated" : "users_xml");
    }

    private static <T> SystemTable.Builder<Detail<T>> ofGrantees() {
        return new SystemTable.Builder<Detail<T>>()
                .column("user_name", OPTIONAL, row -> row.nameIf(EntityKind.USER))
                .column("role_name", OPTIONAL, row -> row.nameIf(EntityKind.ROLE));
    }

    private static SystemTable.Builder<Detail<EntityName>> withRoles(
            SystemTable.Builder<Detail<EntityName>> table, String prefix, Function<AccessEntity, RoleSet<UUID>> roles) {
        return table.column(
                        prefix + "_all",
                        "UInt8",
                        row -> roles.apply(row.owner()).all())
                .column(prefix + "_list", NAMES, row -> row.listed(roles.apply(row.owner()), false))
                .column(prefix + "_except", NAMES, row -> row.listed(roles.apply(row.owner()), true));
    }

    private static String enumOf(int bits, List<?> names) {
        return IntStream.range(0, names.size())
                .mapToObj(i -> SqlQuoting.string(names.get(i).toString()) + " = " + i)
                .collect(Collectors.joining(", ", "Enum" + bits + "(", ")"));
    }

    private static SystemTable users() {
        SystemTable.Builder<Detail<EntityName>> table = entities()
                .column(
                        "auth_type",
                        "Array(" + enumOf(8, AUTH_TYPES) + ")",
                        row -> List.of(row.owner().login().password().type()))
                .column("auth_params", NAMES, row -> List.of("{}"))
                .column(
                        "valid_until",
                        "Array(DateTime)",
                        row -> List.of(Math.min(row.owner().login().validUntil(), 0xFFFF_FFFFL)))
                .column("host_ip", NAMES, row -> row.hosts(HostRule.Form.IP))
                .column("host_names", NAMES, row -> row.hosts(HostRule.Form.NAME))
                .column("host_names_regexp", NAMES, row -> List.of())
                .column("host_names_like", NAMES, row -> row.hosts(HostRule.Form.LIKE));
        return withRoles(table, "default_roles", user -> user.login().defaultRoles())
                .column("grantees_any", "UInt8", row -> true)
                .column("grantees_list", NAMES, row -> List.of())
                .column("grantees_except", NAMES, row -> List.of())
                .text("default_database", row -> row.owner().login().defaultDatabase())
                .buildFor("users", oneRowEach(EntityKind.USER));
    }

    private static SystemTable grants() {
        return AccessTables.<GrantEntry>ofGrantees()
                .column(
                        "access_type",
                        enumOf(16, List.of(Privilege.values())),
                        row -> row.item().grant().privilege().toString())
                .text(
                        "access_object",
                        row -> row.item().grant().privilege().takesName()
                                ? String.join("", row.item().grant().path())
                                : "")
                .column("database", OPTIONAL, row -> pathElement(row.item().grant(), 0))
                .column("table", OPTIONAL, row -> pathElement(row.item().grant(), 1))
                .column("column", OPTIONAL, row -> pathElement(row.item().grant(), 2))
                .column("is_partial_revoke", "UInt8", row -> row.item().revokes())
                .column("grant_option", "UInt8", row -> row.item().option())
                .column("is_wildcard", "UInt8", row -> false)
                .buildFor(
                        "grants",
                        rows(
                                (entity, catalog) -> GrantEntry.of(entity.granted()).stream(),
                                EntityKind.USER,
                                EntityKind.ROLE));
    }

    private static @Nullable String pathElement(Grant grant, int index) {
        return grant.privilege().takesName() || index >= grant.path().size()
                ? null
                : grant.path().get(index);
    }

    private static SystemTable roleGrants() {
        return AccessTables.<AccessEntity>ofGrantees()
                .text("granted_role_name", row -> row.item().name().name())
                .column("granted_role_id", "UUID", row -> row.item().id())
                .column(
                        "granted_role_is_default",
                        "UInt8",
                        row -> row.owner()
                                .login()
                                .defaultRoles()
                                .contains(row.item().id()))
                .column(
                        "with_admin_option",
                        "UInt8",
                        row -> row.owner().granted().roles().get(row.item().id()))
                .buildFor(
                        "role_grants",
                        rows(
                                (entity, catalog) ->
                                        roles(entity.granted().roles().keySet(), catalog),
                                EntityKind.USER,
                                EntityKind.ROLE));
    }

    private static Stream<AccessEntity> roles(Collection<UUID> ids, AccessCatalog catalog) {
        return catalog.all(EntityKind.ROLE).stream().filter(role -> ids.contains(role.id()));
    }

    private static SystemTable rowPolicies() {
        SystemTable.Builder<Detail<EntityName>> table = entities()
                .text("short_name", row -> row.item().name())
                .text("database", row -> row.item().target().get(0))
                .text("table", row -> Iterables.get(row.item().target(), 1, ""))
                .column(
                        "select_filter",
                        OPTIONAL,
                        row -> Strings.emptyToNull(row.owner().filter().condition()))
                .column("is_restrictive", "UInt8", row -> row.owner().filter().restrictive());
        return withRoles(table, "apply_to", AccessEntity::appliesTo)
                .buildFor("row_policies", oneRowEach(EntityKind.ROW_POLICY));
    }

    private static SystemTable profiles() {
        SystemTable.Builder<Detail<EntityName>> table = entities()
                .column(
                        "num_elements",
                        "UInt64",
                        row -> new AccessPrinter(row.catalog())
                                .elements(row.owner())
                                .size());
        return withRoles(table, "apply_to", AccessEntity::appliesTo)
                .buildFor("settings_profiles", oneRowEach(EntityKind.SETTINGS_PROFILE));
    }

    private static SystemTable profileElements() {
        return AccessTables.<NumberedElement>ofGrantees()
                .column("profile_name", OPTIONAL, row -> row.nameIf(EntityKind.SETTINGS_PROFILE))
                .column("index", "UInt64", row -> row.item().index())
                .column(
                        "setting_name",
                        OPTIONAL,
                        row -> row.item().element().inherits()
                                ? null
                                : row.item().element().name())
                .column("value", OPTIONAL, row -> row.item().element().value())
                .column("min", OPTIONAL, row -> row.item().element().min())
                .column("max", OPTIONAL, row -> row.item().element().max())
                .column(
                        "writability",
                        "Nullable(" + enumOf(8, List.of(ProfileElement.Writability.values())) + ")",
                        row -> Objects.toString(row.item().element().writability(), null))
                .column(
                        "inherit_profile",
                        OPTIONAL,
                        row -> row.item().element().inherits()
                                ? row.item().element().name()
                                : null)
                .buildFor(
                        "settings_profile_elements",
                        rows(
                                (entity, catalog) -> Streams.mapWithIndex(
                                        new AccessPrinter(catalog).elements(entity).stream(),
                                        (element, index) ->
                                                new NumberedElement((int) index, Objects.requireNonNull(element))),
                                EntityKind.values()));
    }

    /** @param isEnabled whether it also has the roles that were granted to the current ones */
    private static SystemTable ownRoles(String name, boolean isEnabled) {
        SystemTable.Builder<OwnRole> table = new SystemTable.Builder<OwnRole>()
                .text("role_name", row -> row.role().name().name())
                .column(
                        "with_admin_option",
                        "UInt8",
                        row -> row.user().hasAdminOption(row.role().id()));
        if (isEnabled) {
            table.column(
                    "is_current",
                    "UInt8",
                    row -> row.user().currentRoles().contains(row.role().id()));
        }
        return table.column(
                        "is_default",
                        "UInt8",
                        row -> row.user().defaultRoles().contains(row.role().id()))
                .buildFor(name, reading -> {
                    Principal user = reading.user();
                    return roles(isEnabled ? user.enabledRoles() : user.currentRoles(), user.catalog())
                            .map(role -> new OwnRole(role, user));
                });
    }
}
