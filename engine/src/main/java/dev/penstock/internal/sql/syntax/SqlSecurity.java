package dev.penstock.internal.sql.syntax;

import dev.penstock.spi.SqlQuoting;
import org.jspecify.annotations.Nullable;

/**
 * The DEFINER and SQL SECURITY clauses of a view. They say with whose rights its query runs.
 *
 * @param definer null stands for the current user, until the view is created
 */
public record SqlSecurity(Rights rights, @Nullable String definer) {
    public enum Rights {
        DEFINER,
        INVOKER,
        NONE
    }

    public SqlSecurity createdBy(String user) {
        return rights == Rights.DEFINER && definer == null ? new SqlSecurity(rights, user) : this;
    }

    @Override
    public String toString() {
        return (definer == null ? "" : "DEFINER = " + SqlQuoting.name(definer) + " ") + "SQL SECURITY " + rights;
    }
}
