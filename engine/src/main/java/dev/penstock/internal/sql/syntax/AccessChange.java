package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.RoleSet;
import java.util.List;

/** A statement that changes users, roles, row policies, settings profiles or what is granted to them. */
public sealed interface AccessChange {
    /** CREATE or ALTER. The clauses apply in order, to a new entity or to the one that exists. */
    record DefineEntities(EntityKind kind, Mode mode, List<EntityName> names, List<AccessClause> clauses)
            implements AccessChange {
        public enum Mode {
            CREATE,
            CREATE_IF_NOT_EXISTS,
            CREATE_OR_REPLACE,
            ALTER,
            ALTER_IF_EXISTS;

            public boolean alters() {
                return this == ALTER || this == ALTER_IF_EXISTS;
            }
        }
    }

    /** A lenient statement has IF EXISTS. */
    record DropEntities(EntityKind kind, List<EntityName> names, boolean lenient) implements AccessChange {}

    /** GRANT or REVOKE of privileges. GRANT CURRENT GRANTS gives only those that its user can grant. */
    record ChangePrivileges(List<Grant> grants, boolean onlyCurrent, Granting granting) implements AccessChange {}

    record ChangeRoles(RoleSet<String> roles, Granting granting) implements AccessChange {}

    /**
     * What GRANT and REVOKE have in common, for privileges and for roles.
     *
     * @param option whether a GRANT adds the grant or admin option, or a REVOKE takes only that
     * @param replaces whether it has WITH REPLACE OPTION
     */
    record Granting(boolean revokes, RoleSet<String> grantees, boolean option, boolean replaces) {}
}
