package dev.penstock.internal.command.access;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.HostRule;
import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.access.UserLogin;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.spi.SqlQuoting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes access entities as the statements that would create them. No password or hash is ever written. */
record AccessPrinter(AccessCatalog catalog) {
    String create(AccessEntity entity) {
        List<String> clauses = new ArrayList<>(List.of("CREATE " + entity.kind().keywords() + " " + entity.name()));
        if (entity.kind() == EntityKind.USER) {
            addLogin(entity.login(), clauses);
        }
        if (entity.filter().restrictive()) {
            clauses.add("AS RESTRICTIVE");
        }
        if (!entity.filter().condition().isEmpty()) {
            clauses.add("FOR SELECT USING " + entity.filter().condition());
        }
        String inherit = entity.kind() == EntityKind.SETTINGS_PROFILE ? "INHERIT " : "PROFILE ";
        String settings = elements(entity).stream()
                .map(element -> element.inherits() ? inherit + SqlQuoting.backquoted(element.name()) : setting(element))
                .collect(Collectors.joining(", "));
        if (!settings.isEmpty()) {
            clauses.add("SETTINGS " + settings);
        }
        if (!roles(entity.appliesTo()).equals("NONE")) {
            clauses.add("TO " + roles(entity.appliesTo()));
        }
        return String.join(" ", clauses);
    }

    private void addLogin(UserLogin login, List<String> clauses) {
        clauses.add("IDENTIFIED WITH " + login.password().type());
        if (login.validUntil() != 0) {
            clauses.add("VALID UNTIL "
                    + SqlQuoting.string(
                            Instant.ofEpochSecond(login.validUntil()).toString()));
        }
        if (!login.hosts().contains(HostRule.ANY)) {
            String hosts = login.hosts().stream().map(HostRule::toString).collect(Collectors.joining(", "));
            clauses.add("HOST " + (hosts.isEmpty() ? "NONE" : hosts));
        }
        if (!roles(login.defaultRoles()).equals("ALL")) {
            clauses.add("DEFAULT ROLE " + roles(login.defaultRoles()));
        }
        if (!login.defaultDatabase().isEmpty()) {
            clauses.add("DEFAULT DATABASE " + SqlQuoting.name(login.defaultDatabase()));
        }
    }

    /** With the names of the profiles in place of their ids, and without the profiles that were dropped. */
    List<ProfileElement> elements(AccessEntity entity) {
        return entity.settings().stream()
                .flatMap(element -> !element.inherits()
                        ? Stream.of(element)
                        : catalog.find(EntityKind.SETTINGS_PROFILE, UUID.fromString(element.name())).stream()
                                .map(profile ->
                                        ProfileElement.inheriting(profile.name().name())))
                .toList();
    }

    private static String setting(ProfileElement element) {
        return SqlQuoting.name(element.name())
                + value(" = ", element.value())
                + value(" MIN ", element.min())
                + value(" MAX ", element.max())
                + (element.writability() == null ? "" : " " + element.writability());
    }

    private static String value(String prefix, @Nullable String value) {
        return value == null
                ? ""
                : prefix + (value.matches("-?[0-9]+(\\.[0-9]+)?|true|false") ? value : SqlQuoting.string(value));
    }

    private String roles(RoleSet<UUID> roles) {
        String listed = names(roles.listed());
        if (roles.all()) {
            return listed.isEmpty() ? "ALL" : "ALL EXCEPT " + listed;
        }
        return listed.isEmpty() ? "NONE" : listed;
    }

    private String names(Collection<UUID> ids) {
        return catalog.names(ids).stream().map(SqlQuoting::name).collect(Collectors.joining(", "));
    }

    Stream<String> grants(AccessEntity grantee) {
        Stream<String> roles = Stream.of(false, true).flatMap(option -> {
            String names = names(
                    Maps.filterValues(grantee.granted().roles(), option::equals).keySet());
            return Stream.of("GRANT " + names + " TO " + grantee.name() + (option ? " WITH ADMIN OPTION" : ""))
                    .filter(unused -> !names.isEmpty());
        });
        return Stream.concat(GrantEntry.statements(grantee), roles);
    }
}
