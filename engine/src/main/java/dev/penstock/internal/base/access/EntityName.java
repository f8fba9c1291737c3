package dev.penstock.internal.base.access;

import dev.penstock.spi.SqlQuoting;
import java.util.List;

/**
 * The name of an {@link AccessEntity}.
 *
 * @param target the database of a row policy, and its table unless it is for the whole database. In a statement, an
 *     empty database is the current one
 */
public record EntityName(String name, List<String> target) {
    /** What a statement has for CURRENT_USER. No entity has an empty name. */
    public static final String CURRENT_USER = "";

    public static EntityName of(String name) {
        return new EntityName(name, List.of());
    }

    public EntityName resolved(String currentUser, String currentDatabase) {
        return new EntityName(
                name.equals(CURRENT_USER) ? currentUser : name,
                asGrant().in(currentDatabase).path());
    }

    private Grant asGrant() {
        return new Grant(Privilege.SELECT, target);
    }

    @Override
    public String toString() {
        return SqlQuoting.name(name)
                + (target.isEmpty() ? "" : " ON " + asGrant().target());
    }
}
