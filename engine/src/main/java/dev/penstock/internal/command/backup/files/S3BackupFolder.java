package dev.penstock.internal.command.backup.files;

import static dev.penstock.spi.ErrorCode.BACKUP_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.table.file.S3Location;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects below one prefix. Each passes through a local file, from which a failed upload can be repeated. */
final class S3BackupFolder implements BackupFolder {
    /** The first object. Its random text tells its writer that the prefix is theirs. */
    private static final String CLAIM = "claim";

    private final ObjectStore store;
    private final S3Url url;
    private final String prefix;
    private final Path scratch;
    private final Set<String> written = new HashSet<>();
    private @Nullable String lastKey;

    /** The scratch directory is for temporary files. */
    S3BackupFolder(ObjectStore store, S3Url url, Path scratch) {
        this.store = store;
        this.url = url.withKey(CharMatcher.is('/').trimTrailingFrom(url.key()));
        this.prefix = S3Location.checkedKey(this.url.key()) + "/";
        this.scratch = scratch;
        if (this.url.key().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A backup cannot take a whole bucket. End the URL with a name for it");
        }
    }

    @Override
    public Address address() {
        String text = url.toString().replace("%", "%25");
        int name = text.lastIndexOf('/') + 1;
        return new Address(text.substring(0, name), text.substring(name));
    }

    @Override
    public void create() throws IOException {
        if (exists() || !claim()) {
            throw new PenstockException(
                    BACKUP_ALREADY_EXISTS,
                    "Backup " + address()
                            + " already exists. Choose another URL, or delete all objects below that one");
        }
    }

    /** An upload that was repeated after a lost reply finds its own object. */
    private boolean claim() throws IOException {
        byte[] own = UUID.randomUUID().toString().getBytes(UTF_8);
        Path file = Files.createTempFile(scratch, "backup", "");
        try {
            if (store.putIfAbsent(prefix + CLAIM, Files.write(file, own))) {
                return true;
            }
        } finally {
            Files.delete(file);
        }
        try (InputStream stored = open(CLAIM)) {
            return Arrays.equals(stored.readNBytes(own.length), own);
        }
    }

    @Override
    public FileChecksum write(String file, InputStream input) throws IOException {
        Path copy = Files.createTempFile(scratch, "backup", "");
        try {
            FileChecksum contents;
            try (OutputStream output = Files.newOutputStream(copy)) {
                contents = FileChecksum.copy(input, output);
            }
            written.add(prefix + file);
            store.put(prefix + file, copy);
            return contents;
        } finally {
            Files.delete(copy);
        }
    }

    @Override
    public void writeLast(String file, InputStream input) throws IOException {
        lastKey = prefix + file;
        write(file, input);
    }

    @Override
    public void delete(List<String> files) {
        store.delete(files.stream().map(file -> prefix + file).toList());
    }

    @Override
    public void discard() {
        if (lastKey != null) {
            store.delete(List.of(lastKey));
        }
        store.delete(List.copyOf(written));
        store.delete(List.of(prefix + CLAIM));
    }

    @Override
    public boolean exists() {
        try (Stream<ObjectStore.ObjectInfo> objects = store.list(prefix)) {
            // A console makes an empty object for a new folder.
            return objects.anyMatch(object -> !object.key().equals(prefix));
        }
    }

    @Override
    public InputStream open(String file) throws IOException {
        try {
            return store.get(prefix + file);
        } catch (ObjectStoreException e) {
            if (e.reason() == ObjectStoreException.Reason.NO_SUCH_KEY) {
                throw new NoSuchFileException(file);
            }
            throw e;
        }
    }
}
