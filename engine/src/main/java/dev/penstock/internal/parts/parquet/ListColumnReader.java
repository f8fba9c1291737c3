package dev.penstock.internal.parts.parquet;

import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.StoredListAccess;
import dev.penstock.spi.FailureKind;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Reads given rows of one array or map in the files of a scan. It decodes only the pages that hold them, and keeps the last
 * few, since the next rows are mostly in the same. It holds no file open.
 */
public final class ListColumnReader implements StoredListAccess.Reader {
    /** Room for the page that each of DuckDB's threads is at. The garbage collector may take it back. */
    private static final long CACHE_BYTES =
            2L * ParquetWriter.PAGE_BYTES * Runtime.getRuntime().availableProcessors();

    private record Source(Path path, PartFooter footer, ListChunks chunks) {}

    /** The pages of a row group's leaves. The first rows are sequences, and end with the one after the last row. */
    @SuppressWarnings("ArrayRecordComponent")
    private record RowGroup(
            Source source, long[] firstRows, List<List<StoredPage>> pages, List<Supplier<Column>> dictionaries) {
        int pageOf(long row) {
            int found = Arrays.binarySearch(firstRows, row);
            return found >= 0 ? found : -found - 2;
        }
    }

    private record CachedPage(ListPage page, long sizeBytes) {}

    private final List<Source> sources;
    private final List<Type> elementTypes;
    /** Both are keyed by the sequence of the first row. */
    private final Cache<Long, RowGroup> rowGroups = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(2L * Runtime.getRuntime().availableProcessors())
            .softValues()
            .build();

