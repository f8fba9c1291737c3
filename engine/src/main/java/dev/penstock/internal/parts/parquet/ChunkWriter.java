package dev.penstock.internal.parts.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.google.common.io.CountingOutputStream;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.parts.parquet.encoding.ChunkDictionary;
import dev.penstock.internal.parts.parquet.encoding.MinMaxStatistics;
import dev.penstock.internal.parts.parquet.encoding.PageEncodings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/** Encodes and compresses the pages of one Parquet column chunk, and buffers them until the row group is full. */
final class ChunkWriter {
    /** Buffers that the chunk writers of one file share, one writer at a time. */
    record Workspace(ColumnShredder shreds, BinaryOutput page, BinaryOutput compressed, ZstdCompressCtx compressor) {
        Workspace() {
            this(new ColumnShredder(), new BinaryOutput(), new BinaryOutput(), ParquetWriter.newCompressor());
        }
    }

    private final ParquetSchema.Leaf leaf;
    private final ChunkDictionary dictionary;
    private final BinaryOutput pages = new BinaryOutput();
    private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
    private final MinMaxStatistics extremesOfFile;
    private MinMaxStatistics minMax;
    private long count;
    private long nullCount;
    private long uncompressedBytes;

    ChunkWriter(ParquetSchema.Leaf leaf) {
        this.leaf = leaf;
        this.dictionary = new ChunkDictionary(leaf.storage());
        this.minMax = new MinMaxStatistics(leaf.storage());
        this.extremesOfFile = new MinMaxStatistics(leaf.storage());
    }

    /** Comes before the pages of each block. */
    void begin(ColumnShredder.LeafPath strand) {
        dictionary.begin(strand.values());
    }

    void addPage(ColumnShredder.LeafPath strand, int[] rows, Workspace workspace) throws IOException {
        ColumnShredder shreds = workspace.shreds();
        shreds.take(strand, rows);
        int[] places = shreds.valueIndexes();
        BinaryOutput page = workspace.page();
        page.truncate(0);
        shreds.writeLevels(leaf, page);
        Encoding encoding = Encoding.RLE_DICTIONARY;
        if (!mayUseDictionary() || !dictionary.write(strand.values(), places, shreds.scratch(), page)) {
            encoding = places.length == 0 ? Encoding.PLAIN : PageEncodings.directFor(leaf.storage());
            writeValues(leaf.storage().toStored(strand.values().take(places)), encoding, workspace);
        }
        encodings.add(encoding);
        count += shreds.count();
        nullCount += shreds.count() - places.length;
        compress(
                new PageHeader()
                        .setType(PageType.DATA_PAGE)
                        .setData_page_header(new DataPageHeader(shreds.count(), encoding, Encoding.RLE, Encoding.RLE)),
                pages,
                workspace);
    }

    /**
     * DuckDB 2.0 decodes a page of deltas, and a dictionary page that has NULLs or empty arrays, through one buffer, and does
     * not rewind it between the two. In that order in one chunk, it writes past the buffer: it gives wrong values or crashes.
     */
    private boolean mayUseDictionary() {
        return leaf.presence() == 0 || !encodings.contains(Encoding.DELTA_BINARY_PACKED);
    }

    private void writeValues(Column stored, Encoding encoding, Workspace workspace) {
        PageEncodings.write(stored, leaf.storage(), encoding, workspace.page());
        if (leaf.depth() == 0) {
            minMax.add(stored);
        }
    }

    private void compress(PageHeader header, BinaryOutput output, Workspace workspace) throws IOException {
        BinaryOutput page = workspace.page();
        BinaryOutput compressed = workspace.compressed();
        compressed.truncate(0);
        compressed.skip(Math.toIntExact(Zstd.compressBound(page.size())));
        int size = workspace
                .compressor()
                .compressByteArray(compressed.bytes(), 0, compressed.size(), page.bytes(), 0, page.size());
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        Util.writePageHeader(header.setUncompressed_page_size(page.size()).setCompressed_page_size(size), head);
        output.write(head.toByteArray());
        output.write(compressed.bytes(), 0, size);
        uncompressedBytes += head.size() + page.size();
    }

    long bufferedBytes() {
        return pages.size();
    }

    long uncompressedBytes() {
        return uncompressedBytes;
    }

    /** Writes the chunk, and starts the next. */
    ColumnChunk finish(CountingOutputStream file, Workspace workspace) throws IOException {
        ColumnMetaData chunk = new ColumnMetaData();
        long start = file.getCount();
        Column distinct = dictionary.stored();
        if (distinct.size() > 0) {
            workspace.page().truncate(0);
            writeValues(distinct, Encoding.PLAIN, workspace);
            encodings.add(Encoding.PLAIN);
            BinaryOutput first = new BinaryOutput();
            compress(
                    new PageHeader()
                            .setType(PageType.DICTIONARY_PAGE)
                            .setDictionary_page_header(new DictionaryPageHeader(distinct.size(), Encoding.PLAIN)),
                    first,
                    workspace);
            first.drainTo(file);
            chunk.setDictionary_page_offset(start);
        }
        chunk.setData_page_offset(file.getCount());
        pages.drainTo(file);
        chunk.setType(leaf.storage().physical())
                .setEncodings(List.copyOf(encodings))
                .setPath_in_schema(leaf.path())
                .setCodec(CompressionCodec.ZSTD)
                .setNum_values(count)
                .setTotal_uncompressed_size(uncompressedBytes)
                .setTotal_compressed_size(file.getCount() - start);
        if (leaf.depth() == 0) {
            chunk.setStatistics(minMax.toStatistics(nullCount));
            extremesOfFile.add(minMax);
        }
        clear();
        return new ColumnChunk(0).setMeta_data(chunk);
    }

    /** The least and the greatest value of the finished chunks. */
    Optional<Column> minMax() {
        return extremesOfFile.stored().map(leaf.storage()::fromStored);
    }

    private void clear() {
        dictionary.clear();

        encodings.retainAll(Set.of(Encoding.RLE));
        minMax = new MinMaxStatistics(leaf.storage());
        count = 0;
        nullCount = 0;
        uncompressedBytes = 0;
    }
}
