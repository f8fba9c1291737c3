package dev.penstock.internal.parts.parquet;

import static dev.penstock.internal.parts.parquet.ParquetReader.TRAILER_BYTES;
import static dev.penstock.internal.parts.parquet.ParquetWriter.MAGIC;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.input.RandomAccessSource;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Makes a copy of another writer's Parquet file fit for DuckDB. DuckDB refuses a whole file for one column that it cannot
 * describe, even if no query asks for that column. So the copy gets a new footer, which names only what is wanted.
 */
public final class ExternalParquetFile {

    /** The footer is held in the heap, where it takes about ten times as much. */
    private static final int FOOTER_MEBIBYTES = 64;

    private ExternalParquetFile() {}

    /**
     * Appends to the file.
     *
     * @param wanted the columns to keep the fields for, or nothing to keep all
     * @param checkpoint runs before each page that is written, and throws to give up
     * @throws IOException if the file is damaged
     */
    public static void adapt(Path path, Optional<List<Field>> wanted, Runnable checkpoint) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            FileMetaData footer = readFooter(RandomAccessSource.of(file.getChannel()), file.length());
            ParquetSchemaNode whole = ParquetSchemaNode.of(footer.getSchema());
            ParquetSchemaNode kept = wanted.map(whole::narrowedTo).orElse(whole);
            List<ParquetSchemaNode> leaves = kept.leaves();
            for (RowGroup group : footer.getRow_groups()) {
                List<ColumnChunk> chunks = leaves.stream()
                        .map(leaf -> group.getColumns().get(leaf.column()))
                        .toList();
                group.setColumns(chunks).unsetSorting_columns();
                for (int i = 0; i < leaves.size(); i++) {
                    ByteStreamSplitRewriter.rewrite(chunks.get(i), leaves.get(i), file, checkpoint);
                }
            }
            // Both may describe columns that are gone, and reading all rows needs neither.
            footer.unsetColumn_orders();
            footer.unsetKey_value_metadata();
            file.seek(file.length());
            ParquetWriter.writeFooter(
                    footer.setSchema(kept.elements()),
                    new BufferedOutputStream(Channels.newOutputStream(file.getChannel())));
        }
    }

    static FileMetaData readFooter(RandomAccessSource file, long sizeBytes) throws IOException {
        byte[] magic = new byte[MAGIC.length];
        int length = 0;
        if (sizeBytes >= TRAILER_BYTES) {
            try (DataInputStream trailer = new DataInputStream(file.read(sizeBytes - TRAILER_BYTES, TRAILER_BYTES))) {
                length = Integer.reverseBytes(trailer.readInt());
                trailer.readFully(magic);
            }
        }
        if (!Arrays.equals(magic, MAGIC) || length <= 0 || length > sizeBytes - TRAILER_BYTES) {
            throw new IOException("it does not end with the footer of a file that is not encrypted");
        }
        if (length > FOOTER_MEBIBYTES << 20) {
            throw new IOException("its footer is larger than the limit of " + FOOTER_MEBIBYTES + " MiB");
        }
        try (InputStream footer = new BufferedInputStream(file.read(sizeBytes - TRAILER_BYTES - length, length))) {
            return Util.readFileMetaData(footer, length);
        }
    }
}
