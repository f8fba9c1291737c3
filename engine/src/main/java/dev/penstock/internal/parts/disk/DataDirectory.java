package dev.penstock.internal.parts.disk;

import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FORMAT_VERSION;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.DiskReserve;
import dev.penstock.internal.meta.catalog.StoreHead;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directory of one node, locked for as long as this is open. It records which store it belongs to and that store's
 * last commit, because with any other store its parts would look like orphans.
 */
public final class DataDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
    private static final int FORMAT_VERSION = 1;
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");
    private static final int STICKY_BIT = 1 << 9;

    /** Closing any channel to a file ends all of a process's locks on it, so no second one may be opened. */
    private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final DurableFiles disk;
    private final Path realRoot;
    private @Nullable FileChannel lock;
    private final DiskReserve reserve;
    private final PartFiles parts;
    private final Properties identity = new Properties();
    private final AtomicBoolean closed = new AtomicBoolean();

    public DataDirectory(Path path, DurableFiles disk) {
        this.root = path.toAbsolutePath().normalize();
        this.disk = disk;

        try {
            realRoot = Files.createDirectories(root).toRealPath();
        } catch (IOException e) {
            throw unwritable(root, e);
        }
        this.reserve = new DiskReserve(root);
        this.parts = new PartFiles(root.resolve("parts"), root.resolve("incoming"), disk, reserve);
        if (!LOCKED_HERE.add(realRoot)) {
            throw inUse();
        }
        try {
            makePrivate();
            takeLock();
            readIdentity();
            Files.createDirectories(parts.root());
            Files.createDirectories(schemaDirectory());
            Files.createDirectories(userFilesDirectory());
            clear(spillDirectory(), "duckdb_temp");
            clear(backgroundSpillDirectory(), "duckdb_temp");
            clear(root.resolve("incoming"), "part");
            clear(transferDirectory(), "");
            clear(cacheDirectory(), "");
            reserve.releaseForStart();
        } catch (IOException | RuntimeException e) {
            close();
            throw e instanceof PenstockException refusal ? refusal : unwritable(root, e);
        }
    }

    /** The store holds the secrets that SQL gave, and the parts hold the rows that users' passwords guard. */
    private void makePrivate() throws IOException {
        if (Files.getPosixFilePermissions(root).equals(OWNER_ONLY)) {
            return;
        }
        String advice =
                ". Make it this user's own, or move what Penstock keeps there to a directory inside it, and give that as data_dir";
        // As root, this would otherwise lock everyone else out of /tmp.
        if (((int) Files.getAttribute(root, "unix:mode") & STICKY_BIT) != 0) {
            throw new PenstockException(
                    CANNOT_OPEN_FILE,
                    "A data directory gets mode 700, but " + root + " has the sticky bit of a shared one" + advice);
        }
        try {
            Files.setPosixFilePermissions(root, OWNER_ONLY);
        } catch (IOException e) {
            throw new PenstockException(
                    CANNOT_OPEN_FILE, "The data directory cannot be given mode 700: " + e.getMessage() + advice, e);
        }
    }

    private void takeLock() throws IOException {
        lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            throw inUse();
        }
    }

    private PenstockException inUse() {
        return new PenstockException(
                CANNOT_OPEN_FILE, "Another Penstock is using " + root + ". Stop it, or choose another data directory");
    }

    private void readIdentity() throws IOException {
        if (!Files.exists(identityFile())) {
            return;
        }
        try (InputStream input = Files.newInputStream(identityFile())) {
            identity.load(input);
        }
        String format = identity.getProperty("format", "unknown");
        if (!format.equals(Integer.toString(FORMAT_VERSION))) {
            throw new PenstockException(
                    UNKNOWN_FORMAT_VERSION,
                    "%s is in format %s, and this Penstock reads format %d. Use the newer release that wrote it"
                            .formatted(root, format, FORMAT_VERSION));
        }
    }

    private static void clear(Path directory, String prefix) throws IOException {
        Files.createDirectories(directory);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, prefix + "*")) {
            for (Path file : files) {
                MoreFiles.deleteRecursively(file, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }

    public PartFiles parts() {
        return parts;
    }

    public DiskReserve reserve() {
        return reserve;
    }

    public Path storeFile() {
        return root.resolve("store.sqlite");
    }

    public Path schemaDirectory() {
        return root.resolve("format_schemas");
    }

    /** The only files that a dictionary or the table function {@code file} may use. */
    public Path userFilesDirectory() {
        return root.resolve("user_files");
    }

    /** Where the store of a lone node lies once its entries have moved to ZooKeeper. */
    public Path movedStoreFile() {
        return root.resolve("store.sqlite.moved");
    }

    /** Keeps a lone node from starting here. */
    public void retireStoreFile() {
        try {
            disk.rename(storeFile(), movedStoreFile());
            disk.sync(root);
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    public Path root() {
        return root;
    }

    /** The node that the directory belongs to, unless it is new. */
    public Optional<UUID> host() {
        return Optional.ofNullable(identity.getProperty("host")).map(UUID::fromString);
    }

    /** For system.query_log and system.part_log. */
    public Path logDirectory() {
        return root.resolve("system_logs");
    }

    /** For ranges of remote parts. It is emptied at each start, since nothing records which ranges its files have. */
    public Path cacheDirectory() {
        return root.resolve("filesystem_cache");
    }

    /** For the manifests that the Iceberg catalog writes. */
    public Path icebergDirectory() {
        return root.resolve("iceberg");
    }

    public Path spillDirectory() {
        return root.resolve("spill");
    }

    /** For Parquet files on their way to or from a client. */
    public Path transferDirectory() {
        return root.resolve("spill-parquet");
    }

    public Path backgroundSpillDirectory() {
        return root.resolve("spill-background");
    }

    /** Refuses a store that this directory does not belong to, or an older copy of the right store. */
    public void requireStore(Optional<StoreHead> head) {
        Optional<String> store = head.map(found -> found.store().toString());
        String expected = identity.getProperty("store");
        if (expected == null) {
            if (!parts.list().isEmpty()) {
                throw mismatch("holds parts, but its file " + identityFile().getFileName() + " is missing");
            }
        } else if (!store.equals(Optional.of(expected))) {
            throw mismatch("belongs to store " + expected + ", but the store is " + store.orElse("empty"));
        } else if (recordedCommit() > head.orElseThrow().commit()) {
            throw mismatch("has seen commit " + recordedCommit() + ", but the store ends at commit "
                    + head.orElseThrow().commit());
        }
    }

    /** Binds a new directory to its store and its node. It syncs at every start, since an earlier one may have ended before it did. */
    public void adopt(UUID store, UUID host) {
        Path unfinished = root.resolve("identity.new");
        try {
            if (identity.isEmpty()) {
                disk.write(
                        unfinished,
                        "format=%s\nstore=%s\nhost=%s\n"
                                .formatted(FORMAT_VERSION, store, host)
                                .getBytes(UTF_8));
                disk.sync(unfinished);
                disk.rename(unfinished, identityFile());
            }
            disk.sync(root);
            if (root.getParent() != null && Files.isReadable(root.getParent())) {
                disk.sync(root.getParent());
            }
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    /** Not synced: after a power cut the record may be behind the store, which is harmless, but it is never ahead. */
    public void recordCommit(long commit) {
        try {
            disk.write(
                    commitFile(), String.format(Locale.ROOT, "%019d\n", commit).getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn("Cannot write {}: {}", commitFile(), e.toString());
        }
    }

    private long recordedCommit() {
        try {
            String text = Files.exists(commitFile())
                    ? Files.readString(commitFile(), ISO_8859_1).strip()
                    : "";
            return text.matches("[0-9]{19}") ? Long.parseLong(text) : 0;
        } catch (IOException e) {
            throw unwritable(commitFile(), e);
        }
    }

    public DirectoryFingerprint fingerprint() {
        return new DirectoryFingerprint(root.resolve("fingerprint"), identityFile(), disk);
    }

    private Path identityFile() {
        return root.resolve("identity");
    }

    private Path commitFile() {
        return root.resolve("last-commit");
    }

    private PenstockException mismatch(String problem) {
        return new PenstockException(
                CORRUPTED_DATA,
                "The data directory " + root + " " + problem
                        + ". Nothing was deleted. In a cluster, check the address and the root of --keeper."
                        + " Otherwise restore the directory and its store from the same backup");
    }

    static PenstockException unwritable(Path path, Exception cause) {
        return new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot use " + path + ": " + cause, cause);
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            if (lock != null) {
                lock.close();
            }
        } catch (IOException e) {
            throw unwritable(root, e);
        } finally {
            LOCKED_HERE.remove(realRoot);
        }
    }
}
