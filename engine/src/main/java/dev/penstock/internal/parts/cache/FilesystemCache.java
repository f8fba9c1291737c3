package dev.penstock.internal.parts.cache;

import static dev.penstock.spi.ErrorCode.NOT_ENOUGH_SPACE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.exec.job.DiskHeadroom;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.PartId;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps ranges of parts in sparse files of the parts' own sizes, so that every reader finds each byte at its usual offset.
 *
 * <p>A reader pins the ranges that it will read, and gets the file's path only once they have all arrived. A file with a pin
 * is never deleted. The others are evicted whole, the least recently used first. So pinned files may exceed the limit, as
 * far as the disk has room. Only this object knows which ranges a file has, so the directory must be empty at the start.
 */
public final class FilesystemCache {
    private static final Logger LOG = LoggerFactory.getLogger(FilesystemCache.class);
    private static final long DEFAULT_LIMIT_BYTES = 10L << 30;
    private static final int PARALLEL_REQUESTS = 16;

    /** A query that is under way may need a replaced part again, which its source may no longer have. */
    private static final Duration REPLACED_PARTS_STAY = Duration.ofMinutes(1);

    private final Path directory;
    private final long limitBytes;
    private final LongSupplier roomBytes;
    private final Executor pool;
    private final InstantSource clock;
    private final Map<PartId, CachedFile> files = new HashMap<>();

    /** The files without a pin, the least recently used first. */
    private final Set<CachedFile> idle = new LinkedHashSet<>();

    private long usedBytes;
    private long downloadingBytes;
    private long hits;
    private long misses;
    private long hitBytes;
    private long requests;
    private long fetchedBytes;
    private long evictions;

    /**
     * @param roomBytes says how much more the cache may write to its disk
     * @param pool need not run what it is given, since readers do what it has not begun
     */
    public FilesystemCache(
            Path directory, long limitBytes, LongSupplier roomBytes, Executor pool, InstantSource clock) {
        this.directory = directory;
        this.limitBytes = limitBytes;
        this.roomBytes = roomBytes;
        this.pool = pool;
        this.clock = clock;
    }

    /** Without a limit, it keeps 10 GiB, or a quarter of a smaller disk. */
    public static FilesystemCache in(Path directory, OptionalLong limitBytes, InstantSource clock) {
        File disk = directory.toFile();
        return new FilesystemCache(
                directory,
                limitBytes.orElse(Math.min(DEFAULT_LIMIT_BYTES, disk.getTotalSpace() / 4)),
                () -> disk.getUsableSpace() - DiskHeadroom.keptBytes(directory),
                Threads.pool("penstock-download", PARALLEL_REQUESTS),
                clock);
    }

    /** The same for as long as the part exists, whether or not the cache has any of it. */
    public Path path(PartId id) {
        return directory.resolve(id.table() + "_" + id.part() + ".parquet");
    }

    /** Starts to fetch what the file lacks of these ranges. */
    public synchronized PinnedFile pin(Part part, List<ByteRange> ranges, RangeSource source) {
        CachedFile file = find(part);
        Pin pin = new Pin(file);
        try {
            List<ByteRange> missing = RangeRequests.plan(ranges, file.claimed);
            hitBytes += ranges.stream().mapToLong(file::claimedBytesIn).sum();
            if (missing.isEmpty()) {
                hits++;
            } else {
                misses++;
                makeRoom(missing.stream().mapToLong(CachedFile::blocksOf).sum());
            }
            file.downloads.stream()
                    .filter(running -> ranges.stream().anyMatch(running.range()::overlaps))
                    .forEach(pin::add);
            for (ByteRange range : missing) {
                CacheDownload download = new CacheDownload(
                        part, range, source, file.path, (ended, arrived) -> end(file, ended, arrived));
                pin.add(download);
                begin(file, download);
            }
            return pin;
        } catch (RuntimeException | Error e) {
            pin.close();
            throw e;
        }
    }

    private CachedFile find(Part part) {
        CachedFile known = files.get(part.file());
        if (known != null && (known.pins > 0 || Files.exists(known.path))) {
            return known;
        }
        if (known != null) {
            remove(known);
        }
        CachedFile file = new CachedFile(part.file(), path(part.file()));
        try {
            Files.createDirectories(directory);
            try (RandomAccessFile sparse = new RandomAccessFile(file.path.toFile(), "rw")) {
                sparse.setLength(part.sizeBytes());
            }
        } catch (IOException e) {
            throw CacheDownload.unwritable(file.path, e);
        }
        files.put(file.id, file);
        return file;
    }

