package dev.penstock.internal.table.merge;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.disk.DamagedCopyException;
import dev.penstock.internal.parts.parquet.LegacyPageRepair;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Takes a part to another disk. The copy is a new part with the old one's name and age, so a move is committed, replicated and
 * cleaned up as a merge is.
 */
public record PartMove(Part part, NewPart copy) {
    /** Writes the copy, for any of the disks. The caller hands it to a commit, or deletes it. */
    public static PartMove prepare(Part part, Table table, List<String> disks, PartStore files) {
        PartId id = new PartId(part.table(), UUID.randomUUID());
        try {
            return new PartMove(
                    part, NewPart.copyOf(part, id, copy(part, id, files)).withTarget(S3Disks.anyOf(table, disks)));
        } catch (RuntimeException | Error e) {
            files.delete(id);
            throw e;
        }
    }

    /** Nothing looks at an object again for pages that need a repair, so that is done now. */
    private static FileChecksum copy(Part part, PartId id, PartStore files) {
        if (files.isLocal(part)) {
            try (PinnedFile file = files.open(part)) {
                if (LegacyPageRepair.isNeeded(file.path())) {
                    LegacyPageRepair.copy(file.path(), files.create(id));
                    return files.measure(id);
                }
            }
        }
        try {
            files.copy(part, id);
            return part.contents();
        } catch (DamagedCopyException e) {
            throw new PenstockException(
                    CORRUPTED_DATA,
                    "Part " + part.name() + " is damaged, so it was not moved. Restore it, or drop it",
                    e);
        } catch (IOException e) {
            throw new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot copy part " + part.name() + ": " + e, e);
        }
    }

    public void addTo(Transaction transaction) {
        if (Replay.partsRead(part.table(), transaction.snapshot()).test(part)) {
            throw new PenstockException(
                    ABORTED, "A POPULATE or a REBUILD is reading the table. Wait until it has ended in system.replays");
        }
        Part moved = copy.asPart(
                part.firstBlock(), part.lastBlock(), part.level(), Instant.ofEpochMilli(part.createdMillis()));
        new LineageRecorder(transaction).merge(List.of(part), Optional.of(moved));
    }
}
