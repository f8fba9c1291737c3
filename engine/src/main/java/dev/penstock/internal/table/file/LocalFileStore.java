package dev.penstock.internal.table.file;

import com.google.common.base.CharMatcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.format.input.RandomAccessSource;
import dev.penstock.internal.parts.disk.UserFiles;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** The files of the table function {@code file()}. An address is a path within {@code user_files}. */
record LocalFileStore(UserFiles files, String pattern, QueryContext context) implements FileStore {

    /** Unlike a plain path, a choice of braces need not exist. A directory stands for its files. */
    @Override
    public List<Entry> list() {
        String whole = files.relative(pattern);
        if (Files.isRegularFile(real(whole))) {
            return List.of(entry(whole));
        }
        List<String> patterns = Glob.expand(pattern).stream()
                .map(files::relative)
                .map(name -> Files.isDirectory(real(name)) ? Path.of(name, "*").toString() : name)
                .filter(name -> Glob.hasWildcard(name) || name.equals(whole) || Files.exists(real(name)))
                .toList();
        return Glob.find(patterns, this::walk).stream().map(this::entry).toList();
    }

    private Path real(String name) {
        try {
            return files.real(name);
        } catch (IOException e) {
            throw unlistable(e);
        }
    }

    private void walk(Glob glob, Consumer<String> visitor) {
        try {
            files.walk(glob.prefix().substring(0, glob.prefix().lastIndexOf('/') + 1), glob.depth(), name -> {
                context.job().requireNotCancelled();
                visitor.accept(name);
            });
        } catch (IOException e) {
            throw unlistable(e);
        }
    }

    private PenstockException unlistable(IOException cause) {
        return new PenstockException(
                ErrorCode.CANNOT_OPEN_FILE, "Cannot look for " + SqlQuoting.string(pattern) + ": " + cause, cause);
    }

    private Entry entry(String name) {
        return new Entry(name, files.resolve(name).toString(), name);
    }

    @Override
    public Optional<OpenFile> open(Entry file) throws IOException {
        Path path = files.real(file.address());
        if (!Files.isRegularFile(path)) {
            if (context.settings().get(FileSettings.FILE_SKIP_MISSING)) {
                return Optional.empty();
            }
            throw new PenstockException(ErrorCode.FILE_DOESNT_EXIST, UserFiles.missing(file.address()));
        }
        Instant modified = Files.getLastModifiedTime(path).toInstant();
        FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS);
        RandomAccessSource ranges = RandomAccessSource.of(channel);
        long size = channel.size();
        return Optional.of(new OpenFile(
                OptionalLong.of(size),
                Optional.of(modified),
                () -> ranges.read(0, size),
                Optional.of(ranges),
                channel));
    }

    @Override
    public Entry target(Optional<String> partition) {
        return entry(files.relative(FileStore.forPartition(pattern, partition, CharMatcher.anyOf("*?{"))));
    }

    @Override
    public WriteMode writeMode(Entry file, OutputFileFormat encoding) throws IOException {
        Path path = files.real(file.address());
        boolean exists = Files.exists(path);
        if (context.settings().get(FileSettings.FILE_TRUNCATE) || (exists && Files.size(path) == 0)) {
            return WriteMode.REPLACE;
        }
        // Of two INSERTs that both find no file, only one may write the header.
        if (encoding.isAppendable() && (exists || !encoding.hasHeader())) {
            return WriteMode.APPEND;
        }
        if (context.settings().get(FileSettings.FILE_CREATE_NEW)) {
            return WriteMode.CREATE_NUMBERED;
        }
        if (exists) {
            throw new PenstockException(
                    ErrorCode.CANNOT_APPEND_TO_FILE,
                    "The file %s exists, and its format or compression lets no rows be added. Set %s = 1 to replace it, or %s = 1 to write another"
                            .formatted(file, FileSettings.FILE_TRUNCATE.name(), FileSettings.FILE_CREATE_NEW.name()));
        }
        return WriteMode.CREATE;
    }

    @Override
    public void publish(Entry file, WriteMode mode, OutputFileFormat encoding, Path content) throws IOException {
        for (Iterator<String> names = FileExtensions.numbered(file.address()).iterator(); ; ) {
            if (files.replace(names.next(), (present, next) -> write(present, next, mode, encoding, content))) {
                return;
            }
            if (mode == WriteMode.CREATE) {
                throw new PenstockException(
                        ErrorCode.ABORTED, "The file " + file + " was created while the INSERT ran. Repeat the INSERT");
            }
        }
    }

    private static boolean write(Path present, Path next, WriteMode mode, OutputFileFormat encoding, Path content)
            throws IOException {
        if (!Files.exists(present) || mode == WriteMode.REPLACE) {
            Files.move(content, next);
            return true;
        }
        if (mode != WriteMode.APPEND) {
            return false;
        }
        Files.copy(present, next);
        try (OutputStream end = Files.newOutputStream(next, StandardOpenOption.APPEND)) {
            if (encoding.isPlainLines() && !endsInLineFeed(next)) {
                end.write('\n');
            }
            Files.copy(content, end);
        }
        return true;
    }

    private static boolean endsInLineFeed(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            return file.size() == 0
                    || RandomAccessSource.of(file).read(file.size() - 1, 1).read() == '\n';
        }
    }
}
