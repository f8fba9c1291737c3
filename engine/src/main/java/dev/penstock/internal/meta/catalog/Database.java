package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.DATABASE_ACCESS_DENIED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.UUID;

public record Database(UUID id, UUID host, String name, String comment, boolean detached) {
    public static final String DEFAULT = "default";
    public static final String SYSTEM = "system";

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
