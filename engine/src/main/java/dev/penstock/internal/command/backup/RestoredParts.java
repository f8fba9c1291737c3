package dev.penstock.internal.command.backup;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.command.alter.UncommittedParts;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.parts.s3.UploadTarget;
import dev.penstock.internal.table.query.QueryContext;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The parts of one RESTORE, on their way from the backup to the commit. A file that belongs on S3 or on other nodes is sent
 * there at once, so this node needs room only for its own tables.
 */
final class RestoredParts {
    private record Copy(Part part, boolean isDetached) {}

    private final Map<UUID, BackupFiles> sources;
    private final UncommittedParts newFiles;
    private final QueryContext context;
    private final List<Copy> copies = new ArrayList<>();

    /**
     * @param sources the backup that has each part's file, by the part's id
     * @param context its snapshot already has the restored tables
     */
    RestoredParts(Map<UUID, BackupFiles> sources, UncommittedParts newFiles, QueryContext context) {
        this.sources = sources;
        this.newFiles = newFiles;
        this.context = context;
    }

    void copy(RestoredTable restored) throws IOException {
        for (Part part : restored.contents().parts()) {
            copies.add(new Copy(copy(part, restored.table()), false));
        }
        for (Part part : restored.contents().detachedParts()) {
            copies.add(new Copy(copy(part, restored.table()), true));
        }
    }

    /** A part keeps its block numbers, which decide which row is the last, and which token goes with which part. */
    private Part copy(Part part, Table table) throws IOException {
        context.job().requireNotCancelled();
        Optional<UploadTarget> target = target(part, table);
        NewPart file = newFiles.add(requireNonNull(sources.get(part.id()))
                .copy(part, table.id(), context.parts())
                .withTarget(target));
        Snapshot snapshot = context.snapshot();
        if (target.isPresent() || snapshot.table(table.id()).isEmpty()) {
            newFiles.sendAhead(file, snapshot.hosts(table.id()));
        }
        return file.asPart(
                part.firstBlock(), part.lastBlock(), part.level(), Instant.ofEpochMilli(part.createdMillis()));
    }

    /** A part returns to the disk that it had been moved to, if the table still has that disk. */
    private Optional<UploadTarget> target(Part part, Table table) {
        S3Disks disks = context.parts().disks();
        return disks.policy(table).disks().contains(part.diskName())
                ? S3Disks.anyOf(table, List.of(part.diskName()))
                : disks.targetFor(table, part.sizeBytes(), List.of());
    }

    void addTo(Transaction transaction) {
        for (Copy copy : copies) {
            Part part = transaction.located(copy.part());
            transaction.put(
                    copy.isDetached() ? StoreKey.detached(part.table()).child(part.id()) : StoreKey.of(part), part);
        }
    }
}
