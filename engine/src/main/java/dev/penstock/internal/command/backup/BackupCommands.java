package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.DATABASE_ACCESS_DENIED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.command.backup.files.BackupDestinations;
import dev.penstock.internal.command.backup.files.BackupFolders;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs BACKUP and RESTORE. */
public record BackupCommands(BackupDestinations places) {
    private static final Logger LOG = LoggerFactory.getLogger(BackupCommands.class);
    private static final List<Field> FIELDS =
            List.of(new Field("id", SimpleType.STRING), new Field("status", Parser.type("""
      Enum8('CREATING_BACKUP' = 0, 'BACKUP_CREATED' = 1, 'BACKUP_FAILED' = 2, 'RESTORING' = 3, 'RESTORED' = 4,
      'RESTORE_FAILED' = 5, 'BACKUP_CANCELLED' = 6, 'RESTORE_CANCELLED' = 7)""")));
    private static final long BACKUP_CREATED = 1;
    private static final long RESTORED = 4;

    /** Returns the statement's result. */
    public Plan run(Statement statement, QueryContext context) {
        try (BackupFolders folders = new BackupFolders(places, context)) {
            return statement instanceof Statement.Backup backup
                    ? backUp(backup, folders, context)
                    : restore((Statement.Restore) statement, folders, context);
        }
    }

    private static Plan backUp(Statement.Backup statement, BackupFolders folders, QueryContext context) {
        context.catalog().database(requireOrdinary(statement.database()));
        try {
            new BackupCommand(statement, folders).run(context);
        } catch (IOException e) {
            throw new PenstockException(
                    CANNOT_WRITE_TO_FILE, "No backup was made, since a file cannot be copied: " + e, e);
        }
        return result(BACKUP_CREATED);
    }

    private static Plan restore(Statement.Restore statement, BackupFolders folders, QueryContext context) {
        requireOrdinary(statement.target());
        context.transactions().settle();
        try {
            RestoreCommand restoration = new RestoreCommand(
                    statement, folders, context.over(context.transactions().latest()));
            restoration.run();
            restoration.missingSecrets().forEach(LOG::warn);
        } catch (IOException e) {
            throw new PenstockException(
                    CANNOT_OPEN_FILE, "Nothing was restored, since a file cannot be copied: " + e, e);
        }
        return result(RESTORED);
    }

    private static String requireOrdinary(String database) {
        if (database.equals(Database.SYSTEM)) {
            throw new PenstockException(
                    DATABASE_ACCESS_DENIED,
                    "The database system has no backup of its own. Dead letters go with the database of their table");
        }
        return database;
    }

    private static Plan result(long status) {
        return Plan.scanning(
                FIELDS,
                Block.ofRows(FIELDS, List.of(List.of(Bytes.of(UUID.randomUUID().toString()), status))));
    }
}
