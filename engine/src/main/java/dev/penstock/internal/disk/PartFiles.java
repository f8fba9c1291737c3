package dev.penstock.internal.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Parquet files, at {@code parts/<table id>/<part id>.parquet}. */
public final class PartFiles {
    private static final Logger LOG = LoggerFactory.getLogger(PartFiles.class);
    private static final Pattern OWN_NAME = Pattern.compile("[0-9a-f-]{36}(\\.parquet)?");

    private final Path root;
    private final Disk disk;
    private final Set<Path> durableDirectories = ConcurrentHashMap.newKeySet();

    PartFiles(Path root, Disk disk) {
        this.root = root;
        this.disk = disk;
    }

    public Path root() {
        return root;
    }

    public Path path(UUID table, UUID part) {
        return directory(table).resolve(part + ".parquet");
    }

    /** The path for a new part, in a directory that exists. */
    public Path prepare(UUID table, UUID part) {
        try {
            Files.createDirectories(directory(table));
        } catch (IOException e) {
            throw DataDirectory.unwritable(directory(table), e);
        }
        return path(table, part);
    }

    public long sizeBytes(Path file) {
        try {
            return Files.size(file);
        } catch (IOException e) {
            throw DataDirectory.unwritable(file, e);
        }
    }

    /** Makes the files, and every name on the way to them, survive a power cut. */
    public void sync(Collection<Path> files) {
        Set<Path> directories = files.stream()
                .map(file -> requireNonNull(file.getParent()))
                .collect(Collectors.toCollection(TreeSet::new));
        try {
            for (Path path : Stream.concat(files.stream(), directories.stream()).toList()) {
                disk.sync(path);
            }
            if (!durableDirectories.containsAll(directories)) {
                disk.sync(root);
                durableDirectories.addAll(directories);
            }
        } catch (IOException e) {
            throw DataDirectory.unwritable(root, e);
        }
    }

    /** A file that cannot be deleted is left for the next start. */
    public void delete(Path path) {
        try {
            disk.delete(path);
        } catch (DirectoryNotEmptyException e) {
            LOG.debug("{} still holds files", path);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", path, e.toString());
        }
    }

    public Path directory(UUID table) {
        return root.resolve(table.toString());
    }

    /** The part files, each before its table's directory. Anything else that lies here is not ours. */
    public List<Path> list() {
        try (Stream<Path> paths = Files.walk(root, 2)) {
            return paths.filter(path ->
                            OWN_NAME.matcher(String.valueOf(path.getFileName())).matches())
                    .sorted(Comparator.reverseOrder())
                    .toList();
        } catch (IOException e) {
            throw DataDirectory.unwritable(root, e);
        }
    }
}
