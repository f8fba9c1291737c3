package dev.penstock.internal.format.schema;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;

/** Reads files from the format schema directory. Neither a file name nor a symbolic link can lead outside it. */
public final class SchemaFiles {
    private final Path directory;

    SchemaFiles(Path directory) {
        this.directory = directory.toAbsolutePath().normalize();
    }

    /** The text of a file, if there is one. */
    public Optional<String> read(String name) {
        try {
            Path path = directory.resolve(name).normalize();
            requireWithin(directory, path, name);
            if (!Files.isRegularFile(path)) {
                return Optional.empty();
            }
            Path real = path.toRealPath();
            requireWithin(directory.toRealPath(), real, name);
            if (Files.size(real) > SchemaSources.MAXIMUM_BYTES) {
                throw new PenstockException(
                        LIMIT_EXCEEDED,
                        "The schema file %s is larger than the limit of %d MiB"
                                .formatted(SqlQuoting.string(name), SchemaSources.MAXIMUM_MEBIBYTES));
            }
            return Optional.of(new String(Files.readAllBytes(real), UTF_8));
        } catch (IOException | InvalidPathException e) {
            throw new PenstockException(
                    CANNOT_OPEN_FILE, "Cannot read the schema file " + SqlQuoting.string(name) + ": " + e, e);
        }
    }

    /** The name of a file, with the format's extension if it has none. */
    public static String withExtension(String name, String extension) {
        return name.lastIndexOf('.') > name.lastIndexOf('/') ? name : name + extension;
    }

    public static PenstockException missing(ErrorCode code, String name) {
        return new PenstockException(
                code, "The schema file " + SqlQuoting.string(name) + " is not in format_schemas in the data directory");
    }

    private static void requireWithin(Path root, Path path, String name) {
        if (!path.startsWith(root)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The schema file %s lies outside format_schemas in the data directory. Put it there"
                            .formatted(SqlQuoting.string(name)));
        }
    }
}
