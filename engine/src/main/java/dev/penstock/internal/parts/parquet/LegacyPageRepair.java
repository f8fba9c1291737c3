package dev.penstock.internal.parts.parquet;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.google.common.io.CountingOutputStream;
import dev.penstock.PenstockException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.parts.parquet.encoding.BitPacking;
import dev.penstock.internal.parts.parquet.encoding.DeltaEncoding;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * Version 0.1.0 could write a dictionary page after a page of deltas, which DuckDB misreads where the column can hold
 * NULLs or empty arrays (see {@link ChunkWriter}). This finds such a file, and copies it with plain pages in place of those
 * deltas. It goes by the file's own schema, so it serves a part of any of a table's versions.
 */
public final class LegacyPageRepair {
    @SuppressWarnings("ArrayRecordComponent")
    private record Page(PageHeader header, byte[] compressed) {
        boolean isData(Encoding encoding) {
            return header.isSetData_page_header()
                    && header.getData_page_header().getEncoding() == encoding;
        }
    }

    private final RandomAccessFile file;
    private final FileMetaData footer;

    private final List<ParquetSchemaNode> leaves;

    private LegacyPageRepair(RandomAccessFile file) throws IOException {
        this.file = file;
        this.footer = ParquetReader.footer(file);
        this.leaves = ParquetSchemaNode.of(footer.getSchema()).leaves();
    }

    public static boolean isNeeded(Path path) {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            return new LegacyPageRepair(file).hasMisreadChunk();
        } catch (IOException e) {
            throw ParquetReader.unreadable(path, e);
        }
    }

    /** The copy is not synced. */
    public static void copy(Path source, Path target) {
        try (RandomAccessFile file = new RandomAccessFile(source.toFile(), "r");
                CountingOutputStream output =
                        new CountingOutputStream(new BufferedOutputStream(new FileOutputStream(target.toFile())))) {
            new LegacyPageRepair(file).copyTo(output);
        } catch (IOException e) {
            throw new PenstockException(
                    CANNOT_WRITE_TO_FILE, "Cannot copy " + source + " to " + target + ": " + e.getMessage(), e);
        }
    }

    private boolean hasMisreadChunk() throws IOException {
        for (RowGroup group : footer.getRow_groups()) {
            for (ParquetSchemaNode leaf : leaves) {
                if (isMisread(group.getColumns().get(leaf.column()).getMeta_data(), leaf)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The footer rules out most chunks, so few are read. */
    private boolean isMisread(ColumnMetaData chunk, ParquetSchemaNode leaf) throws IOException {
        return leaf.levelKinds() > 0
                && chunk.getEncodings().containsAll(List.of(Encoding.DELTA_BINARY_PACKED, Encoding.RLE_DICTIONARY))
                && pages(chunk).stream()
                        .dropWhile(page -> !page.isData(Encoding.DELTA_BINARY_PACKED))
                        .anyMatch(page -> page.isData(Encoding.RLE_DICTIONARY));
    }

    private List<Page> pages(ColumnMetaData chunk) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(chunk.getTotal_compressed_size())];
        file.seek(
                chunk.isSetDictionary_page_offset() ? chunk.getDictionary_page_offset() : chunk.getData_page_offset());
        file.readFully(bytes);
        List<Page> pages = new ArrayList<>();
        for (ByteArrayInputStream input = new ByteArrayInputStream(bytes); input.available() > 0; ) {
            PageHeader header = Util.readPageHeader(input);
            pages.add(new Page(header, input.readNBytes(header.getCompressed_page_size())));
        }
        return pages;
    }

    private void copyTo(CountingOutputStream output) throws IOException {
        output.write(ParquetWriter.MAGIC);
        for (RowGroup group : footer.getRow_groups()) {
            for (ParquetSchemaNode leaf : leaves) {
                copyChunk(group.getColumns().get(leaf.column()).getMeta_data(), leaf, output);
            }
        }
        ParquetWriter.writeFooter(footer, output);
    }

    /** Changes the chunk's entry in the footer to describe the copy. */
    private void copyChunk(ColumnMetaData chunk, ParquetSchemaNode leaf, CountingOutputStream output)
            throws IOException {
        boolean isMisread = isMisread(chunk, leaf);
        List<Page> pages = pages(chunk);
        long start = output.getCount();
        long uncompressedBytes = 0;
        chunk.setData_page_offset(start);
        for (Page given : pages) {
            Page page = isMisread && given.isData(Encoding.DELTA_BINARY_PACKED)
                    ? plain(given, chunk.getType(), leaf)
                    : given;
            long before = output.getCount();
            Util.writePageHeader(page.header(), output);
            uncompressedBytes += output.getCount() - before + page.header().getUncompressed_page_size();
            output.write(page.compressed());
            if (page.header().isSetDictionary_page_header()) {
                chunk.setDictionary_page_offset(start).setData_page_offset(output.getCount());
            }
        }
        chunk.setTotal_compressed_size(output.getCount() - start).setTotal_uncompressed_size(uncompressedBytes);
        if (isMisread) {
            chunk.setEncodings(List.of(Encoding.PLAIN, Encoding.RLE, Encoding.RLE_DICTIONARY));
        }
    }

    private Page plain(Page deltas, Type type, ParquetSchemaNode leaf) {
        int size = deltas.header().getUncompressed_page_size();
        BinaryInput source = new BinaryInput();
        source.reset(
                Arrays.copyOf(Zstd.decompress(deltas.compressed(), size), size + BitPacking.PADDING_BYTES), 0, size);
        BinaryOutput page = new BinaryOutput();
        for (int list = 0; list < leaf.levelKinds(); list++) {
            int length = source.littleEndianInt();
            page.littleEndian(length, Integer.BYTES);
            page.write(source.bytes(), source.skip(length), source.position());
        }
        for (long value : DeltaEncoding.read(source)) {
            page.littleEndian(value, type == Type.INT32 ? Integer.BYTES : Long.BYTES);
        }
        try (ZstdCompressCtx compressor = ParquetWriter.newCompressor()) {
            byte[] compressed = compressor.compress(page.toByteArray());
            PageHeader header = new PageHeader(deltas.header())
                    .setUncompressed_page_size(page.size())
                    .setCompressed_page_size(compressed.length);
            header.getData_page_header().setEncoding(Encoding.PLAIN);
            return new Page(header, compressed);
        }
    }
}
