package dev.penstock.internal.command.access;

import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.sql.syntax.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The access entities that a user may see, and the SHOW statements for them. Users always see themselves and their roles. */
public record AccessListing(Principal user) {
    /** The lines of a result, under the name of its column. */
    public record Lines(String column, List<String> lines) {}

    private boolean shows(AccessEntity entity) {
        return entity.id().equals(user.user().id())
                || user.enabledRoles().contains(entity.id())
                || user.has(entity.kind().toShow(entity.name()));
    }

    Stream<AccessEntity> visible(EntityKind... kinds) {
        return Arrays.stream(kinds)
                .flatMap(kind -> user.catalog().all(kind).stream())
                .filter(this::shows);
    }

    /** Empty for a statement about something else. */
    public Optional<Lines> show(Statement statement, String currentDatabase) {
        AccessPrinter printer = new AccessPrinter(user.catalog());
        if (statement instanceof Statement.ShowGrants show) {
            RoleSet<AccessEntity> chosen = show.grantees().map(this::grantee);
            Stream<AccessEntity> grantees = chosen.all()
                    ? visible(EntityKind.USER, EntityKind.ROLE).filter(chosen::contains)
                    : chosen.listed().stream();
            return lines("GRANTS", grantees.flatMap(printer::grants));
        }
        if (statement instanceof Statement.ShowCreateEntities show) {
            Stream<AccessEntity> entities = show.names().isEmpty()
                    ? visible(show.kind())
                    : show.names().stream()
                            .flatMap(name -> named(show.kind(), name.resolved(user.name(), currentDatabase)).stream());
            return lines("CREATE " + show.kind().keywords(), entities.map(printer::create));
        }
        return statement instanceof Statement.ShowAccess
                ? lines(
                        "ACCESS",
                        Stream.concat(
                                visible(EntityKind.values()).map(printer::create),
                                visible(EntityKind.USER, EntityKind.ROLE).flatMap(printer::grants)))
                : Optional.empty();
    }

    private static Optional<Lines> lines(String column, Stream<String> lines) {
        return Optional.of(new Lines(column, lines.toList()));
    }

    /** One who may not see an entity is not told whether it exists. */
    private List<AccessEntity> named(EntityKind kind, EntityName name) {

        List<AccessEntity> found = visible(kind)
                .filter(entity -> name.target().isEmpty()
                        ? entity.name().name().equals(name.name())
                        : entity.name().equals(name))
                .toList();
        if (found.isEmpty()) {
            user.require(kind.toShow(name));
            throw kind.missing(name);
        }
        return found;
    }

    private AccessEntity grantee(String name) {
        return name.equals(EntityName.CURRENT_USER)
                ? user.user()
                : visible(EntityKind.USER, EntityKind.ROLE)
                        .filter(entity -> entity.name().name().equals(name))
                        .findFirst()
                        .orElseGet(() -> {
                            user.require(Grant.of(Privilege.SHOW_USERS));
                            user.require(Grant.of(Privilege.SHOW_ROLES));
                            return user.catalog().grantee(name);
                        });
    }
}
