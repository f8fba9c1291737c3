package dev.penstock.internal.base.access;

import java.util.List;
import java.util.UUID;

/**
 * A user, a role, a settings profile or a row policy. Entities refer to each other by id, so a new one inherits nothing
 * from a dropped one of the same name. A part that its kind does not have is empty.
 *
 * @param appliesTo the users and roles of a profile or a policy
 */
public record AccessEntity(
        UUID id,
        EntityKind kind,
        EntityName name,
        GrantedRights granted,
        UserLogin login,
        List<ProfileElement> settings,
        RoleSet<UUID> appliesTo,
        RowFilter filter) {

    /**
     * The condition of a row policy.
     *
     * @param condition in canonical SQL, or empty if the policy has none and so no effect
     */
    public record RowFilter(String condition, boolean restrictive) {}

    public static AccessEntity blank(UUID id, EntityKind kind, EntityName name) {
        return new AccessEntity(
                id,
                kind,
                name,
                GrantedRights.NOTHING,
                UserLogin.OPEN,
                List.of(),
                RoleSet.of(List.of()),
                new RowFilter("", false));
    }

    public AccessEntity withName(EntityName name) {
        return new AccessEntity(id, kind, name, granted, login, settings, appliesTo, filter);
    }

    public AccessEntity withGranted(GrantedRights granted) {
        return new AccessEntity(id, kind, name, granted, login, settings, appliesTo, filter);
    }

    public AccessEntity withLogin(UserLogin login) {
        return new AccessEntity(id, kind, name, granted, login, settings, appliesTo, filter);
    }

    public AccessEntity withSettings(List<ProfileElement> settings) {
        return new AccessEntity(id, kind, name, granted, login, settings, appliesTo, filter);
    }

    public AccessEntity withAppliesTo(RoleSet<UUID> appliesTo) {
        return new AccessEntity(id, kind, name, granted, login, settings, appliesTo, filter);
    }

    public AccessEntity withFilter(RowFilter filter) {
        return new AccessEntity(id, kind, name, granted, login, settings, appliesTo, filter);
    }

    @Override
    public String toString() {
        return kind.noun() + " " + name;
    }
}
