package dev.penstock.internal.command.backup.files;

import static dev.penstock.spi.ErrorCode.BACKUP_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.PenstockException;
import dev.penstock.internal.parts.disk.DurableFiles;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A directory inside {@code backup_dir}. Only the owner can read any of it, as in the data directory. */
final class LocalBackupFolder implements BackupFolder {
    private static final Pattern NAME = Pattern.compile("\\w[\\w.:+=@-]{0,199}/?");

    private final Path root;
    private final Path directory;
    private final DurableFiles disk;
    private @Nullable Path lastFile;

    LocalBackupFolder(Path root, String name, DurableFiles disk) {
        if (!NAME.matcher(name).matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    SqlQuoting.string(name)
                            + " cannot name a backup, which is one directory inside backup_dir. Use up to 200 letters, digits and _ . : + = @ -, with a letter or a digit first");
        }
        this.root = root.toAbsolutePath();
        this.directory = this.root.resolve(name);
        this.disk = disk;
    }

    @Override
    public Address address() {
        return new Address("", directory.getFileName().toString());
    }

    @Override
    public void create() throws IOException {
        Files.createDirectories(root, permissions("rwx------"));
        try {
            Files.createDirectory(directory, permissions("rwx------"));
        } catch (FileAlreadyExistsException e) {
            throw new PenstockException(
                    BACKUP_ALREADY_EXISTS,
                    "Backup " + address() + " already exists. Choose another name, or delete " + directory,
                    e);
        }
    }

    @Override
    public FileChecksum write(String file, InputStream input) throws IOException {
        Path path = directory.resolve(file);
        Files.deleteIfExists(path);
        FileChecksum contents;
        try (OutputStream output = Files.newOutputStream(Files.createFile(path, permissions("rw-------")))) {
            contents = FileChecksum.copy(input, output);
        }
        disk.sync(path);
        return contents;
    }

    @Override
    public void writeLast(String file, InputStream input) throws IOException {
        String unfinished = file + ".new";
        write(unfinished, input);
        disk.sync(directory);
        lastFile = directory.resolve(file);
        disk.rename(directory.resolve(unfinished), lastFile);
        disk.sync(directory);
        disk.sync(root);
        if (root.getParent() != null && Files.isReadable(root.getParent())) {
            disk.sync(root.getParent());
        }
    }

    @Override
    public void delete(List<String> files) throws IOException {
        for (String file : files) {
            disk.delete(directory.resolve(file));
        }
    }

    @Override
    public void discard() throws IOException {
        if (lastFile != null) {
            disk.delete(lastFile);
        }
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    @Override
    public boolean exists() {
        return Files.isDirectory(directory);
    }

    @Override
    public InputStream open(String file) throws IOException {
        return Files.newInputStream(directory.resolve(file));
    }

    private static FileAttribute<?> permissions(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }
}
