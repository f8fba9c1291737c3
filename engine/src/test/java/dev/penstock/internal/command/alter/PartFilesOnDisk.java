package dev.penstock.internal.command.alter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

final class PartFilesOnDisk {
    private PartFilesOnDisk() {}

    /** Lists one directory at a time, since a walk fails when a file is deleted under it. */
    static List<Path> list(Path dataDirectory) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path table : children(dataDirectory.resolve("parts"))) {
            files.addAll(children(table));
        }
        return files;
    }

    private static List<Path> children(Path directory) throws IOException {
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.sorted().toList();
        }
    }
}
