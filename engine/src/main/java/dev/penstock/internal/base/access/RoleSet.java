package dev.penstock.internal.base.access;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Some users or roles: by name in a statement, and by id in the store.
 *
 * @param all whether it has everyone except those that are listed
 */
public record RoleSet<T>(boolean all, List<T> listed) {
    public static <T> RoleSet<T> of(List<T> members) {
        return new RoleSet<>(false, members);
    }

    public static <T> RoleSet<T> everyone() {
        return new RoleSet<>(true, List.of());
    }

    public <R> RoleSet<R> map(Function<T, R> change) {
        return new RoleSet<>(all, listed.stream().map(change).distinct().toList());
    }

    public boolean contains(T member) {
        return all != listed.contains(member);
    }

    /** Whether it applies to a user, given together with the user's roles. One excepted role excepts the user. */
    public boolean matches(Set<T> userAndRoles) {
        return all != listed.stream().anyMatch(userAndRoles::contains);
    }
}
