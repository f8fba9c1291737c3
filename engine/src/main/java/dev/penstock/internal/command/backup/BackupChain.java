package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.BACKUP_NOT_FOUND;
import static dev.penstock.spi.ErrorCode.NO_BASE_BACKUP;
import static dev.penstock.spi.ErrorCode.WRONG_BASE_BACKUP;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.backup.files.BackupFolder;
import dev.penstock.internal.command.backup.files.BackupFolders;
import dev.penstock.internal.meta.catalog.Part;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Follows an incremental backup to its base, and on to that one's, to find the files of its parts. */
record BackupChain(BackupFolders folders) {
    /** A backup whose inventory has been read. */
    record Link(BackupFiles files, BackupFiles.Contents contents) {
        BackupFolder.Address address() {
            return files.folder().address();
        }

        Set<UUID> partIds() {
            return contents.inventory().parts().map(Part::id).collect(Collectors.toSet());
        }
    }

    static Link read(BackupFolder folder) throws IOException {
        BackupFiles files = new BackupFiles(folder);
        return new Link(files, files.read());
    }

    /**
     * The backup that has the file of each part, by the part's id. It goes back only as far as the parts do.
     *
     * @param parts the first backup lists them all
     * @param firstBase where that backup's base lies, if not where the backup says
     */
    Map<UUID, BackupFiles> locate(Set<UUID> parts, Link first, Optional<BackupFolder> firstBase) throws IOException {
        Map<UUID, BackupFiles> found = new HashMap<>();
        Set<UUID> wanted = new HashSet<>(parts);
        Link link = first;
        for (Optional<BackupFolder> given = firstBase; !wanted.isEmpty(); given = Optional.empty()) {
            for (UUID part : wanted) {
                found.put(part, link.files());
            }
            BackupInventory.BaseReference reference =
                    link.contents().inventory().base();
            if (reference == null) {
                break;
            }
            link = base(link, reference, given);
            wanted.retainAll(link.partIds());
        }
        return found;
    }

    private Link base(Link backup, BackupInventory.BaseReference reference, Optional<BackupFolder> given)
            throws IOException {
        BackupFolder folder = given.orElseGet(() -> folders.at(reference.seenFrom(backup.address())));
        String advice =
                "Put the base back, or name the new place of a direct base with RESTORE ... SETTINGS base_backup";
        Link base;
        try {
            base = read(folder);
        } catch (PenstockException e) {
            throw e.errorCode() != BACKUP_NOT_FOUND
                    ? e
                    : new PenstockException(
                            NO_BASE_BACKUP,
                            "Backup %s is incremental, and its base %s does not exist. %s"
                                    .formatted(backup.address(), folder.address(), advice),
                            e);
        }
        if (!base.contents().fingerprint().equals(reference.fingerprint())) {
            throw new PenstockException(
                    WRONG_BASE_BACKUP,
                    "Backup %s was made on top of another backup than the one that is now at %s. %s"
                            .formatted(backup.address(), folder.address(), advice));
        }
        return base;
    }
}
