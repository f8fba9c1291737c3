package dev.penstock.internal.simulation;

import dev.penstock.internal.parts.disk.DurableFiles;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.simulation.Faults.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Real files, with a record of what has been synced. DuckDB writes parts past this interface, so any file that it has
 * not seen synced counts as lost at a power cut.
 */
final class SimulatedDisk implements DurableFiles {
    private final DurableFiles files = new LocalDurableFiles();
    private final Path root;
    private final Faults faults;
    private final Defect defect;
    private final Runnable overtaker;
    private final Set<Path> undeleted = new HashSet<>();
    private final Set<Path> durableNames = new HashSet<>();
    private final Set<Path> durableContents = new HashSet<>();

    SimulatedDisk(Path root, Faults faults, Defect defect, Runnable overtaker) {
        this.root = root;
        this.faults = faults;
        this.defect = defect;
        this.overtaker = overtaker;
    }

    @Override
    public void write(Path file, byte[] content) throws IOException {
        step("write " + file.getFileName());
        files.write(file, content);
        durableContents.remove(file);
    }

    @Override
    public void sync(Path path) throws IOException {
        boolean isPart = path.toString().endsWith(".parquet");
        if (step(isPart ? "sync part" : Files.isDirectory(path) ? "sync directory" : "sync file") == Fault.OVERTAKEN
                && isPart) {
            overtaker.run();
        }
        if (Files.isDirectory(path) && defect != Defect.DIRECTORIES_NOT_SYNCED) {
            try (Stream<Path> children = Files.list(path)) {
                children.forEach(durableNames::add);
            }
        } else if (!isPart || defect != Defect.FILES_NOT_SYNCED) {
            durableContents.add(path);
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        step("rename");
        files.rename(from, to);
        if (durableContents.remove(from)) {
            durableContents.add(to);
        }
    }

    @Override
    public void delete(Path path) throws IOException {
        undeleted.add(path);
        step("delete");
        files.delete(path);
        undeleted.remove(path);
    }

    /** Empties every file that was not synced, and removes every name that was not. */
    void dropUnsynced() throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                if (path.equals(root)) {
                    continue;
                }
                if (!isReachable(path)) {
                    Files.delete(path);
                } else if (Files.isRegularFile(path) && !durableContents.contains(path)) {
                    // It may be a second name of a file that was synced.
                    Files.delete(path);
                    Files.createFile(path);
                }
            }
        }
    }

    boolean refusedToDelete(Path file) {
        return undeleted.contains(file);
    }

    void forgetAll() {
        durableNames.clear();
        durableContents.clear();
    }

    private boolean isReachable(Path path) {
        return path.equals(root) || (durableNames.contains(path) && isReachable(path.getParent()));
    }

    private Fault step(String name) throws IOException {
        Fault fault = faults.step(name);
        if (fault == Fault.FAILURE || fault == Fault.LOST_REPLY) {
            throw new IOException("Input/output error");
        }
        return fault;
    }
}
