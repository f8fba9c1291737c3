package dev.penstock.internal.parts.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesystemCacheTest {
    private static final int KIB = 1024;
    private static final byte[] BYTES = new byte[9 << 20];

    static {
        new Random(1).nextBytes(BYTES);
    }

    @TempDir
    Path directory;

    private final List<ByteRange> requests = new CopyOnWriteArrayList<>();
    private final Part first = part();
    private final Part second = part();
    private volatile BooleanSupplier endsEarly = () -> false;
    private long roomBytes = Long.MAX_VALUE;
    private Instant now = Instant.EPOCH;

    private final RangeSource source = new RangeSource() {
        @Override
        public boolean supplies(Part part) {
            return true;
        }

        @Override
        public void read(Part part, ByteRange range, Receiver receiver) {
            requests.add(range);
            int length = (int) range.length() / (endsEarly.getAsBoolean() ? 2 : 1);
            try {
                receiver.accept(new ByteArrayInputStream(BYTES, (int) range.start(), length));
            } catch (IOException e) {
                throw new PenstockException(ErrorCode.NETWORK_ERROR, e.getMessage(), e);
            }
        }
    };

    @Test
    void onlyWhatIsMissingIsFetched() {
        FilesystemCache cache = cache(1024);
        read(cache, first, kib(100, 200));
        read(cache, first, kib(120, 180));
        read(cache, first, kib(50, 250));

        assertThat(requests).containsExactly(kib(100, 200), kib(50, 100), kib(200, 250));
        assertThat(cache.statistics())
                .extracting(
                        CacheStatistics::hits,
                        CacheStatistics::misses,
                        CacheStatistics::hitBytes,
                        CacheStatistics::fetchedBytes)
                .containsExactly(1L, 2L, 160L * KIB, 200L * KIB);
    }

    @Test
    void neighboursShareARequestAndALongRangeIsDivided() {
        read(cache(0), first, kib(0, 100), kib(100, 200), kib(250, 300), kib(900, 1000));
        read(cache(0), second, kib(0, 9216));

        assertThat(requests).containsExactly(kib(0, 300), kib(900, 1000), kib(0, 8192), kib(8192, 9216));
    }

    @Test
    void requestsRunInParallel() {
        CountDownLatch allRunning = new CountDownLatch(3);
        endsEarly = () -> {
            allRunning.countDown();
            return !Uninterruptibles.awaitUninterruptibly(allRunning, Duration.ofSeconds(30));
        };

        read(
                FilesystemCache.in(directory, OptionalLong.empty(), () -> now),
                first,
                kib(0, 4),
                kib(100, 104),
                kib(200, 204));

        assertThat(requests).hasSize(3);
    }

    @Test
    void readersShareARequestWhichEndsWithTheLastOfThem() {
        FilesystemCache cache = cache(1024);
        PinnedFile cancelled = cache.pin(first, List.of(kib(0, 100), kib(900, 1000)), source);
        try (PinnedFile patient = cache.pin(first, List.of(kib(10, 20)), source)) {
            cancelled.close();
            assertHas(patient, kib(10, 20));
        }

        assertThat(requests).containsExactly(kib(0, 100));
        read(cache, first, kib(900, 1000));
    }

    @Test
    void aRangeThatDidNotArriveWholeIsFetchedAgain() {
        FilesystemCache cache = cache(1024);
        read(cache, first, kib(900, 1000));
        endsEarly = () -> true;
        assertThatThrownBy(() -> read(cache, first, kib(0, 400))).hasMessageContaining("ended before the range did");
        endsEarly = () -> false;

        read(cache, first, kib(300, 400));
        assertThat(cache.statistics().usedBytes()).isEqualTo(200 * KIB);
    }

    @Test
    void theLeastRecentlyUsedFileIsEvicted() {
        FilesystemCache cache = cache(250);
        read(cache, first, kib(0, 100));
        read(cache, second, kib(0, 100));
        read(cache, first, kib(0, 100));
        read(cache, part(), kib(0, 100));

        assertThat(cache.path(first.file())).exists();
        assertThat(cache.path(second.file())).doesNotExist();
    }

    @Test
    void pinnedFilesStayEvenBeyondTheLimit() {
        FilesystemCache cache = cache(100);
        try (PinnedFile held = cache.pin(first, List.of(kib(0, 400)), source)) {
            assertHas(held, kib(0, 400));
            read(cache, second, kib(0, 400));
            cache.drop();
            assertHas(held, kib(0, 400));
        }

        assertThat(cache.statistics().usedBytes()).isZero();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aFullDiskEmptiesTheCacheAndThenFailsTheRead() {
        FilesystemCache cache = cache(1024);
        read(cache, first, kib(0, 100));
        roomBytes = 50 * KIB;

        assertThatThrownBy(() -> read(cache, second, kib(0, 100))).hasMessageContaining("has no room for that");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aFileThatSomeoneDeletesIsNotReadAsHoles() throws IOException {
        FilesystemCache cache = cache(1024);
        try (PinnedFile held = cache.pin(first, List.of(kib(0, 100)), source)) {
            Files.delete(held.path());
            assertThatThrownBy(() -> read(cache, first, kib(0, 200)))
                    .hasMessageContaining("Cannot use the filesystem cache");
        }

        read(cache, first, kib(0, 200));
    }

    @Test
    void aStartEmptiesTheDirectory() {
        for (int start = 0; start < 2; start++) {
            try (DataDirectory data = new DataDirectory(directory, new LocalDurableFiles())) {
                assertThat(data.cacheDirectory()).isEmptyDirectory();
                read(FilesystemCache.in(data.cacheDirectory(), OptionalLong.empty(), () -> now), first, kib(0, 100));
                assertThat(data.cacheDirectory()).isNotEmptyDirectory();
            }
        }
    }

    @Test
    void anAdoptedFileNeedsNoRequestAndGoesAfterItsPart() throws IOException {
        FilesystemCache cache = cache(10_000);
        cache.adopt(first.file(), Files.write(directory.resolve("new"), BYTES));
        read(cache, first, kib(5000, 6000));
        cache.retain(part -> false);
        assertThat(requests).isEmpty();
        assertThat(cache.path(first.file())).exists();

        now = now.plusSeconds(61);
        cache.retain(part -> false);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aStreamPassesTheCache() throws IOException {
        try (InputStream stream = new RangeStream(first, new ByteRange(7, BYTES.length), source)) {
            assertThat(Arrays.equals(stream.readAllBytes(), Arrays.copyOfRange(BYTES, 7, BYTES.length)))
                    .isTrue();
        }
    }

    @Test
    void concurrentReadersNeverSeeAHole() {
        FilesystemCache cache = FilesystemCache.in(directory, OptionalLong.of(300 * KIB), () -> now);
        Random failures = new Random(1);
        endsEarly = () -> failures.nextInt(10) == 0;
        List<Part> parts = List.of(first, second, part());

        IntStream.range(0, 8)
                .mapToObj(seed -> CompletableFuture.runAsync(
                        () -> readAtRandom(cache, parts, new Random(seed)), Threads.pool("reader", 1)))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(cache.statistics().hits()).isPositive();
    }

    private void readAtRandom(FilesystemCache cache, List<Part> parts, Random random) {
        for (int round = 0; round < 100; round++) {
            int start = random.nextInt(200 * KIB);
            try {
                read(
                        cache,
                        parts.get(random.nextInt(parts.size())),
                        new ByteRange(start, start + 2L + random.nextInt(40 * KIB)));
            } catch (PenstockException e) {
                assertThat(e.errorCode()).isEqualTo(ErrorCode.NETWORK_ERROR);
            }
        }
    }

    /** Its readers make their own requests, in order. */
    private FilesystemCache cache(long limitKib) {
        return new FilesystemCache(directory, limitKib * KIB, () -> roomBytes, task -> {}, () -> now);
    }

    private void read(FilesystemCache cache, Part part, ByteRange... ranges) {
        try (PinnedFile file = cache.pin(part, List.of(ranges), source)) {
            Stream.of(ranges).forEach(range -> assertHas(file, range));
        }
    }

    private static void assertHas(PinnedFile file, ByteRange range) {
        byte[] found = new byte[(int) range.length()];
        try (RandomAccessFile sparse = new RandomAccessFile(file.path().toFile(), "r")) {
            sparse.seek(range.start());
            sparse.readFully(found);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(Arrays.mismatch(found, 0, found.length, BYTES, (int) range.start(), (int) range.end()))
                .isEqualTo(-1);
    }

    private static ByteRange kib(long start, long end) {
        return new ByteRange(start * KIB, end * KIB);
    }

    private static Part part() {
        PartId id = new PartId(UUID.randomUUID(), UUID.randomUUID());
        return new NewPart(
                        id,
                        0,
                        new Part.Partition("all", ""),
                        1,
                        new FileChecksum(BYTES.length, 0),
                        List.of(),
                        Optional.empty())
                .asPart(1, 1, 0, Instant.EPOCH);
    }
}
