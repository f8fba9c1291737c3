package dev.penstock.internal.base.access;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * What was granted to a user or a role.
 *
 * @param grantable those of the privileges that have the GRANT OPTION
 * @param roles by id, each with whether it has the ADMIN OPTION. The ids of dropped roles stay, and mean nothing
 */
public record GrantedRights(Grants privileges, Grants grantable, Map<UUID, Boolean> roles) {
    public static final GrantedRights NOTHING = new GrantedRights(Grants.NONE, Grants.NONE, Map.of());

    public GrantedRights granting(Grants added, boolean withOption) {
        return new GrantedRights(privileges.plus(added), withOption ? grantable.plus(added) : grantable, roles);
    }

    public GrantedRights revoking(Grants removed, boolean onlyOption) {
        return new GrantedRights(onlyOption ? privileges : privileges.minus(removed), grantable.minus(removed), roles);
    }

    public GrantedRights grantingRoles(Collection<UUID> added, boolean withOption) {
        Map<UUID, Boolean> changed = new TreeMap<>(roles);
        added.forEach(role -> changed.merge(role, withOption, Boolean::logicalOr));
        return new GrantedRights(privileges, grantable, changed);
    }

    public GrantedRights revokingRoles(Collection<UUID> removed, boolean onlyOption) {
        Map<UUID, Boolean> changed = new TreeMap<>(roles);
        removed.forEach(role -> changed.computeIfPresent(role, (unused, option) -> onlyOption ? false : null));
        return new GrantedRights(privileges, grantable, changed);
    }
}
