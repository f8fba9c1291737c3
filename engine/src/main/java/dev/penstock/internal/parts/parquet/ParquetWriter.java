package dev.penstock.internal.parts.parquet;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.util.Native;
import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Longs;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.JsonType;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Parquet file, which it does not sync. The pages of all leaves end at the same rows, so {@link ParquetReader}
 * needs only one page of each in memory.
 */
public final class ParquetWriter implements AutoCloseable {
    /** A writer that lays pages out in another way must give another name. */
    static final String CREATOR = "penstock version 1";

    /** About what the rows of one page take as a block, in all columns together. */
    public static final int PAGE_BYTES = 2 << 20;

    /** Fewer rows are encoded in less time than it takes to wake a thread. */
    private static final int FEWEST_SHARED_ROWS = 4096;

    private static final int PAGE_ROWS = 16_384;
    private static final int GROUP_ROWS = 122_880;
    private static final long GROUP_BYTES = 32L << 20;

    static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

    private final Path path;
    private final List<Field> fields;
    private final CountingOutputStream file;
    private final Supplier<Workers> workers;

    /** Those that no thread is using. There are as many as threads have ever encoded at once. */
    private final Deque<ChunkWriter.Workspace> workspaces = new ConcurrentLinkedDeque<>();

    private final List<RowGroup> groups = new ArrayList<>();
    private final RowGroupIndexer indexer;
    private final IndexDirectory indexes = new IndexDirectory();
    private final int mostGroupRows;
    private int groupRows;

    /** These two may change until the first block is written. */
    private ParquetSchema layout;

    private List<ChunkWriter> chunks;
    private @Nullable Map<ShreddedPath, Double> expectedPaths;
    private @Nullable JsonShredder shredder;

    public ParquetWriter(Path path, List<Field> fields) {
        this(path, fields, RowGroupIndexer.NONE, () -> Workers.NONE);
    }

    /** For a file of which queries read few rows, so that its row groups should be smaller than a part's. */
    public ParquetWriter(Path path, List<Field> fields, int groupRows, Supplier<Workers> workers) {
        this(path, fields, RowGroupIndexer.NONE, Math.min(groupRows, GROUP_ROWS), workers);
    }

    /** The workers encode the columns side by side. The file is the same with any number of them. */
    public ParquetWriter(Path path, List<Field> fields, RowGroupIndexer indexer, Supplier<Workers> workers) {
        this(path, fields, indexer, GROUP_ROWS, workers);
    }

    private ParquetWriter(
            Path path, List<Field> fields, RowGroupIndexer indexer, int mostGroupRows, Supplier<Workers> workers) {
        this.mostGroupRows = mostGroupRows;
        this.workers = workers;
        this.indexer = indexer;
        this.path = path;
        this.fields = fields;
        this.layout = new ParquetSchema(fields);
        try {
            file = new CountingOutputStream(new BufferedOutputStream(new FileOutputStream(path.toFile()), 64 << 10));
            file.write(MAGIC);
        } catch (IOException e) {
            throw unwritable(e);
        }
        chunks = layout.leaves().stream().map(ChunkWriter::new).toList();
    }

    /** Every reader checks a page's checksum, so that a merge cannot copy damage into a part that looks sound. */
    static ZstdCompressCtx newCompressor() {
        return new ZstdCompressCtx().setLevel(1).setChecksum(true);
    }

    /** The compressor unpacks its library at its first use. That fails for good if the disk is full by then. */
    public static void loadCompressor() {
        Native.load();
    }

    /**
     * Gives the frequent paths of JSON columns their own columns. Call it before the first block.
     *
     * @param expected the share of the rows that have a path, as far as it is known
     */
    public void shredJson(Map<ShreddedPath, Double> expected) {
        expectedPaths = expected;
    }

    /** Writes Iceberg's layout, with an id for each field. Call it before the first block. */
    public void useIcebergLayout(List<Integer> fieldIds) {
        use(new ParquetSchema(fields, fieldIds));
    }

    private void use(ParquetSchema schema) {
        layout = schema;
        chunks = schema.leaves().stream().map(ChunkWriter::new).toList();
    }

    /** Of a finished file. */
    public Shredding shredding() {
        return shredder == null ? Shredding.NONE : shredder.shredding();
    }

    private Block shredded(Block block, int[] rows) {
        if (shredder == null
                && expectedPaths != null
                && fields.stream().anyMatch(field -> field.type() instanceof JsonType)) {
            shredder = new JsonShredder(fields, expectedPaths, block, rows);
            use(new ParquetSchema(shredder.shredding().fileFields(fields)));
        }
        return shredder == null ? block : shredder.shred(block, workersFor(rows));
    }

    public void write(Block block) {
        write(block, IntStream.range(0, block.rowCount()).toArray());
    }

