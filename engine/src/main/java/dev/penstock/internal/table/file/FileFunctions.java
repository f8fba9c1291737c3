package dev.penstock.internal.table.file;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.schema.BoundedHttp;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.disk.UserFiles;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.ObjectStores;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the table functions {@code file}, {@code url} and {@code s3}, for a user who may make the server call out. */
public final class FileFunctions {

    private final UserFiles userFiles;
    private final FileFormats formats;
    private final ObjectStores objectStores;
    private final Map<String, Map<String, String>> configuredCollections;
    private final BoundedHttp http = new BoundedHttp();

    public FileFunctions(
            Path userFilesDirectory,
            Path temporaryDirectory,
            ObjectStores objectStores,
            Map<String, Map<String, String>> configuredCollections) {
        this.userFiles = new UserFiles(userFilesDirectory);
        this.formats = new FileFormats(temporaryDirectory);
        this.objectStores = objectStores;
        this.configuredCollections = configuredCollections;
    }

    /** Whether a named collection may have the key for the sake of these functions. */
    public static boolean takesKey(String name) {
        return FileArguments.isKey(name);
    }

    public FileFormats formats() {
        return formats;
    }

    public TableInput read(FileFunctionCall call, QueryContext context) {
        FileArguments arguments = arguments(call, Privilege.READ, context);
        FileSet files = new FileSet(store(call, arguments, context), arguments, formats, context);
        FilePathColumns paths = new FilePathColumns(files.files(), context.settings());
        Table structure = arguments
                .structure()
                .map(columns -> structure(call, context.currentDatabase(), columns))
                .or(() -> call.insertedColumns()
                        .map(inserted -> structure(call, inserted.database(), inserted.columns())))
                .orElseGet(() -> structure(call, context.currentDatabase(), inferred(files, paths)));
        List<ColumnDeclaration> columns = structure.columns().stream()
                .filter(ColumnDeclaration::isOrdinary)
                .toList();
        FileInput rows = new FileInput(files, paths, columns, context);
        return columns.stream().allMatch(column -> column.computed() == null)
                ? rows
                : new FileInputWithDefaults(rows, structure, context);
    }

    private static List<ColumnDeclaration> inferred(FileSet files, FilePathColumns paths) {
        List<Field> stored = files.inferColumns();
        Stream<Field> keys = paths.keys().stream()
                .filter(key -> stored.stream().noneMatch(field -> field.name().equals(key.name())));
        return Stream.concat(stored.stream(), keys).map(ColumnDeclaration::of).toList();
    }

    /**
     * Prepares an INSERT.
     *
     * @param selected gives the columns of its SELECT, if it has one. They count where the call has no structure
     */
    public FileWriter write(
            FileFunctionCall call,
            @Nullable Expression partitionBy,
            Optional<Supplier<List<Field>>> selected,
            QueryContext context) {
        FileArguments arguments = arguments(call, Privilege.WRITE, context);
        FileStore store = store(call, arguments, context);
        String path = store.target(Optional.ofNullable(partitionBy).map(unused -> "0"))
                .path();
        String format = arguments
                .find("format")
                .or(() -> FileExtensions.format(path))
                .orElseThrow(
                        () -> new PenstockException(
                                ErrorCode.CANNOT_DETECT_FORMAT,
                                "The name of the file tells no format. Give one after the path, or end the name in one such as .csv"));
        OutputFileFormat encoding =
                new OutputFileFormat(formats.output(format, context.job()), arguments.compression(path));
        List<ColumnDeclaration> columns = arguments
                .structure()
                .or(() -> selected.map(fields ->
                        fields.get().stream().map(ColumnDeclaration::of).toList()))
                .orElseGet(() -> existingColumns(call, context));
        return new FileWriter(
                structure(call, context.currentDatabase(), columns),
                partitionBy,
                new OutputFile.Factory(store, encoding, formats, context),
                context);
    }

    private List<ColumnDeclaration> existingColumns(FileFunctionCall call, QueryContext context) {
        try {
            FileArguments arguments = arguments(call, Privilege.READ, context);
            return new FileSet(store(call, arguments, context), arguments, formats, context)
                    .inferColumns().stream().map(ColumnDeclaration::of).toList();
        } catch (PenstockException e) {
            throw new PenstockException(
                    e.errorCode(),
                    "Without a structure, an INSERT of data takes its columns from the file as it is. "
                            + e.getMessage(),
                    e);
        }
    }

    private FileArguments arguments(FileFunctionCall call, Privilege privilege, QueryContext context) {
        context.requireCallOut(
                call.toString(), Grant.of(privilege, call.kind().source()), "Copy the rows into a table");
        return new FileArguments(call, configuredCollections, context);
    }

    private FileStore store(FileFunctionCall call, FileArguments arguments, QueryContext context) {
        return switch (call.kind()) {
            case FILE -> new LocalFileStore(userFiles, arguments.location(), context);
            case URL -> new UrlFileStore(http, arguments, context);
            case S3 -> new S3FileStore(objectStores, arguments, context);
        };
    }

    /** Stands in for a table, wherever the columns of one are converted and filled in. */
    private static Table structure(FileFunctionCall call, String database, List<ColumnDeclaration> columns) {
        Set<String> names = new HashSet<>();
        for (ColumnDeclaration column : columns) {
            if (!names.add(column.name())) {
                throw new PenstockException(
                        ErrorCode.DUPLICATE_COLUMN,
                        call + " has the column " + SqlQuoting.name(column.name()) + " twice. Rename one");
            }
        }
        return new Table(
                new UUID(0, 0),
                new TableName(database, call.kind().toString()),
                new Definition.TableDefinition(columns, EngineClause.of(""), ""),
                Instant.EPOCH);
    }
}
