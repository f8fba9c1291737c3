package dev.penstock.server.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary directory that is deleted with its contents on close. */
final class TemporaryDirectory implements AutoCloseable {
    private final Path root;

    TemporaryDirectory() throws IOException {
        root = Files.createTempDirectory("penstock-demo-");
    }

    Path resolve(String name) {
        return root.resolve(name);
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
