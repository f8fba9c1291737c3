package dev.penstock.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps a second sandbox out of a directory. Without this lock Kafka would halt the whole process, and ZooKeeper would
 * share the files without noticing.
 */
final class DirectoryLock implements Closeable {
    /**
     * The directories that this process has locked. Closing any channel to a file drops the process's lock on that
     * file, so a locked file must never be opened a second time.
     */
    private static final Set<Path> HELD = new HashSet<>();

    private final Path directory;
    private final FileChannel channel;

    private DirectoryLock(Path directory, FileChannel channel) {
        this.directory = directory;
        this.channel = channel;
    }

    /** Creates the directory if it is missing. */
    static DirectoryLock acquire(Path directory) throws IOException {
        Path real = Files.createDirectories(directory).toRealPath();
        synchronized (HELD) {
            if (!HELD.contains(real)) {
                FileChannel channel = FileChannel.open(
                        real.resolve("sandbox.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                if (channel.tryLock() != null) {
                    HELD.add(real);
                    return new DirectoryLock(real, channel);
                }
                channel.close();
            }
        }
        throw new IOException("Another sandbox is using " + real + ". Stop it, or choose another directory");
    }

    @Override
    public void close() throws IOException {
        synchronized (HELD) {
            if (channel.isOpen()) {
                HELD.remove(directory);
                channel.close();
            }
        }
    }
}
