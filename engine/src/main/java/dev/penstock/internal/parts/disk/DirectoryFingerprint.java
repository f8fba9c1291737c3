package dev.penstock.internal.parts.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What tells a data directory from a copy of it: the inode of one of its files, its device, and the machine's boot id.
 *
 * <p>A copy of the files has another inode. A snapshot of the volume has the same inode, but another device or boot id,
 * as the original has after a reboot.
 *
 * @param file holds the fingerprint. It is not synced, so after a power cut it may say nothing
 * @param subject a file of the directory that is never replaced
 */
public record DirectoryFingerprint(Path file, Path subject) {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    public enum Verdict {
        ORIGINAL,
        COPY,
        UNKNOWN
    }

    public Verdict verdict() {
        try {
            String recorded = Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
            if (!recorded.endsWith("\n") || !Files.exists(subject)) {
                return Verdict.UNKNOWN;
            }
            if (!recorded.startsWith(inode() + " ")) {
                return Verdict.COPY;
            }
            return recorded.equals(actual()) ? Verdict.ORIGINAL : Verdict.UNKNOWN;
        } catch (IOException e) {
            throw DataDirectory.unwritable(file, e);
        }
    }

    /** Makes this directory an original. */
    public void update() {
        try {
            Files.writeString(file, actual(), ISO_8859_1);
        } catch (IOException e) {
            throw DataDirectory.unwritable(file, e);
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
