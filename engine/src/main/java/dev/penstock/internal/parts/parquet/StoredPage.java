package dev.penstock.internal.parts.parquet;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.parts.parquet.encoding.BitPacking;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** A page of {@link ChunkWriter}: its header, and the offset in the file at which its compressed bytes start. */
record StoredPage(PageHeader header, long start) {
    private static final int LONGEST_HEADER_BYTES = 64;

    /** Reads the header of the page at an offset. */
    static StoredPage at(RandomAccessFile file, long offset, long chunkEnd) throws IOException {
        byte[] bytes = read(file, offset, (int) Math.min(LONGEST_HEADER_BYTES, chunkEnd - offset));
        ByteArrayInputStream head = new ByteArrayInputStream(bytes);
        PageHeader header = Util.readPageHeader(head);
        return new StoredPage(header, offset + bytes.length - head.available());
    }

    static List<StoredPage> allOf(RandomAccessFile file, ChunkExtent chunk) throws IOException {
        List<StoredPage> pages = new ArrayList<>();
        for (long offset = chunk.start(); offset < chunk.end(); ) {
            StoredPage page = at(file, offset, chunk.end());
            pages.add(page);
            offset = page.end();
        }
        return pages;
    }

    long end() {
        return start + header.getCompressed_page_size();
    }

    boolean isDictionary() {
        return header.isSetDictionary_page_header();
    }

    DataPageHeader data() {
        return header.getData_page_header();
    }

    /** The page's bytes, decompressed. */
    BinaryInput load(RandomAccessFile file, ZstdDecompressCtx decompressor) throws IOException {
        byte[] compressed = read(file, start, header.getCompressed_page_size());
        int size = header.getUncompressed_page_size();
        BinaryInput page = new BinaryInput();
        page.reset(new byte[size + BitPacking.PADDING_BYTES], 0, size);
        decompressor.decompressByteArray(page.bytes(), 0, size, compressed, 0, compressed.length);
        return page;
    }

    private static byte[] read(RandomAccessFile file, long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        file.seek(offset);
        file.readFully(bytes);
        return bytes;
    }
}
