package dev.penstock.internal.table.file;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.format.infer.FileInference;
import dev.penstock.internal.format.infer.NullablePolicy;
import dev.penstock.internal.parts.parquet.ParquetSlices;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;

/** The files that one call reads. All have the format and the columns of the first that is not empty. */
final class FileSet {

    /** The errors that say what is wrong with a file, and not with which. */
    private static final Set<ErrorCode> UNLOCATED = Set.of(
            ErrorCode.CANNOT_DETECT_FORMAT, ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE, ErrorCode.CANNOT_READ_ALL_DATA);

    private final FileStore store;
    private final FileArguments arguments;
    private final FileFormats formats;
    private final QueryContext context;
    private final List<FileStore.Entry> files;
    private final String format;

    FileSet(FileStore store, FileArguments arguments, FileFormats formats, QueryContext context) {
        this.store = store;
        this.arguments = arguments;
        this.formats = formats;
        this.context = context;
        files = store.list();
        format = arguments
                .find("format")
                .or(() -> FileExtensions.format(store.pattern()))
                .or(() -> files.stream()
                        .flatMap(file -> FileExtensions.format(file.path()).stream())
                        .findFirst())
                .orElseGet(() -> fromFirstFile(content -> inference().format(content.stream())));
        // An unknown format is refused even where no file matches.
        input();
    }

    List<FileStore.Entry> files() {
        return files;
    }

    InputFormat input() {
        return formats.input(format, context.job());
    }

    /** Present if the format is Parquet. */
    Optional<ParquetSlices> parquet(FileContent content) throws IOException {
        return format.equalsIgnoreCase("Parquet")
                ? Optional.of(content.parquet(formats.temporaryDirectory()))
                : Optional.empty();
    }

    List<Field> inferColumns() {
        return NullablePolicy.infer(
                context.settings(),
                nulls -> fromFirstFile(content -> {
                    Optional<ParquetSlices> parquet = parquet(content);
                    return parquet.isPresent()
                            ? parquet.get().columns()
                            : inference().columns(content.stream(), format, nulls);
                }));
    }

    private FileInference inference() {
        return new FileInference(context.settings(), context.schemas(), Parser::type);
    }

    private <T> T fromFirstFile(IOFunction<FileContent, T> inference) {
        for (FileStore.Entry file : files) {
            Optional<T> found = within(file.shown(), () -> {
                try (FileContent content = open(file).orElse(null)) {
                    return content == null || content.isEmpty()
                            ? Optional.empty()
                            : Optional.of(inference.apply(content));
                }
            });
            if (found.isPresent()) {
                return found.get();
            }
        }
        throw new PenstockException(
                ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                (files.isEmpty() ? "No file matches the path" : "The files are empty or missing")
                        + ", so nothing can be inferred. Check the path, or give the format and the structure");
    }

    /** Empty for a missing file that is to be skipped. */
    Optional<FileContent> open(FileStore.Entry file) throws IOException {
        context.job().requireNotCancelled();
        Compression compression = arguments.compression(file.path());
        return store.open(file).map(opened -> new FileContent(opened, compression, context.job()));
    }

    /** Puts a file's name in front of the errors of some work on it. */
    static <T> T within(String file, IOSupplier<T> work) {
        try {
            return work.get();
        } catch (DataException e) {
            throw e.within("File " + file);
        } catch (PenstockException e) {
            throw UNLOCATED.contains(e.errorCode())
                    ? new PenstockException(e.errorCode(), "File " + file + ": " + e.getMessage(), e)
                    : e;
        } catch (FileSystemException e) {
            throw new PenstockException(ErrorCode.CANNOT_OPEN_FILE, "Cannot open the file " + file + ": " + e, e);
        } catch (IOException e) {
            throw new DataException(
                    ErrorCode.INCORRECT_DATA,
                    "File %s may be damaged, cut short or of another format: %s"
                            .formatted(file, Objects.requireNonNullElse(e.getMessage(), "it ends too soon")));
        }
    }
}
