package dev.penstock.internal.exec.job;

import static dev.penstock.spi.ErrorCode.NOT_ENOUGH_SPACE;

import dev.penstock.PenstockException;
import java.io.File;
import java.nio.file.Path;

/** Stops a statement's temporary files before they fill the disk, so that commits and merges keep some room. */
public final class DiskHeadroom {
    private static final long LARGEST_BYTES = 1L << 30;

    private DiskHeadroom() {}

    /** 1 GiB, or a tenth of the directory's disk if that is less. */
    public static long keptBytes(Path directory) {
        return Math.min(LARGEST_BYTES, directory.toFile().getTotalSpace() / 10);
    }

    /** Fails once a directory's disk is down to what is kept. */
    public static void require(Path directory, String remedy) {
        // A FileStore would read the table of mounts at each call.
        File disk = directory.toFile();
        long kept = keptBytes(directory);
        // A missing directory shows no space either, and the write that follows names that cause.
        if (disk.getUsableSpace() <= kept && disk.exists()) {
            throw new PenstockException(
                    NOT_ENOUGH_SPACE,
                    "The statement's temporary file would use the last %s MiB of the disk of %s, which are kept for ingest. Free some space, or %s"
                            .formatted(kept >> 20, directory, remedy));
        }
    }
}
