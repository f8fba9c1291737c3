package dev.penstock.internal.parts.replica;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.cache.FilesystemCache;
import dev.penstock.internal.parts.cache.RangeSource;
import dev.penstock.internal.parts.cache.RangeStream;
import dev.penstock.internal.parts.disk.DamagedCopyException;
import dev.penstock.internal.parts.parquet.FooterMetrics;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.parts.s3.ObjectStorage;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.RemoteFile;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Reads a part from the first source that supplies it, through the filesystem cache, and otherwise from this node's disk. */
public final class CachingPartStore implements PartStore {
    /** A part of this size is fetched whole with its footer, since further requests would cost more than its bytes. */
    private static final long SMALL_PART_BYTES = 128L << 10;

    /** The first request for a footer takes a share of the file within these bounds, which nearly always holds all of it. */
    private static final int TAIL_SHARE = 256;

    private static final long SHORTEST_TAIL_BYTES = 8L << 10;
    private static final long LONGEST_TAIL_BYTES = 1L << 20;

    private final LocalParts local;
    private final FilesystemCache cache;
    private final ObjectStorage objects;
    private final List<RangeSource> sources;
    private final FooterCache<PartFooter> footers =
            new FooterCache<>(MemoryBudget.PART_FOOTERS.bytes() / 4 * 3, PartFooter::sizeBytes);
    private final FooterCache<ProjectionFile> projections =
            new FooterCache<>(MemoryBudget.PART_FOOTERS.bytes() / 4, ProjectionFile::sizeBytes);

    public CachingPartStore(LocalParts local, FilesystemCache cache, ObjectStorage objects, List<RangeSource> sources) {
        this.objects = objects;
        this.local = local;
        this.cache = cache;
        this.sources = sources;
    }

    private Optional<RangeSource> sourceOf(Part part) {
        return sources.stream().filter(source -> source.supplies(part)).findFirst();
    }

    @Override
    public Path create(PartId id) {
        return local.files().prepare(id);
    }

    @Override
    public void write(PartId id, FileChecksum contents, InputStream input) throws IOException {
        local.files().receive(id, contents, input);
    }

    @Override
    public void copy(Part part, PartId id) throws IOException {
        if (isLocal(part) && local.files().link(local.open(part), id)) {
            if (!measure(id).equals(part.contents())) {
                throw new DamagedCopyException();
            }
            return;
        }
        try (InputStream input = stream(part, ByteRange.whole(part.sizeBytes()))) {
            write(id, part.contents(), input);
        }
    }

    @Override
    public FileChecksum measure(PartId id) {
        return local.files().measure(id);
    }

    @Override
    public boolean isLocal(Part part) {
        return sourceOf(part).isEmpty();
    }

    @Override
    public PinnedFile open(Part part, List<ByteRange> ranges) {
        return sourceOf(part)
                .map(source -> cache.pin(part, ranges, source))
                .orElseGet(() -> PinnedFile.of(local.open(part)));
    }

    @Override
    public InputStream stream(Part part, ByteRange range) throws IOException {
        Optional<RangeSource> source = sourceOf(part);
        if (source.isPresent()) {
            return new RangeStream(part, range, source.get());
        }
        local.open(part);
        return local.files().read(part.file(), range);
    }

    @Override
    public ScannedFile scan(Part part, PartFooter footer, Optional<List<RowRange>> rows) {
        RemoteFile remote = sourceOf(part)
                .map(source -> new CachedScan(part, footer, cache, source, Set.of()))
                .orElse(null);
        Path path = remote == null ? local.open(part) : cache.path(part.file());
        return new ScannedFile(
                path, part.rowCount(), rows, footer.layout(), footer.shredding(), footer::ranges, remote);
    }

    private record CachedScan(
            Part part, PartFooter footer, FilesystemCache cache, RangeSource source, Set<Integer> lists)
            implements RemoteFile {
        @Override
        public PinnedFile pin(Set<Integer> fields, List<RowRange> rows) {
            List<ByteRange> ranges = new ArrayList<>(footer.chunksOf(rows, fields, lists));
            ranges.add(footer.location());
            return cache.pin(part, ranges, source);
        }

        @Override
        public RemoteFile withLists(Set<Integer> fields) {
            return new CachedScan(part, footer, cache, source, fields);
        }
    }

    @Override
    public void prefetchFooters(List<Part> parts, PinnedFiles pins) {
        for (Part part : Lists.reverse(parts)) {
            if (!footers.has(part, 0) && !isLocal(part)) {
                pins.add(open(part, tail(ByteRange.whole(part.sizeBytes()))));
            }
        }
    }

    @Override
    public PartFooter footer(Part part, List<Field> fields) {
        ByteRange file = ByteRange.whole(part.sizeBytes());
        return footers.get(part, 0, () -> withFooter(part, file, path -> PartFooter.read(path, fields)));
    }

    @Override
    public List<IcebergSnapshot.ColumnMetrics> metrics(Part part) {
        return withFooter(part, ByteRange.whole(part.sizeBytes()), FooterMetrics::read);
    }

    @Override
    public ProjectionFile projection(Part part, ProjectionFile.Location location, List<Field> fields) {
        ByteRange file = new ByteRange(location.offset(), location.offset() + location.length());
        return projections.get(
                part,
                location.offset(),
                () -> withFooter(part, file, path -> ProjectionFile.open(path, location, fields)));
    }

    /** @param file the range of the part that is a Parquet file: all of it, or a projection */
    private <T> T withFooter(Part part, ByteRange file, Function<Path, T> reader) {
        if (isLocal(part)) {
            return reader.apply(local.open(part));
        }
        try (PinnedFile tail = open(part, tail(file));
                PinnedFile footer = open(part, List.of(PartFooter.locate(tail.path(), file.end())))) {
            return reader.apply(footer.path());
        }
    }

    private static List<ByteRange> tail(ByteRange file) {
        long length = Math.max(SHORTEST_TAIL_BYTES, Math.min(LONGEST_TAIL_BYTES, file.length() / TAIL_SHARE));
        return List.of(file.length() <= SMALL_PART_BYTES ? file : new ByteRange(file.end() - length, file.end()));
    }

    @Override
    public S3Disks disks() {
        return objects.disks();
    }

    @Override
    public Path location(PartId id) {
        return local.location(id);
    }

    @Override
    public boolean isAvailable(Part part) {
        return sourceOf(part).map(source -> source.isReachable(part)).orElseGet(() -> local.isAvailable(part));
    }

    @Override
    public boolean isLost(PartId id) {
        return local.isLost(id);
    }

    @Override
    public void delete(PartId id) {
        objects.uploader().discard(id);
        local.files().delete(id);
    }

    @Override
    public void deleteTable(UUID table) {
        local.files().deleteDirectory(table);
    }

    @Override
    public void dropCache() {
        footers.clear();
        projections.clear();
        cache.drop();
    }
}
