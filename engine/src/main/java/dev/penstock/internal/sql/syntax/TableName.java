package dev.penstock.internal.sql.syntax;

import static java.util.Objects.requireNonNull;

import dev.penstock.spi.SqlQuoting;
import org.jspecify.annotations.Nullable;

/** The name of a table. Without a database, it is in the current one. */
public record TableName(@Nullable String database, String table) {
    /** The database of a name that follows TEMPORARY TABLE. No statement can write an empty name. */
    public static final String TEMPORARY = "";

    /** A name that is given as a string, as that of a dictionary is. */
    public static TableName ofDotted(String text) {
        int dot = text.indexOf('.');
        return new TableName(dot < 0 ? null : text.substring(0, dot), text.substring(dot + 1));
    }

    public TableName in(String currentDatabase) {
        return database == null ? new TableName(currentDatabase, table) : this;
    }

    public String requireDatabase() {
        return requireNonNull(database);
    }

    @Override
    public String toString() {
        return (database == null ? "" : SqlQuoting.name(database) + ".") + SqlQuoting.name(table);
    }
}
