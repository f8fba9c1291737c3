package dev.penstock.internal.parts.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Tells a data directory from a copy of it. A copy has the same bytes, but its files have other inodes. A rename keeps
 * them, and so does a snapshot of the whole volume, which therefore passes for the original.
 *
 * @param file holds the number. It is not synced, so after a power cut it may say nothing
 * @param subject a file of the directory that is never replaced
 */
public record InodeRecord(Path file, Path subject) {
    public boolean showsCopy() {
        try {
            String recorded = recorded();
            return recorded.endsWith("\n") && Files.exists(subject) && !recorded.equals(actual());
        } catch (IOException e) {
            throw DataDirectory.unwritable(file, e);
        }
    }

    /** Makes this directory an original. */
    public void update() {
        try {
            if (!recorded().equals(actual())) {
                Files.writeString(file, actual(), ISO_8859_1);
            }
        } catch (IOException e) {
            throw DataDirectory.unwritable(file, e);
        }
    }

    private String recorded() throws IOException {
        return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
    }

    private String actual() throws IOException {
        return Files.getAttribute(subject, "unix:ino") + "\n";
    }
}
