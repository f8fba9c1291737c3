package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.disk.Disk;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.OutboxBacklog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs BACKUP and RESTORE. */
public record BackupCommands(Optional<Path> directory, Disk disk) {
    private static final Logger LOG = LoggerFactory.getLogger(BackupCommands.class);
    private static final List<Field> FIELDS =
            List.of(new Field("id", SimpleType.STRING), new Field("status", Parser.type("""
      Enum8('CREATING_BACKUP' = 0, 'BACKUP_CREATED' = 1, 'BACKUP_FAILED' = 2, 'RESTORING' = 3, 'RESTORED' = 4,
      'RESTORE_FAILED' = 5, 'BACKUP_CANCELLED' = 6, 'RESTORE_CANCELLED' = 7)""")));
    private static final long BACKUP_CREATED = 1;
    private static final long RESTORED = 4;

    /** Returns the statement's result. The context's snapshot must be pinned. */
    public Plan run(Statement statement, QueryContext context) {
        return statement instanceof Statement.Backup backup
                ? backUp(backup, context)
                : restore((Statement.Restore) statement, context);
    }

    private Plan backUp(Statement.Backup statement, QueryContext context) {
        BackupFiles files = files(statement.name());
        Database database = context.catalog().database(requireOrdinary(statement.database()));
        awaitOutboxes(database, context);
        try {
            files.create();
            try {
                BackupManifest inventory = save(database, files, context);
                context.job().requireNotCancelled();
                files.finish(inventory, context.now());
            } catch (IOException | RuntimeException e) {
                files.discard();
                throw e;
            }
        } catch (IOException e) {
            throw new PenstockException(
                    CANNOT_WRITE_TO_FILE, "No backup was made, since backup_dir cannot be written: " + e, e);
        }
        return result(BACKUP_CREATED);
    }

    /** A backup holds no outbox, and its positions lie past the messages in one. So those must be in Kafka first. */
    private static void awaitOutboxes(Database database, QueryContext context) {
        List<Table> written = context.catalog().tablesEvenIfDetached(database.name()).stream()
                .flatMap(table ->
                        Stream.concat(Stream.of(table), table.target().flatMap(context.catalog()::find).stream()))
                .toList();
        OutboxBacklog.awaitSent(written, context.snapshot(), context, "No backup was made");
    }

    private static BackupManifest save(Database database, BackupFiles files, QueryContext context) throws IOException {
        List<Table> tables = context.catalog().tablesEvenIfDetached(database.name());
        List<BackupManifest.SavedTable> saved = tables.stream()
                .map(table -> BackupManifest.SavedTable.of(table, context))
                .toList();
        for (Part part :
                saved.stream().flatMap(BackupManifest.SavedTable::allParts).toList()) {
            context.job().requireNotCancelled();
            try (PinnedFile file = context.parts().open(part)) {
                files.add(part, file.await(context.job()::requireNotCancelled));
            }
        }
        Optional<Part> deadLetters = new DeadLetterBackup(context).save(database.name(), tables, files);
        return new BackupManifest(database.name(), database.comment(), saved, deadLetters.orElse(null));
    }

    private Plan restore(Statement.Restore statement, QueryContext context) {
        BackupFiles files = files(statement.name());
        requireOrdinary(statement.target());
        try {
            RestoreCommand restoration = new RestoreCommand(statement, files, context);
            restoration.run();
            restoration.missingSecrets().forEach(LOG::warn);
        } catch (IOException e) {
            throw new PenstockException(
                    CANNOT_OPEN_FILE, "Nothing was restored, since a file cannot be copied: " + e, e);
        }
        return result(RESTORED);
    }

    private BackupFiles files(String name) {
        return new BackupFiles(
                directory.orElseThrow(() -> new PenstockException(
                        INVALID_CONFIG_PARAMETER,
                        "There is no directory for backups. Set backup_dir in the server's config")),
                name,
                disk);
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
