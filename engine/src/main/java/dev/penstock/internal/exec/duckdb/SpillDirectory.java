package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.NOT_ENOUGH_SPACE;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.DiskHeadroom;
import java.io.File;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Where a DuckDB puts what does not fit in memory, and how much. It always leaves the {@link DiskHeadroom} free.
 *
 * @param maximumBytes where it is empty, half of the space that is free without the spilled files
 */
public record SpillDirectory(Path directory, OptionalLong maximumBytes) {
    /** The limit as the disk stands now. */
    long limitBytes() {
        long room = directory.toFile().getUsableSpace() + sizeOf(directory.toFile());
        return Math.max(0, Math.min(maximumBytes.orElse(room / 2), room - DiskHeadroom.keptBytes(directory)));
    }

    /** Files come and go meanwhile, and one that has gone counts as empty. */
    private static long sizeOf(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Stream.of(children).mapToLong(SpillDirectory::sizeOf).sum();
    }

    /** A DuckDB deletes all the files in its directory when it ends, so one that replaces it needs another. */
    Path newSubdirectory() {
        return directory.resolve("duckdb_temp_" + UUID.randomUUID());
    }

    PenstockException exhausted(Exception cause) {
        long limit = limitBytes();
        return new PenstockException(
                NOT_ENOUGH_SPACE,
                "The query does not fit in memory, and would spill more than the %s MiB that are allowed on the disk of %s. Make it smaller, or %s"
                        .formatted(
                                limit >> 20,
                                directory,
                                maximumBytes.equals(OptionalLong.of(limit))
                                        ? "raise query_spill_mb"
                                        : "free some space"),
                cause);
    }
}
