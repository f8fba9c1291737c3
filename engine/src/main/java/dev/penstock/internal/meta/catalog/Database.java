package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.DATABASE_ACCESS_DENIED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.UUID;

/** A database's entry in the store. */
public record Database(UUID id, UUID host, String name, String comment, boolean detached) {
    public static final String DEFAULT = "default";
    public static final String SYSTEM = "system";

    static final String TEMPORARY_PREFIX = ".temporary.";

    /** The name of the hidden database that holds a session's temporary tables, and has the session's id. */
    public static String temporaryName(UUID session) {
        return TEMPORARY_PREFIX + session;
    }

    public static boolean isTemporaryName(String name) {
        return name.startsWith(TEMPORARY_PREFIX);
    }

    /** No statement chooses a database's id, so a user's database cannot pass for one. */
    public boolean isTemporary() {
        return isTemporaryName(name) && name.equals(temporaryName(id));
    }

    public Database withDetached(boolean detached) {
        return new Database(id, host, name, comment, detached);
    }

    /** Returns the name, unless it is that of a system table. */
    public static TableName requireWritable(TableName name) {
        if (SYSTEM.equals(name.database())) {
            throw new PenstockException(DATABASE_ACCESS_DENIED, "The database system cannot be changed");
        }
        return name;
    }
}
