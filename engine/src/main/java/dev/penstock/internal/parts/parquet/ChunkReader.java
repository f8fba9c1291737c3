package dev.penstock.internal.parts.parquet;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.parts.parquet.encoding.BitPacking;
import dev.penstock.internal.parts.parquet.encoding.PageEncodings;
import dev.penstock.internal.parts.parquet.encoding.RunLengthEncoding;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.function.Supplier;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Reads the pages of one column chunk of {@link ChunkWriter}. */
final class ChunkReader {
    /** The values of a page. If it has codes, they are rows of the column, which is the chunk's dictionary. */
    @SuppressWarnings("ArrayRecordComponent")
    record Values(Column column, int @Nullable [] codes) {
        Column all() {
            return codes == null ? column : column.take(codes);
        }

        Column take(int[] indexes) {
            if (codes == null) {
                return column.take(indexes);
            }
            int[] rows = new int[indexes.length];
            for (int i = 0; i < rows.length; i++) {
                rows[i] = codes[indexes[i]];
            }
            return column.take(rows);
        }
    }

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
        ChunkExtent extent = ChunkExtent.of(chunk);
        this.position = extent.start();
        this.end = extent.end();
    }

    boolean hasPage() {
        return position < end;
    }

    ColumnAssembler.Page nextPage() throws IOException {
        StoredPage page = StoredPage.at(file, position, end);
        position = page.end();
        BinaryInput bytes = page.load(file, decompressor);
        if (page.isDictionary()) {
            dictionary = dictionary(leaf, page, bytes);
            return nextPage();
        }
        int count = page.data().getNum_values();
        int[] repetitions = levels(bytes, count, leaf.depth());
        int[] definitions = levels(bytes, count, leaf.presence());
        int present = count;
        for (int definition : definitions) {
            present -= definition < leaf.presence() ? 1 : 0;
        }
        return new ColumnAssembler.Page(
                repetitions,
                definitions,
                values(leaf, page, bytes, present, () -> requireNonNull(dictionary))
                        .all());
    }

    static Column dictionary(ParquetSchema.Leaf leaf, StoredPage page, BinaryInput bytes) {
        return direct(leaf, bytes, page.header().getDictionary_page_header().getNum_values(), Encoding.PLAIN);
    }

    private static int[] levels(BinaryInput bytes, int count, int highest) {
        if (highest == 0) {
            return new int[0];
        }
        bytes.skip(Integer.BYTES);
        return RunLengthEncoding.read(bytes, count, BitPacking.bitsFor(highest));
    }

    /** Reads what follows a data page's levels. */
    static Values values(
            ParquetSchema.Leaf leaf, StoredPage page, BinaryInput bytes, int count, Supplier<Column> dictionary) {
        Encoding encoding = page.data().getEncoding();
        return encoding == Encoding.RLE_DICTIONARY
                ? new Values(dictionary.get(), RunLengthEncoding.read(bytes, count, bytes.unsignedByte()))
                : new Values(direct(leaf, bytes, count, encoding), null);
    }

    private static Column direct(ParquetSchema.Leaf leaf, BinaryInput bytes, int count, Encoding encoding) {
        return leaf.storage().fromStored(PageEncodings.read(bytes, count, leaf.storage(), encoding));
    }
}