    private final Cache<Long, CachedPage> pages = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHE_BYTES)
            // A larger page would not be kept at all.
            .<Long, CachedPage>weigher((row, cached) -> (int) Math.min(cached.sizeBytes(), ParquetWriter.PAGE_BYTES))
            .softValues()
            .build();

    private ListColumnReader(List<Source> sources) {
        this.sources = sources;
        this.elementTypes = sources.get(0).chunks().elementTypes();
    }

    /** The footers are those of the scanned files, and maybe of others. */
    public static StoredListAccess over(Supplier<Map<Path, PartFooter>> footers) {
        return (scan, field) -> {
            Map<Path, PartFooter> byPath = footers.get();
            List<Source> sources = new ArrayList<>();
            for (Relation.ScannedFile file : scan.files()) {
                PartFooter footer = requireNonNull(byPath.get(file.path()));
                footer.listChunks(field).ifPresent(chunks -> sources.add(new Source(file.path(), footer, chunks)));
            }
            return sources.isEmpty() || sources.size() < scan.files().size()
                    ? Optional.empty()
                    : Optional.of(new ListColumnReader(sources));
        };
    }

    @Override
    public Column leaf(LongColumn rows, int leaf) {
        return read(rows, (page, inPage) -> page.leaf(inPage, leaf));
    }

    @Override
    public Column lengths(LongColumn rows) {
        return read(rows, ListPage::lengths);
    }

    @Override
    public Column contains(LongColumn rows, int leaf, Bytes value) {
        return read(rows, (page, inPage) -> page.contains(inPage, leaf, value));
    }

    @Override
    public Column valuesOf(LongColumn rows, Bytes key) {
        return read(rows, (page, inPage) -> page.valuesOf(inPage, key, elementTypes.get(1)));
    }

    /** Takes the rows in the order of the files, so that it comes to each page once. */
    private Column read(LongColumn rows, BiFunction<ListPage, int[], Column> pick) {
        long[] sorted = rows.toArray();
        boolean ascends = true;
        for (int i = 1; i < sorted.length; i++) {
            ascends &= sorted[i - 1] <= sorted[i];
        }
        if (ascends) {
            return readAscending(sorted, pick);
        }
        Arrays.sort(sorted);
        int[] places = new int[sorted.length];
        Arrays.setAll(places, i -> Arrays.binarySearch(sorted, rows.getLong(i)));
        return readAscending(sorted, pick).take(places);
    }

    private Column readAscending(long[] rows, BiFunction<ListPage, int[], Column> pick) {
        Column result = null;
        for (int done = 0; done < rows.length; ) {
            Source source = sources.get((int) (rows[done] >>> PartScan.ROW_BITS));
            Column values;
            try {
                RowGroup group = rowGroup(source, rows[done]);
                int page = group.pageOf(rows[done]);
                int[] inPage = within(rows, done, group.firstRows()[page], group.firstRows()[page + 1]);
                values = pick.apply(page(group, page), inPage);
            } catch (RuntimeException e) {
                // Any other kind of a kernel's error would count as the fault of the rows that a view was given.
                throw new PenstockException(
                        FailureKind.OUTAGE,
                        CORRUPTED_DATA,
                        ParquetReader.unreadable(source.path(), e).getMessage(),
                        e);
            }
            if (result == null) {
                result = values;
            } else {
                result.addAll(values, 0, values.size());
            }
            done += values.size();
        }
        return requireNonNull(result);
    }

    /** The rows from an index on that lie before a page's end, counted from its start. */
    private static int[] within(long[] rows, int from, long start, long end) {
        int to = from;
        while (to < rows.length && rows[to] < end) {
            to++;
        }
        int[] inPage = new int[to - from];
        for (int i = 0; i < inPage.length; i++) {
            inPage[i] = (int) (rows[from + i] - start);
        }
        return inPage;
    }

    /** Two threads may both read the same headers or the same page, which is cheaper than making one wait. */
    private RowGroup rowGroup(Source source, long row) {
        long inFile = row & ((1L << PartScan.ROW_BITS) - 1);
        int index = source.footer().rowGroupOf(inFile);
        long firstRow = row - inFile + source.footer().firstRow(index);
        RowGroup group = rowGroups.getIfPresent(firstRow);
        if (group == null) {
            group = readHeaders(source, index, firstRow);
            rowGroups.put(firstRow, group);
        }
        return group;
    }

    private static RowGroup readHeaders(Source source, int index, long firstRow) {
        List<List<StoredPage>> pages = new ArrayList<>();
        List<Supplier<Column>> dictionaries = new ArrayList<>();
        for (ChunkExtent chunk : source.chunks().rowGroups().get(index)) {
            List<StoredPage> all = withFile(source, file -> StoredPage.allOf(file, chunk));
            int leaf = pages.size();
            pages.add(all.stream().filter(page -> !page.isDictionary()).toList());
            dictionaries.add(Suppliers.memoize(() ->
                    ChunkReader.dictionary(source.chunks().leaves().get(leaf), all.get(0), load(source, all.get(0)))));
        }
        List<StoredPage> flat = pages.get(pages.size() - 1);
        long[] firstRows = new long[flat.size() + 1];
        firstRows[0] = firstRow;
        for (int page = 0; page < flat.size(); page++) {
            firstRows[page + 1] = firstRows[page] + flat.get(page).data().getNum_values();
        }
        if (firstRows[flat.size()] - firstRow != source.footer().rowCount(index)) {
            throw new IllegalStateException("The pages of a row group do not add up to its rows");
        }
        return new RowGroup(source, firstRows, pages, dictionaries);
    }

    private ListPage page(RowGroup group, int index) {
        CachedPage cached = pages.getIfPresent(group.firstRows()[index]);
        if (cached == null) {
            cached = readPage(group, index);
            pages.put(group.firstRows()[index], cached);
        }
        return cached.page();
    }

    /** All leaves have the same levels, so only those of the first are decoded. */
    private CachedPage readPage(RowGroup group, int index) {
        StoredPage first = group.pages().get(0).get(index);
        BinaryInput firstBytes = load(group.source(), first);
        int rowCount = (int) (group.firstRows()[index + 1] - group.firstRows()[index]);
        int[] starts = ListPage.readStarts(firstBytes, first.data().getNum_values(), rowCount);
        int count = starts[rowCount];
        List<Supplier<ChunkReader.Values>> leaves = new ArrayList<>();
        long sizeBytes = 0;
        for (ParquetSchema.Leaf leaf : group.source().chunks().leaves()) {
            boolean isFirst = leaves.isEmpty();
            StoredPage page = group.pages().get(leaves.size()).get(index);
            Supplier<Column> dictionary = group.dictionaries().get(leaves.size());
            leaves.add(Suppliers.memoize(() -> ChunkReader.values(
                    leaf,
                    page,
                    isFirst ? firstBytes : ListPage.afterLevels(load(group.source(), page)),
                    count,
                    dictionary)));
            sizeBytes += (long) Integer.BYTES * count + page.header().getUncompressed_page_size();
        }
        return new CachedPage(new ListPage(starts, leaves), sizeBytes + (long) Integer.BYTES * rowCount);
    }

    private static BinaryInput load(Source source, StoredPage page) {
        try (ZstdDecompressCtx decompressor = new ZstdDecompressCtx()) {
            return withFile(source, file -> page.load(file, decompressor));
        }
    }

    private interface FileRead<T> {
        T from(RandomAccessFile file) throws IOException;
    }

    private static <T> T withFile(Source source, FileRead<T> read) {
        try (RandomAccessFile file = new RandomAccessFile(source.path().toFile(), "r")) {
            return read.from(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
