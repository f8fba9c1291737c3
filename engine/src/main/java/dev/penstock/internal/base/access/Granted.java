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
public record Granted(Grants privileges, Grants grantable, Map<UUID, Boolean> roles) {
    public static final Granted NOTHING = new Granted(Grants.NONE, Grants.NONE, Map.of());

    public Granted granting(Grants added, boolean withOption) {
        return new Granted(privileges.plus(added), withOption ? grantable.plus(added) : grantable, roles);
    }

    public Granted revoking(Grants removed, boolean onlyOption) {
        return new Granted(onlyOption ? privileges : privileges.minus(removed), grantable.minus(removed), roles);
    }

    public Granted grantingRoles(Collection<UUID> added, boolean withOption) {
        Map<UUID, Boolean> changed = new TreeMap<>(roles);
        added.forEach(role -> changed.merge(role, withOption, Boolean::logicalOr));
        return new Granted(privileges, grantable, changed);
    }

    public Granted revokingRoles(Collection<UUID> removed, boolean onlyOption) {
        Map<UUID, Boolean> changed = new TreeMap<>(roles);
        removed.forEach(role -> changed.computeIfPresent(role, (unused, option) -> onlyOption ? false : null));
        return new Granted(privileges, grantable, changed);
    }
}
