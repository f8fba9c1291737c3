package dev.penstock.internal.table.dictionary;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Opens the files that SQL may name. Neither a path nor a symbolic link can lead outside their directory. */
final class UserFiles {
    /** How schemas that were written for ClickHouse spell the directory. */
    private static final Pattern DIRECTORY_PREFIX = Pattern.compile("^(/var/lib/clickhouse/|\\./)?user_files/+");

    private final Path directory;

    UserFiles(Path directory) {
        this.directory = directory.toAbsolutePath().normalize();
    }

    /** Refuses a name that leads outside, whether or not its file exists. */
    Path resolve(String name) {
        try {
            return requireWithin(
                    directory,
                    directory
                            .resolve(DIRECTORY_PREFIX.matcher(name).replaceFirst(""))
                            .normalize(),
                    name);
        } catch (InvalidPathException e) {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, SqlQuoting.string(name) + " is no valid path", e);
        }
    }

    InputStream open(String name) throws IOException {
        Path path = resolve(name);
        if (!Files.isRegularFile(path)) {
            throw new PenstockException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "The file " + SqlQuoting.string(name) + " is not in user_files in the data directory");
        }
        return Files.newInputStream(
                requireWithin(directory.toRealPath(), path.toRealPath(), name), LinkOption.NOFOLLOW_LINKS);
    }

    private static Path requireWithin(Path root, Path path, String name) {
        if (!path.startsWith(root)) {
            throw new PenstockException(
                    ErrorCode.PATH_ACCESS_DENIED,
                    "The file " + SqlQuoting.string(name)
                            + " lies outside user_files in the data directory. Put it there");
        }
        return path;
    }
}