    private void makeRoom(long neededBytes) {
        BooleanSupplier isDiskFull = () -> roomBytes.getAsLong() < downloadingBytes + neededBytes;
        evictWhile(() -> usedBytes + neededBytes > limitBytes || isDiskFull.getAsBoolean());
        if (isDiskFull.getAsBoolean()) {
            throw new PenstockException(
                    NOT_ENOUGH_SPACE,
                    ("Running statements need at least %d MiB of remote parts at once, and the disk of %s has no room for that."
                                    + " Free some space, or read fewer columns or partitions")
                            .formatted(1 + ((usedBytes + neededBytes) >> 20), directory));
        }
    }

    private void begin(CachedFile file, CacheDownload download) {
        file.pins++;
        file.downloads.add(download);
        file.claimed.add(RangeRequests.asRange(download.range()));
        account(file, CachedFile.blocksOf(download.range()));
        downloadingBytes += download.range().length();
        pool.execute(download::runUnlessTaken);
    }

    private synchronized void end(CachedFile file, CacheDownload download, boolean arrived) {
        file.downloads.remove(download);
        downloadingBytes -= download.range().length();
        if (arrived) {
            requests++;
            fetchedBytes += download.range().length();
        } else {
            file.claimed.remove(RangeRequests.asRange(download.range()));
            account(file, -CachedFile.blocksOf(download.range()));
        }
        unpin(file);
    }

    private void account(CachedFile file, long bytes) {
        file.usedBytes += bytes;
        usedBytes += bytes;
    }

    private void unpin(CachedFile file) {
        if (--file.pins == 0) {
            release(file);
        }
    }

    private void release(CachedFile file) {
        // A file that exceeds the limit by itself would first push all the others out.
        if (file.usedBytes == 0 || file.usedBytes > limitBytes) {
            remove(file);
            return;
        }
        file.released = clock.instant();
        idle.add(file);
        evictWhile(() -> usedBytes > limitBytes);
    }

    private void evictWhile(BooleanSupplier isFull) {
        while (!idle.isEmpty() && isFull.getAsBoolean()) {
            remove(idle.iterator().next());
            evictions++;
        }
    }

    /** A file that cannot be deleted is left for the next start. */
    private void remove(CachedFile file) {
        files.remove(file.id);
        idle.remove(file);
        usedBytes -= file.usedBytes;
        try {
            Files.deleteIfExists(file.path);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", file.path, e.toString());
        }
    }

    /** Moves a part's whole file in, so that it need not be fetched. If that fails, or is needless, the file stays where it is. */
    public synchronized void adopt(PartId id, Path whole) {
        if (files.containsKey(id)) {
            return;
        }
        CachedFile file = new CachedFile(id, path(id));
        try {
            ByteRange all = ByteRange.whole(Files.size(whole));
            Files.move(whole, file.path, StandardCopyOption.ATOMIC_MOVE);
            files.put(id, file);
            file.claimed.add(RangeRequests.asRange(all));
            account(file, CachedFile.blocksOf(all));
            release(file);
        } catch (IOException e) {
            LOG.debug("{} is not cached", whole, e);
        }
    }

    /** Deletes the files that nobody is reading. */
    public synchronized void drop() {
        List.copyOf(idle).forEach(this::remove);
    }

    /** Deletes the files of parts that no longer exist, once nobody has read them for a while. */
    public void retain(Predicate<PartId> exists) {
        Instant limit = clock.instant().minus(REPLACED_PARTS_STAY);
        List<CachedFile> unused;
        synchronized (this) {
            unused = idle.stream()
                    .takeWhile(file -> file.released.isBefore(limit))
                    .toList();
        }
        List<CachedFile> replaced =
                unused.stream().filter(file -> !exists.test(file.id)).toList();
        synchronized (this) {
            replaced.stream().filter(idle::contains).forEach(this::remove);
        }
    }

    public synchronized CacheStatistics statistics() {
        return new CacheStatistics(
                directory,
                limitBytes,
                usedBytes,
                files.size(),
                hits,
                misses,
                hitBytes,
                requests,
                fetchedBytes,
                evictions);
    }

    private final class Pin implements PinnedFile {
        private final CachedFile file;
        private final List<CacheDownload> awaited = new ArrayList<>();
        private boolean closed;

        Pin(CachedFile file) {
            this.file = file;
            file.pins++;
            idle.remove(file);
        }

        void add(CacheDownload download) {
            download.addReader();
            awaited.add(download);
        }

        @Override
        public Path await(Runnable checkpoint) {
            awaited.forEach(download -> download.await(checkpoint));
            return file.path;
        }

        @Override
        public void close() {
            synchronized (FilesystemCache.this) {
                if (!closed) {
                    closed = true;
                    awaited.forEach(CacheDownload::removeReader);
                    unpin(file);
                }
            }
        }
    }
}
