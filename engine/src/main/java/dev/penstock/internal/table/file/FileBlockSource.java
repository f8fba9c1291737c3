package dev.penstock.internal.table.file;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads files one after another, with only one open at a time. */
final class FileBlockSource implements BlockSource {

    /** The first block is small, so that a LIMIT ends the query early. They then double. */
    private static final int FIRST_BLOCK_ROWS = 1024;

    private static final int MAXIMUM_BLOCK_ROWS = 65_536;

    private final Iterator<FileStore.Entry> files;
    private final Function<FileStore.Entry, FileRowReader> reader;
    private final ZoneId zone;
    private @Nullable FileRowReader rows;
    private int blockRows = FIRST_BLOCK_ROWS;

    FileBlockSource(
            Iterator<FileStore.Entry> files, Function<FileStore.Entry, FileRowReader> reader, Settings settings) {
        this.files = files;
        this.reader = reader;
        this.zone = QuerySettings.timeZone(settings);
    }

    @Override
    public Optional<Block> next() {
        try (TimeZones.Scope unused = TimeZones.enter(zone)) {
            while (rows != null || files.hasNext()) {
                rows = rows == null ? reader.apply(files.next()) : rows;
                Optional<Block> block = rows.next(blockRows);
                if (block.isPresent()) {
                    blockRows = Math.min(MAXIMUM_BLOCK_ROWS, 2 * blockRows);
                    return block;
                }
                close();
            }
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        try (FileRowReader open = rows) {
            rows = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
