package dev.penstock.internal.parts.disk;

import com.google.common.io.ByteStreams;
import dev.penstock.internal.exec.job.DiskReserve;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Parquet files, at {@code parts/<table id>/<part id>.parquet}. */
public final class PartFiles {
    private static final Logger LOG = LoggerFactory.getLogger(PartFiles.class);
    private static final String ID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    private static final Pattern OWN_PATH = Pattern.compile("(" + ID + ")[/\\\\](" + ID + ")\\.parquet");

    private final Path root;
    private final Path incoming;
    private final DurableFiles disk;
    private final DiskReserve reserve;
    private final Set<Path> durableDirectories = ConcurrentHashMap.newKeySet();

    PartFiles(Path root, Path incoming, DurableFiles disk, DiskReserve reserve) {
        this.reserve = reserve;
        this.root = root;
        this.incoming = incoming;
        this.disk = disk;
    }

    public Path root() {
        return root;
    }

    public Path path(PartId id) {
        return path(root, id);
    }

    /** Where a node whose parts lie below that root has the file. */
    public static Path path(Path root, PartId id) {
        return root.resolve(id.table().toString()).resolve(id.part() + ".parquet");
    }

    /** The path for a new part, in a directory that exists. It fails on a full disk. */
    public Path prepare(PartId id) {
        reserve.requireRoomForPart();
        try {
            Files.createDirectories(directory(id.table()));
        } catch (IOException e) {
            throw DataDirectory.unwritable(directory(id.table()), e);
        }
        return path(id);
    }

    /** Gives a file of the same table a second name. Returns false if the file system cannot. */
    public boolean link(Path existing, PartId id) {
        try {
            Files.createLink(path(id), existing);
            return true;
        } catch (IOException | UnsupportedOperationException e) {
            LOG.debug("{} cannot be linked", existing, e);
            return false;
        }
    }

    public FileChecksum measure(PartId id) {
        try (InputStream input = Files.newInputStream(path(id))) {
            return FileChecksum.copy(input, OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw DataDirectory.unwritable(path(id), e);
        }
    }

    public InputStream read(PartId id, ByteRange range) throws IOException {
        SeekableByteChannel file = Files.newByteChannel(path(id));
        return ByteStreams.limit(Channels.newInputStream(file.position(range.start())), range.length());
    }

    /** Stores a part that comes from another node, and syncs it. It gets its name only once it is known to be whole. */
    public void receive(PartId id, FileChecksum expected, InputStream input) throws IOException {
        reserve.requireRoomForPart();
        Path unfinished = Files.createTempFile(incoming, "part", "");
        try {
            try (OutputStream output = Files.newOutputStream(unfinished)) {
                if (!FileChecksum.copy(ByteStreams.limit(input, expected.sizeBytes()), output)
                        .equals(expected)) {
                    throw new DamagedCopyException();
                }
            }
            disk.sync(unfinished);
            disk.rename(unfinished, prepare(id));
            syncNames(Set.of(directory(id.table())));
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    /** Makes the files, and every name on the way to them, survive a power cut. */
    public void sync(Collection<PartId> files) {
        try {
            for (PartId file : files) {
                disk.sync(path(file));
            }
            syncNames(
                    files.stream().map(file -> directory(file.table())).collect(Collectors.toCollection(TreeSet::new)));
        } catch (IOException e) {
            throw DataDirectory.unwritable(root, e);
        }
    }

    private void syncNames(Set<Path> directories) throws IOException {
        for (Path directory : directories) {
            disk.sync(directory);
        }
        if (!durableDirectories.containsAll(directories)) {
            disk.sync(root);
            durableDirectories.addAll(directories);
        }
    }

    public void delete(PartId id) {
        delete(path(id));
    }

    /** Does nothing while the directory holds a file. */
    public void deleteDirectory(UUID table) {
        durableDirectories.remove(directory(table));
        delete(directory(table));
    }

    /** A file that cannot be deleted is left for the next start. */
    private void delete(Path path) {
        try {
            disk.delete(path);
        } catch (DirectoryNotEmptyException e) {
            LOG.debug("{} still holds files", path);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", path, e.toString());
        }
    }

    private Path directory(UUID table) {
        return root.resolve(table.toString());
    }

    /** Anything else that lies here is not ours. */
    public List<PartId> list() {
        try (Stream<Path> paths = Files.walk(root, 2)) {
            return paths.map(path -> OWN_PATH.matcher(root.relativize(path).toString()))
                    .filter(Matcher::matches)
                    .map(ids -> new PartId(UUID.fromString(ids.group(1)), UUID.fromString(ids.group(2))))
                    .toList();
        } catch (IOException e) {
            throw DataDirectory.unwritable(root, e);
        }
    }
}
