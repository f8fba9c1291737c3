package dev.penstock.internal.parts.parquet;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.format.binary.BinaryInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Reads the pages of one column chunk of {@link ChunkWriter}. */
final class ChunkReader {
    private static final int LONGEST_HEADER_BYTES = 64;

    private final ParquetSchema.Leaf leaf;
    private final RandomAccessFile file;
    private final ZstdDecompressCtx decompressor;
    private final long end;
    private long position;
    private @Nullable Column dictionary;

    ChunkReader(ParquetSchema.Leaf leaf, ColumnMetaData chunk, RandomAccessFile file, ZstdDecompressCtx decompressor) {
        this.leaf = leaf;
        this.file = file;
        this.decompressor = decompressor;
        this.position =
                chunk.isSetDictionary_page_offset() ? chunk.getDictionary_page_offset() : chunk.getData_page_offset();
        this.end = position + chunk.getTotal_compressed_size();
    }

    boolean hasPage() {
        return position < end;
    }

    ColumnAssembler.Page nextPage() throws IOException {
        ByteArrayInputStream head =
                new ByteArrayInputStream(read((int) Math.min(LONGEST_HEADER_BYTES, end - position)));
        PageHeader header = Util.readPageHeader(head);
        position -= head.available();
        byte[] compressed = read(header.getCompressed_page_size());
        int size = header.getUncompressed_page_size();
        BinaryInput page = new BinaryInput();
        page.reset(new byte[size + BitPacking.PADDING_BYTES], 0, size);
        decompressor.decompressByteArray(page.bytes(), 0, size, compressed, 0, compressed.length);
        if (!header.isSetDictionary_page_header()) {
            return decode(header.getData_page_header(), page);
        }
        dictionary = direct(page, header.getDictionary_page_header().getNum_values(), Encoding.PLAIN);
        return nextPage();
    }

    private ColumnAssembler.Page decode(DataPageHeader header, BinaryInput page) {
        long[] repetitions = levels(page, header.getNum_values(), leaf.depth());
        long[] definitions = levels(page, header.getNum_values(), leaf.presence());
        int present = header.getNum_values();
        for (long definition : definitions) {
            present -= definition < leaf.presence() ? 1 : 0;
        }
        return new ColumnAssembler.Page(
                repetitions,
                definitions,
                header.getEncoding() == Encoding.RLE_DICTIONARY
                        ? lookedUp(page, present)
                        : direct(page, present, header.getEncoding()));
    }

    private static long[] levels(BinaryInput page, int count, int highest) {
        if (highest == 0) {
            return new long[0];
        }
        page.skip(Integer.BYTES);
        return RunLengthEncoding.read(page, count, BitPacking.bitsFor(highest));
    }

    private Column lookedUp(BinaryInput page, int count) {
        long[] read = RunLengthEncoding.read(page, count, page.unsignedByte());
        int[] indexes = new int[count];
        for (int i = 0; i < count; i++) {
            indexes[i] = (int) read[i];
        }
        return requireNonNull(dictionary).take(indexes);
    }

    private Column direct(BinaryInput page, int count, Encoding encoding) {
        return leaf.storage().fromStored(PageEncodings.read(page, count, leaf.storage(), encoding));
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = new byte[length];
        file.seek(position);
        file.readFully(bytes);
        position += length;
        return bytes;
    }
}
