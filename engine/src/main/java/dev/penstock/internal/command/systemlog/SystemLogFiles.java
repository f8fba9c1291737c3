package dev.penstock.internal.command.systemlog;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.NOT_ENOUGH_SPACE;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.job.DiskHeadroom;
import dev.penstock.internal.parts.disk.DurableFiles;
import dev.penstock.internal.parts.parquet.ParquetReader;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of one system log. The directory is the only record of them: a file is synced before it gets its name, and a
 * start deletes the inputs that a merge has left behind. One thread at a time may change them, while any may read.
 */
final class SystemLogFiles {
    private static final Logger LOG = LoggerFactory.getLogger(SystemLogFiles.class);
    private static final int FEWEST_MERGED = 8;

    /** A file expires as a whole, so this is how long a row may outlive the retention. */
    private static final Duration LONGEST_SPAN = Duration.ofDays(1);

    /** Keeps a merge short, since it holds up the next flush. */
    private static final long LARGEST_MERGE_BYTES = 4L << 20;

    private final Path directory;
    private final List<Field> fields;
    private final DurableFiles disk;
    private final InstantSource clock;

    /** Those that no new query reads, and since when. */
    private final Map<SystemLogFile, Instant> obsolete = new HashMap<>();

    /** Oldest first. */
    private volatile List<SystemLogFile> live = List.of();

    private long lastFlush;

    /** It never fails: a log that cannot be read starts empty. */
    SystemLogFiles(Path directory, List<Field> fields, DurableFiles disk, InstantSource clock) {
        this.directory = directory;
        this.fields = fields;
        this.disk = disk;
        this.clock = clock;
        if (Files.exists(directory)) {
            try (Stream<Path> paths = Files.list(directory)) {
                paths.flatMap(path -> SystemLogFile.at(path).stream())
                        .sorted(Comparator.comparingLong(SystemLogFile::first).thenComparingLong(file -> -file.last()))
                        .forEach(this::load);
            } catch (IOException | UncheckedIOException e) {
                LOG.warn("Cannot read {}: {}", directory, e.toString());
            }
        }
    }

    private void load(SystemLogFile file) {
        if (file.last() > lastFlush && isReadable(file)) {
            replace(List.of(), List.of(file));
        } else {
            obsolete.put(file, Instant.EPOCH);
        }
        lastFlush = Math.max(lastFlush, file.last());
    }

    private boolean isReadable(SystemLogFile file) {
        try {
            open(file).close();
            return true;
        } catch (RuntimeException e) {
            LOG.warn("{} is damaged or has other columns, so its rows are given up", path(file));
            return false;
        }
    }

    private BlockSource open(SystemLogFile file) {
        return ParquetReader.of(path(file), fields).orElseThrow();
    }

    List<SystemLogFile> live() {
        return live;
    }

    Path path(SystemLogFile file) {
        return directory.resolve(file.name());
    }

    void append(Block rows) {
        long now = clock.instant().getEpochSecond();
        lastFlush++;
        SystemLogFile file = new SystemLogFile(lastFlush, lastFlush, now, now, rows.rowCount(), 0);
        replace(List.of(), List.of(write(file, writer -> writer.write(rows))));
    }

    /**
     * Merges the longest run of the newest files in which the first is no larger than the others together. So the file
     * that a row is in doubles from one of its merges to the next.
     */
    void mergeIfDue() {
        List<SystemLogFile> files = live;
        List<SystemLogFile> due = List.of();
        for (int first = files.size() - FEWEST_MERGED; first >= 0; first--) {
            List<SystemLogFile> run = files.subList(first, files.size());
            SystemLogFile merged = SystemLogFile.covering(run);
            if (merged.sizeBytes() > LARGEST_MERGE_BYTES
                    || merged.newest() - merged.oldest() > LONGEST_SPAN.toSeconds()) {
                break;
            }
            due = 2 * run.get(0).sizeBytes() <= merged.sizeBytes() ? run : due;
        }
        if (!due.isEmpty()) {
            List<SystemLogFile> inputs = due;
            replace(inputs, List.of(write(SystemLogFile.covering(inputs), writer -> copy(inputs, writer))));
        }
    }

    /** Gathers small blocks, since each block that is written takes pages of its own. */
    private void copy(List<SystemLogFile> inputs, ParquetWriter writer) {
        List<Column> columns =
                fields.stream().map(field -> Column.of(field.type())).toList();
        for (SystemLogFile input : inputs) {
            try (BlockSource reader = open(input)) {
                for (Optional<Block> page = reader.next(); page.isPresent(); page = reader.next()) {
                    if (columns.stream().mapToLong(Column::sizeBytes).sum() > ParquetWriter.PAGE_BYTES) {
                        writer.write(new Block(columns, columns.get(0).size()));
                        columns = fields.stream()
                                .map(field -> Column.of(field.type()))
                                .toList();
                    }
                    for (int i = 0; i < columns.size(); i++) {
                        columns.get(i)
                                .addAll(page.get().column(i), 0, page.get().rowCount());
                    }
                }
            } catch (PenstockException e) {
                // A damaged file would otherwise fail every later merge, and every query.
                if (e.errorCode() == ErrorCode.CORRUPTED_DATA) {
                    replace(List.of(input), List.of());
                }
                throw e;
            }
        }
        writer.write(new Block(columns, columns.get(0).size()));
    }

    private SystemLogFile write(SystemLogFile file, Consumer<ParquetWriter> rows) {
        Path unfinished = directory.resolve("unfinished");
        try {
            Files.createDirectories(directory);
            if (directory.toFile().getUsableSpace() <= DiskHeadroom.keptBytes(directory)) {
                throw new PenstockException(
                        NOT_ENOUGH_SPACE,
                        "The disk of " + directory
                                + " is nearly full, and the rest is kept for ingest. Free some space");
            }
            try (ParquetWriter writer = new ParquetWriter(unfinished, fields)) {
                rows.accept(writer);
                writer.finish();
            }
            SystemLogFile written = file.withSize(Files.size(unfinished));
            disk.sync(unfinished);
            disk.rename(unfinished, path(file));
            return written;
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    /** Gives up the files that are older than the retention, and the oldest ones beyond a total size. */
    void expire(Duration retention, long maximumBytes) {
        long limit = clock.instant().minus(retention).getEpochSecond();
        long leftBytes = live.stream().mapToLong(SystemLogFile::sizeBytes).sum();
        List<SystemLogFile> expired = new ArrayList<>();
        for (SystemLogFile file : live) {
            if (file.newest() < limit || leftBytes > maximumBytes) {
                expired.add(file);
                leftBytes -= file.sizeBytes();
            }
        }
        replace(expired, List.of());
    }

    private void replace(List<SystemLogFile> old, List<SystemLogFile> newest) {
        live = Stream.concat(live.stream().filter(file -> !old.contains(file)), newest.stream())
                .toList();
        old.forEach(file -> obsolete.put(file, clock.instant()));
    }

    /** Deletes the files that have been obsolete since before a moment. */
    void deleteObsolete(Instant before) {
        List<SystemLogFile> due = obsolete.keySet().stream()
                .filter(file -> requireNonNull(obsolete.get(file)).isBefore(before))
                .toList();
        try {
            if (!due.isEmpty()) {
                // The name of a merged file must outlast a power cut before its inputs go.
                disk.sync(directory);
            }
            for (SystemLogFile file : due) {
                disk.delete(path(file));
                obsolete.remove(file);
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private PenstockException unwritable(IOException cause) {
        return new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot write to " + directory + ": " + cause, cause);
    }
}
