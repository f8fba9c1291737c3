package dev.penstock.internal.parts.parquet;

import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.plan.BlockSource;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Reads all the rows of a file of {@link ParquetWriter}, a page at a time. Scans, and other files, are left to DuckDB. */
public final class ParquetReader implements BlockSource {
    static final int TRAILER_BYTES = 8;

    private final Path path;
    private final List<Field> fields;
    private final ParquetSchema layout;
    private final Iterator<RowGroup> groups;
    private @Nullable RandomAccessFile file;
    private @Nullable ZstdDecompressCtx decompressor;
    private List<ChunkReader> chunks = List.of();

    ParquetReader(Path path, List<Field> fields, ParquetSchema layout, List<RowGroup> groups) {
        this.path = path;
        this.fields = fields;
        this.layout = layout;
        this.groups = groups.iterator();
    }

    /** Nothing unless that writer wrote just these fields. Nothing is held open before the first block is asked for. */
    public static Optional<BlockSource> of(Path path, List<Field> fields) {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            FileMetaData footer = footer(file);
            Shredding shredding = ShreddingMetadata.of(footer);
            List<Field> stored = shredding.fileFields(fields);
            ParquetSchema layout = ParquetSchema.expectedIn(footer, stored);
            if (!hasLayout(footer, layout)) {
                return Optional.empty();
            }
            BlockSource reader = new ParquetReader(path, stored, layout, footer.getRow_groups());
            return Optional.of(
                    shredding.paths().isEmpty() ? reader : new AssembledBlocks(reader, fields.size(), shredding));
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    static boolean hasLayout(FileMetaData footer, ParquetSchema layout) {
        return ParquetWriter.CREATOR.equals(footer.getCreated_by())
                && footer.getSchema().equals(layout.elements());
    }

    static FileMetaData footer(RandomAccessFile file) throws IOException {
        return footer(file, file.length());
    }

    /** Where the footer of a file that has the given end starts. */
    static long footerStart(RandomAccessFile file, long end) throws IOException {
        file.seek(end - TRAILER_BYTES);
        return end - TRAILER_BYTES - Integer.reverseBytes(file.readInt());
    }

    static FileMetaData footer(RandomAccessFile file, long end) throws IOException {
        file.seek(footerStart(file, end));
        return Util.readFileMetaData(new BufferedInputStream(Channels.newInputStream(file.getChannel())));
    }

    @Override
    public Optional<Block> next() {
        try {
            if (chunks.isEmpty() || !chunks.get(0).hasPage()) {
                if (!groups.hasNext()) {
                    return Optional.empty();
                }
                begin(groups.next().getColumns());
            }
            List<ColumnAssembler.Page> pages = new ArrayList<>();
            for (ChunkReader chunk : chunks) {
                pages.add(chunk.nextPage());
            }
            return Optional.of(ColumnAssembler.of(fields, pages));
        } catch (IOException | RuntimeException e) {
            throw unreadable(path, e);
        }
    }

    private void begin(List<ColumnChunk> columns) throws IOException {
        file = file == null ? new RandomAccessFile(path.toFile(), "r") : file;
        decompressor = decompressor == null ? new ZstdDecompressCtx() : decompressor;
        chunks = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            chunks.add(new ChunkReader(layout.leaves().get(i), columns.get(i).getMeta_data(), file, decompressor));
        }
    }

    @Override
    public void close() {
        if (decompressor != null) {
            decompressor.close();
        }
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    static PenstockException unreadable(Path path, Exception cause) {
        return new PenstockException(
                CORRUPTED_DATA, "A part cannot be read: " + path + ": " + cause.getMessage(), cause);
    }
}
