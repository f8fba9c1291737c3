package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.ABORTED;

import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.backup.files.BackupFolders;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.replica.PartReplacedException;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.OutboxBacklog;
import dev.penstock.spi.ByteRange;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One BACKUP. It holds one snapshot of all nodes. A pin keeps only this node's files, so another shard may merge a part
 * away before it has been copied. The backup then moves on to a newer snapshot, and copies only what that one adds.
 */
final class BackupCommand {
    private static final int MOST_SNAPSHOTS = 20;

    private final String database;
    private final BackupFiles files;
    private final BackupChain chain;
    private final Optional<BackupChain.Link> base;
    private final Set<UUID> inBase;
    private final Set<UUID> begun = new HashSet<>();
    private final Set<UUID> copied = new HashSet<>();

    BackupCommand(Statement.Backup statement, BackupFolders folders) throws IOException {
        this.database = statement.database();
        this.files = new BackupFiles(folders.named(statement.name()));
        this.chain = new BackupChain(folders);
        this.base = statement.base() == null
                ? Optional.empty()
                : Optional.of(BackupChain.read(folders.named(statement.base())));
        this.inBase = base.map(BackupChain.Link::partIds).orElse(Set.of());
    }

    void run(QueryContext statement) throws IOException {
        files.folder().create();
        try {
            for (int attempt = 0; attempt < MOST_SNAPSHOTS; attempt++) {
                statement.transactions().settle();
                try (Snapshots.Pin pin = statement.transactions().pin()) {
                    if (save(statement.over(pin.snapshot()))) {
                        return;
                    }
                }
            }
            throw new PenstockException(
                    ABORTED,
                    "No backup was made, since other nodes replace their parts faster than they can be copied. Run SYSTEM STOP MERGES ON CLUSTER for the time of the backup");
        } catch (IOException | RuntimeException e) {
            files.discard();
            throw e;
        }
    }

    /** Returns false if a part of the context's snapshot is gone. */
    private boolean save(QueryContext context) throws IOException {
        BackupInventory inventory = BackupInventory.of(database, context);
        Set<UUID> parts = inventory.parts().map(Part::id).collect(Collectors.toSet());
        if (base.isPresent()) {
            // A backup whose chain is broken would be found out only when it is needed.
            chain.locate(Sets.intersection(parts, inBase), base.get(), Optional.empty());
        }
        if (!copyParts(inventory, context)) {
            return false;
        }
        awaitOutboxes(inventory, context);
        files.remove(Sets.difference(begun, parts));
        Optional<Part> letters = new DeadLetterBackup(context)
                .save(database, inventory.definitions().toList(), files);
        Optional<BackupInventory.BaseReference> reference = base.map(link -> BackupInventory.BaseReference.of(
                link.address(), link.contents().fingerprint(), files.folder().address()));
        context.job().requireNotCancelled();
        files.finish(
                inventory.with(letters.orElse(null), reference.orElse(null)),
                context.clock().instant());
        return true;
    }

    /** The smallest come first, since they are the first to be merged. */
    private boolean copyParts(BackupInventory inventory, QueryContext context) throws IOException {
        boolean isWhole = true;
        for (Part part : inventory
                .parts()
                .filter(part -> !inBase.contains(part.id()) && !copied.contains(part.id()))
                .sorted(Comparator.comparingLong(Part::sizeBytes))
                .toList()) {
            context.job().requireNotCancelled();
            begun.add(part.id());
            try (InputStream input = context.parts().stream(part, ByteRange.whole(part.sizeBytes()))) {
                files.add(part, input);
                copied.add(part.id());
            } catch (PartReplacedException e) {
                isWhole = false;
            }
        }
        return isWhole;
    }

    /** A backup holds no outbox, and its positions lie past the messages in one. So those must be in Kafka first. */
    private static void awaitOutboxes(BackupInventory inventory, QueryContext context) {
        Set<TableName> names = inventory
                .definitions()
                .flatMap(table -> Stream.concat(Stream.of(table.name()), table.target().stream()))
                .collect(Collectors.toSet());
        List<Table> written = context.snapshot()
                .tablesEverywhere()
                .filter(table -> names.contains(table.name()))
                .toList();
        OutboxBacklog.awaitSent(written, context.snapshot(), context, "No backup was made");
    }
}
