package dev.penstock.internal.table.file;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.parts.parquet.ParquetSlices;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.table.query.QueryContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one file into blocks of the wanted columns, which the decoder's marks of omitted fields follow. Parquet is read
 * slice by slice, each with a decoder of its own.
 */
final class FileRowReader implements Closeable {

    private static final long MAXIMUM_BLOCK_BYTES = 4L << 20;

    private final FileSet files;
    private final FileStore.Entry file;
    private final FilePathColumns paths;
    private final List<Field> wanted;
    private final QueryContext context;

    private List<InputField> decoded;
    private boolean isOpened;
    private @Nullable FileContent content;
    private Optional<ParquetSlices> slices = Optional.empty();
    private InputStream data = InputStream.nullInputStream();
    private @Nullable Decoder decoder;
    private long rowCount;

    /** An error counts rows from the start of its slice. */
    private long rowsBeforeSlice;

    /** @param stored all the columns of the file's content */
    FileRowReader(
            FileSet files,
            FileStore.Entry file,
            FilePathColumns paths,
            List<InputField> stored,
            List<Field> wanted,
            QueryContext context) {
        this.files = files;
        this.file = file;
        this.paths = paths;
        this.decoded = stored;
        this.wanted = wanted;
        this.context = context;
    }

    Optional<Block> next(int maximumRows) {
        try {
            return FileSet.within(file.shown(), () -> decode(maximumRows));
        } catch (DataException e) {
            throw rowsBeforeSlice == 0
                    ? e
                    : new DataException(
                            e.errorCode(), e.getMessage() + ". Rows are counted after the first " + rowsBeforeSlice);
        }
    }

    private Optional<Block> decode(int maximumRows) throws IOException {
        if (!isOpened) {
            isOpened = true;
            open();
        }
        while (decoder != null) {
            boolean hasMore = decoder.decodeStream(data, maximumRows, MAXIMUM_BLOCK_BYTES);
            Block block = decoder.takeBlock();
            rowCount += block.rowCount();
            if (!hasMore) {
                // A format may end before its file does, and only the end of a compressed file shows that it is sound.
                data.transferTo(OutputStream.nullOutputStream());
                startNextSlice();
            }
            if (block.rowCount() > 0) {
                return Optional.of(arranged(block));
            }
        }
        return Optional.empty();
    }

    private void open() throws IOException {
        content = files.open(file).orElse(null);
        if (content == null || content.isEmpty()) {
            return;
        }
        slices = files.parquet(content);
        if (slices.isEmpty()) {
            start(content.stream());
            return;
        }
        // A file that lacks all the wanted columns still has rows, which its other columns count.
        List<InputField> needed =
                decoded.stream().filter(field -> wanted.contains(field(field))).toList();
        if (skipsUnknownColumns() && needed.stream().map(FileRowReader::field).anyMatch(slices.get()::has)) {
            decoded = needed;
        }
        startNextSlice();
    }

    private boolean skipsUnknownColumns() {
        return context.settings().get(FormatSettings.SKIP_UNKNOWN_FIELDS);
    }

    private static Field field(InputField field) {
        return new Field(field.name(), field.type());
    }

    private void startNextSlice() throws IOException {
        endSlice();
        if (slices.isPresent()) {
            rowsBeforeSlice = rowCount;
            slices.get()
                    .next(Optional.of(decoded.stream().map(FileRowReader::field).toList())
                            .filter(unused -> skipsUnknownColumns()))
                    .ifPresent(this::start);
        }
    }

    private void start(InputStream bytes) {
        data = bytes;
        decoder = files.input().decoder(decoded, context.settings(), new ValuesExpressions(context), context.schemas());
    }

    private void endSlice() throws IOException {
        try (InputStream ended = data;
                Decoder done = decoder) {
            decoder = null;
            data = InputStream.nullInputStream();
        }
    }

    private Block arranged(Block block) {
        List<String> names = decoded.stream().map(InputField::name).toList();
        Stream<Column> values = wanted.stream()
                .map(field -> names.contains(field.name())
                        ? block.column(names.indexOf(field.name()))
                        : repeated(field, block.rowCount()));
        return new Block(
                Stream.concat(values, block.columns().stream().skip(names.size()))
                        .toList(),
                block.rowCount());
    }

    private Column repeated(Field field, int rows) {
        FileStore.OpenFile opened = Objects.requireNonNull(content).file();
        Object value;
        if (field.equals(FileInput.SIZE)) {
            value = opened.sizeBytes().isPresent() ? opened.sizeBytes().getAsLong() : null;
        } else if (field.equals(FileInput.TIME)) {
            value = opened.modified()
                    .map(time -> Math.max(0, time.getEpochSecond()))
                    .orElse(null);
        } else {
            value = paths.value(field, file);
        }
        Column column = Column.of(field.type());
        IntStream.range(0, rows).forEach(unused -> column.append(value));
        return column;
    }

    @Override
    public void close() throws IOException {
        try (FileContent opened = content) {
            endSlice();
        }
    }
}
