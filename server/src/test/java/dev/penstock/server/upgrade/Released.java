package dev.penstock.server.upgrade;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * What release 0.1.0 stored. {@code released/0.1.0.zip} is the output of {@code released/make.sh}, beside it, run on a build
 * of commit 3bff016. The script has the statements, and the archive is never edited or made again.
 */
final class Released {
    private Released() {}

    /** Unpacks the entries whose names start with one of the directories. */
    static void unpack(Path target, String... directories) throws IOException {
        try (ZipInputStream archive = new ZipInputStream(Released.class.getResourceAsStream("/released/0.1.0.zip"))) {
            for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                if (Stream.of(directories).anyMatch(Path.of(entry.getName())::startsWith)) {
                    Path file = target.resolve(entry.getName());
                    Files.createDirectories(file.getParent());
                    Files.copy(archive, file);
                }
            }
        }
    }
}