    /** Adds some rows of a block, in the given order. */
    public void write(Block given, int[] rows) {
        Block block = shredded(given, rows);
        List<ColumnShredder.LeafPath> strands = ColumnShredder.LeafPath.allOf(block);
        indexer.begin(given);
        long[] rowBytes = new long[block.rowCount()];
        strands.forEach(strand -> strand.addVaryingBytes(rowBytes));
        long largestRow = rowBytes.length == 0 ? 0 : Longs.max(rowBytes);
        workersFor(rows).forEach(chunks.size(), i -> chunks.get(i).begin(strands.get(i)));
        // A power of two, so that DuckDB's vectors do not straddle pages.
        int pageRows = Integer.highestOneBit(
                (int) Math.min(PAGE_ROWS, 1 + (long) PAGE_BYTES * block.rowCount() / (1 + block.sizeBytes())));
        try {
            for (int from = 0; from < rows.length; ) {
                int size = Math.min(
                        rows.length - from, Math.min(pageRows - groupRows % pageRows, mostGroupRows - groupRows));
                // Sorting may bring a block's few large rows together.
                while (size > 1
                        && size * largestRow > 2L * PAGE_BYTES
                        && sum(rowBytes, rows, from, from + size) > 2L * PAGE_BYTES) {
                    size /= 2;
                }
                addPages(strands, Arrays.copyOfRange(rows, from, from + size));
                from += size;
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private static long sum(long[] rowBytes, int[] rows, int from, int to) {
        long total = 0;
        for (int i = from; i < to; i++) {
            total += rowBytes[rows[i]];
        }
        return total;
    }

    private void addPages(List<ColumnShredder.LeafPath> strands, int[] rows) throws IOException {
        // The indexes come first, since they may take longer than any column.
        workersFor(rows).forEach(1 + chunks.size(), task -> {
            if (task == 0) {
                indexer.add(rows);
            } else {
                addPage(chunks.get(task - 1), strands.get(task - 1), rows);
            }
        });
        groupRows += rows.length;
        if (groupRows == mostGroupRows
                || groupBytes() >= GROUP_BYTES
                || chunks.stream().mapToLong(ChunkWriter::bufferedBytes).sum() >= MemoryBudget.ROW_GROUP.bytes()) {
            endGroup();
        }
    }

    private Workers workersFor(int[] rows) {
        return rows.length < FEWEST_SHARED_ROWS ? Workers.NONE : workers.get();
    }

    private void addPage(ChunkWriter chunk, ColumnShredder.LeafPath strand, int[] rows) {
        ChunkWriter.Workspace workspace = takeWorkspace();
        try {
            chunk.addPage(strand, rows, workspace);
        } catch (IOException e) {
            throw unwritable(e);
        } finally {
            workspaces.push(workspace);
        }
    }

    private ChunkWriter.Workspace takeWorkspace() {
        return Objects.requireNonNullElseGet(workspaces.poll(), ChunkWriter.Workspace::new);
    }

    private long groupBytes() {
        return chunks.stream().mapToLong(ChunkWriter::uncompressedBytes).sum();
    }

    private void endGroup() throws IOException {
        long sizeBytes = groupBytes();
        List<ColumnChunk> columns = new ArrayList<>();
        for (ChunkWriter chunk : chunks) {
            columns.add(chunk.finish(file, workspaces.element()));
        }
        indexes.append(indexer.finishRowGroup(), file);
        groups.add(new RowGroup(columns, sizeBytes, groupRows));
        groupRows = 0;
    }

    /** Returns the number of rows. */
    public long finish() {
        try {
            if (groupRows > 0) {
                endGroup();
            }
            long rowCount = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
            FileMetaData footer = indexes.addTo(new FileMetaData(2, layout.elements(), rowCount, groups));
            writeFooter(
                    ShreddingMetadata.addTo(footer, shredding())
                            .setCreated_by(CREATOR)
                            .setColumn_orders(
                                    Collections.nCopies(chunks.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))),
                    file);
            return rowCount;
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    static void writeFooter(FileMetaData metadata, OutputStream file) throws IOException {
        CountingOutputStream footer = new CountingOutputStream(file);
        Util.writeFileMetaData(metadata, footer);
        new DataOutputStream(file).writeInt(Integer.reverseBytes(Math.toIntExact(footer.getCount())));
        file.write(MAGIC);
        file.flush();
    }

    /** The least and the greatest value of a finished file's column that is no container, unless they are long strings. NULL is left out. */
    public Optional<Column> minMax(int column) {
        return chunks.get(layout.leafOf(column)).minMax();
    }

    @Override
    public void close() {
        workspaces.forEach(workspace -> workspace.compressor().close());
        try {
            file.close();
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private PenstockException unwritable(IOException cause) {
        return new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot write " + path + ": " + cause.getMessage(), cause);
    }
}
