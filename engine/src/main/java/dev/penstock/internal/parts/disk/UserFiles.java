package dev.penstock.internal.parts.disk;

import com.google.common.util.concurrent.Striped;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The files that SQL may name. Neither a path nor a symbolic link can lead outside their directory. */
public final class UserFiles {

    /** Makes the new content of a file. */
    public interface Update {
        /**
         * Returns false to change nothing.
         *
         * @param present the file, which may not exist
         * @param next the file to create
         */
        boolean write(Path present, Path next) throws IOException;
    }

    /** How schemas that were written for ClickHouse spell the directory. */
    private static final Pattern DIRECTORY_PREFIX = Pattern.compile("^(/var/lib/clickhouse/|\\./)?user_files/+");

    /** Starts the name of a file that is being written, or whose writer has crashed. */
    private static final String UNFINISHED = ".penstock-";

    private final Path directory;
    private final DurableFiles disk = new LocalDurableFiles();
    private final Striped<Lock> writers = Striped.lock(64);

    public UserFiles(Path directory) {
        this.directory = directory.toAbsolutePath().normalize();
    }

    /** Refuses a name that leads outside, whether or not its file exists. */
    public Path resolve(String name) {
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

    /** The name as the path within the directory. */
    public String relative(String name) {
        return directory.relativize(resolve(name)).toString();
    }

    /** Where the links of a name lead, as far as it exists. */
    public Path real(String name) throws IOException {
        Path path = resolve(name);
        Path existing = path;
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
            existing = Objects.requireNonNull(existing.getParent());
        }
        if (!Files.exists(existing)) {
            // Telling a broken link from one that leads outside would tell which files exist there.
            throw outside(name);
        }
        return requireWithin(directory.toRealPath(), existing.toRealPath().resolve(existing.relativize(path)), name);
    }

    public InputStream open(String name) throws IOException {
        Path path = real(name);
        if (!Files.isRegularFile(path)) {
            throw new PenstockException(ErrorCode.CANNOT_OPEN_FILE, missing(name));
        }
        return Files.newInputStream(path, LinkOption.NOFOLLOW_LINKS);
    }

    public static String missing(String name) {
        return "The file " + SqlQuoting.string(name) + " is not in user_files in the data directory";
    }

    /** Tells the relative names of the files below a subdirectory. It enters no link that leads outside. */
    public void walk(String subdirectory, int depth, Consumer<String> visitor) throws IOException {
        if (!Files.isDirectory(real(subdirectory))) {
            return;
        }
        Path root = directory.toRealPath();
        Files.walkFileTree(
                resolve(subdirectory), Set.of(FileVisitOption.FOLLOW_LINKS), depth, new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult preVisitDirectory(Path path, BasicFileAttributes attributes)
                            throws IOException {
                        return path.toRealPath().startsWith(root)
                                ? FileVisitResult.CONTINUE
                                : FileVisitResult.SKIP_SUBTREE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path path, BasicFileAttributes attributes) {
                        if (attributes.isRegularFile()
                                && !path.getFileName().toString().startsWith(UNFINISHED)) {
                            visitor.accept(directory.relativize(path).toString());
                        }
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFileFailed(Path path, IOException failure) throws IOException {
                        return failure instanceof FileSystemLoopException || failure instanceof NoSuchFileException
                                ? FileVisitResult.CONTINUE
                                : super.visitFileFailed(path, failure);
                    }
                });
    }

    /** Readers, and a start after a crash, find the old content or all of the new. Returns what the update does. */
    public boolean replace(String name, Update update) throws IOException {
        Path path = real(name);
        if (Files.isDirectory(path)) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS, SqlQuoting.string(name) + " is a directory. Name a file");
        }
        Path parent = Files.createDirectories(Objects.requireNonNull(path.getParent()));
        Path next = parent.resolve(UNFINISHED + UUID.randomUUID());
        Lock lock = writers.get(path);
        lock.lock();
        try {
            if (!update.write(path, next)) {
                return false;
            }
            disk.sync(next);
            disk.rename(next, path);
            // The directories above may be new too.
            for (Path each = parent; each != null && each.startsWith(directory.toRealPath()); each = each.getParent()) {
                disk.sync(each);
            }
            return true;
        } finally {
            lock.unlock();
            disk.delete(next);
        }
    }

    private static Path requireWithin(Path root, Path path, String name) {
        if (!path.startsWith(root)) {
            throw outside(name);
        }
        return path;
    }

    private static PenstockException outside(String name) {
        return new PenstockException(
                ErrorCode.PATH_ACCESS_DENIED,
                "The file " + SqlQuoting.string(name) + " lies outside user_files in the data directory. Put it there");
    }
}
