package dev.penstock.internal.parts.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What tells a data directory from a copy of it: the inode of one of its files, its device, and the machine's boot id.
 *
 * <p>A copy of the files has another inode. A snapshot of the volume has the same inode, but another device or boot id,
 * as the original has after a reboot.
 *
 * @param file holds the fingerprint
 * @param subject a file of the directory that is never replaced
 */
public record DirectoryFingerprint(Path file, Path subject, DurableFiles disk) {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryFingerprint.class);
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    public enum Verdict {
        ORIGINAL,
        COPY,
        UNKNOWN
    }

    public Verdict verdict() {
        try {
            if (!Files.exists(file) || !Files.exists(subject)) {
                return Verdict.UNKNOWN;
            }
            String recorded = Files.readString(file, ISO_8859_1);
            if (!recorded.startsWith(inode() + " ")) {
                return Verdict.COPY;
            }
            return recorded.equals(actual()) ? Verdict.ORIGINAL : Verdict.UNKNOWN;
        } catch (IOException e) {
            throw DataDirectory.unwritable(file, e);
        }
    }

    /** Makes this directory an original. If that fails, as on a full disk, the next start only has the same doubts again. */
    public void update() {
        if (verdict() == Verdict.ORIGINAL) {
            return;
        }
        Path unfinished = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.deleteIfExists(unfinished);
            disk.write(unfinished, actual().getBytes(ISO_8859_1));
            disk.sync(unfinished);
            disk.rename(unfinished, file);
            disk.sync(requireNonNull(file.getParent()));
        } catch (IOException e) {
            LOG.warn("Cannot write {}: {}", file, e.toString());
        }
    }

    private Object inode() throws IOException {
        return Files.getAttribute(subject, "unix:ino");
    }

    /** Only Linux has a boot id. Elsewhere, each start may be one on another machine. */
    private String actual() throws IOException {
        String boot = Files.exists(BOOT_ID)
                ? Files.readAllLines(BOOT_ID).get(0)
                : "process-" + ProcessHandle.current().pid();
        return inode() + " " + Files.getAttribute(subject, "unix:dev") + " " + boot + "\n";
    }
}
