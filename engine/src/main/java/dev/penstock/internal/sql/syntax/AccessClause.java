package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.base.access.HostRule;
import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.access.RoleSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One clause of the CREATE or ALTER of a user, a role, a row policy or a settings profile. */
public sealed interface AccessClause {
    /** What a clause does to a list. */
    enum ListEdit {
        REPLACE,
        ADD,
        MODIFY,
        DROP
    }

    record RenameTo(String name) implements AccessClause {}

    /** A password or its hash. The type is ClickHouse's, such as {@code sha256_password} or {@code sha256_hash}. */
    record Identified(String type, String secret, String salt) implements AccessClause {
        /** Without the secret. */
        @Override
        public String toString() {
            return "IDENTIFIED WITH " + type;
        }
    }

    record ValidUntil(String time) implements AccessClause {}

    record EditHosts(ListEdit edit, List<HostRule> rules) implements AccessClause {}

    record DefaultRoles(RoleSet<String> roles) implements AccessClause {}

    /** The name is empty for NONE. */
    record DefaultDatabase(String name) implements AccessClause {}

    record EditSettings(ListEdit edit, List<ProfileElement> elements) implements AccessClause {}

    /** DROP ALL PROFILES, or else DROP ALL SETTINGS. */
    record DropAllElements(boolean profiles) implements AccessClause {}

    record AppliesTo(RoleSet<String> grantees) implements AccessClause {}

    /** The condition is null for NONE. */
    record UsingCondition(@Nullable Expression condition) implements AccessClause {}

    record Restrictive(boolean restrictive) implements AccessClause {}
}
