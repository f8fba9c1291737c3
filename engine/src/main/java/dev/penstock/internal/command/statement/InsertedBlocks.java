package dev.penstock.internal.command.statement;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.BasicTerms.isNull;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.command.protocol.NativeInsertColumns;
import dev.penstock.internal.exec.duckdb.NumberRangesCursor;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.StoredColumnsPlanner;
import dev.penstock.internal.table.write.ContentDigests;
import dev.penstock.spi.RowsAndBytes;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one INSERT: decoded or selected, converted to a table's columns and filled in, a block at a time. */
final class InsertedBlocks {

    private static final long MAXIMUM_BLOCK_BYTES = 64L << 20;
    private static final long SELECTED_BLOCK_ROWS = 262_144;

    private final Table table;
    private final List<ColumnDeclaration> columns;
    private final boolean isHashed;
    private final Consumer<Block> sink;
    private final QueryContext context;
    private long rowCount;
    private long sizeBytes;
    private Optional<String> contents = Optional.empty();

    /**
     * @param named gives the columns where there are no names. It is the table, or a view into that
     * @param isHashed whether {@link #contents} will be needed
     * @param sink takes blocks of the table's stored columns
     */
    InsertedBlocks(
            Table table,
            Table named,
            List<String> columnNames,
            boolean isHashed,
            Consumer<Block> sink,
            QueryContext context) {
        this.table = table;
        this.columns = columns(named, columnNames);
        this.isHashed = isHashed;
        this.sink = sink;
        this.context = context;
    }

    private List<ColumnDeclaration> columns(Table named, List<String> given) {
        List<String> names = given.isEmpty()
                ? named.columns().stream()
                        .filter(ColumnDeclaration::isOrdinary)
                        .map(ColumnDeclaration::name)
                        .toList()
                : given;
        if (Set.copyOf(names).size() < names.size()) {
            throw new PenstockException(DUPLICATE_COLUMN, "The INSERT names a column twice");
        }
        return names.stream().map(this::column).toList();
    }

    private ColumnDeclaration column(String name) {
        ColumnDeclaration column = table.column(name);
        if (!column.isOrdinary() && !column.has(DefaultKind.EPHEMERAL)) {
            throw new PenstockException(
                    ILLEGAL_COLUMN,
                    "Cannot insert column " + SqlQuoting.name(name) + ", because it is "
                            + DefinitionPrinter.role(column));
        }
        return column;
    }

    NativeInsertColumns header(Statement.@Nullable InputQuery input) {
        return NativeInsertColumns.of(
                input == null
                        ? columns
                        : input.fields().stream().map(ColumnDeclaration::of).toList(),
                table,
                context);
    }

    void addData(InputFormat format, InputStream data) throws IOException {
        List<InputField> fields = columns.stream()
                .map(column -> new InputField(column.name(), column.field().type(), column.computed() != null))
                .toList();
        List<Field> layout = Stream.concat(
                        columns.stream().map(ColumnDeclaration::field),
                        fields.stream().filter(InputField::hasDefault).map(field -> new Field(field.name(), UINT8)))
                .toList();
        if (isHashed) {
            contents = Optional.of(
                    fields.stream().map(field -> SqlQuoting.name(field.name())).collect(joining(",")));
        }
        try (TimeZones.Scope unused = TimeZones.enter(QuerySettings.timeZone(context.settings()));
                Decoder decoder = format.decoder(
                        fields,
                        context.settings(),
                        new ValuesExpressions(context.makingStatesFor(table)),
                        context.schemas())) {
            addBlocks(decoder, data, layout);
        }
    }

    private void addBlocks(Decoder decoder, InputStream data, List<Field> layout) throws IOException {
        context.job().observer().starts();
        int blockRows =
                context.settings().get(QuerySettings.MAX_INSERT_BLOCK_SIZE).intValue();
        for (boolean more = true; more; ) {
            context.job().requireNotCancelled();
            more = decoder.decodeStream(data, blockRows, MAXIMUM_BLOCK_BYTES);
            Block block = decoder.takeBlock();
            if (block.rowCount() > 0) {
                contents = contents.map(earlier -> ContentDigests.of(earlier + ContentDigests.of(block)));
                Plan rows = Plan.scanning(layout, block);
                Map<String, Term> leftOut = new HashMap<>();
                rows.outputs().stream().skip(columns.size()).forEach(flag -> leftOut.put(flag.name(), flag.variable()));
                add(context.executor().collect(completed(rows, leftOut)));
            }
        }
        // A format may end before its input does, and only the end of a compressed body shows that it is sound.
        data.transferTo(OutputStream.nullOutputStream());
    }

    void addDataThrough(Statement.InputQuery input, InputFormat format, InputStream data) throws IOException {
        QueryContext reading = context.makingStatesFor(table);
        List<InputField> fields = input.fields().stream()
                .map(field -> new InputField(field.name(), field.type(), false))
                .toList();
        ZoneId zone = QuerySettings.timeZone(context.settings());
        try (Decoder decoder = TimeZones.within(
                zone,
                () -> format.decoder(fields, context.settings(), new ValuesExpressions(reading), context.schemas()))) {
            addSelected(() -> Analyzer.overInput(
                    input.query(), new InputFunctionRows(decoder, data, zone).plan(input.fields()), reading));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        data.transferTo(OutputStream.nullOutputStream());
    }

    void addQuery(Query query) {
        addSelected(() -> Analyzer.result(
                withInsertedColumns(query), context.makingStatesFor(table).callingOut()));
    }

    /** In {@code SELECT * FROM file(...)}, the file is read as the data of this INSERT would be: by its names, and with its defaults. */
    private Query withInsertedColumns(Query query) {
        if (!(query instanceof Query.Select select
                && select.from() instanceof FromSource.FunctionSource source
                && select.items().size() == 1
                && select.items().get(0) instanceof Expression.Asterisk all
                && all.isPlain()
                && context.settings().get(FileSettings.USE_INSERTED_COLUMNS) > 0)) {
            return query;
        }
        Stream<ColumnDeclaration> taken = columns.stream().map(column -> withRole(column, DefaultKind.DEFAULT));
        Stream<ColumnDeclaration> others = table.columns().stream()
                .filter(column -> !columns.contains(column))
                .map(column -> column.computed() == null
                        ? column.withComputed(ColumnDeclaration.Computed.ephemeral(
                                column.field().type()))
                        : withRole(column, DefaultKind.EPHEMERAL));
        return select.withFrom(source.with(new FromSource.InsertedColumns(
                table.name().requireDatabase(), Stream.concat(taken, others).toList())));
    }

    private static ColumnDeclaration withRole(ColumnDeclaration column, DefaultKind role) {
        return column.computed() == null
                ? column
                : column.withComputed(
                        new ColumnDeclaration.Computed(role, column.computed().expression()));
    }

    void addSelected(Supplier<Plan> planner) {
        addRows(TimeZones.within(QuerySettings.timeZone(context.settings()), () -> matched(planner.get())));
    }

    /** The query's columns are matched by position. */
    private Plan matched(Plan rows) {
        if (rows.outputs().size() != columns.size()) {
            throw new PenstockException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The INSERT takes %d columns, and its SELECT gives %d"
                            .formatted(columns.size(), rows.outputs().size()));
        }
        Map<String, Term> leftOut = new HashMap<>();
        for (int i = 0; i < columns.size() && context.settings().get(QuerySettings.INSERT_NULL_AS_DEFAULT); i++) {
            if (rows.variables().get(i).type().isNullable()
                    && !columns.get(i).field().type().isNullable()) {
                leftOut.put(columns.get(i).name(), isNull(rows.variables().get(i)));
            }
        }
        return completed(rows, leftOut);
    }

    /** The plan has the table's stored columns. */
    void addRows(Plan rows) {
        context.job().observer().starts();
        try (ResultCursor cursor =
                NumberRangesCursor.open(rows, context.executor(), context.environment()::spareWorkers)) {
            for (Optional<Block> block = cursor.next(SELECTED_BLOCK_ROWS, MAXIMUM_BLOCK_BYTES);
                    block.isPresent();
                    block = cursor.next(SELECTED_BLOCK_ROWS, MAXIMUM_BLOCK_BYTES)) {
                add(block.get());
            }
        }
    }

    private Plan completed(Plan rows, Map<String, Term> leftOut) {
        Map<String, Term> given = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            given.put(columns.get(i).name(), rows.variables().get(i));
        }
        return new StoredColumnsPlanner(table, given, leftOut, context).plan(rows.relation());
    }

    private void add(Block block) {
        sink.accept(block);
        rowCount += block.rowCount();
        sizeBytes += block.sizeBytes();
        context.job().addWritten(new RowsAndBytes(block.rowCount(), block.sizeBytes()));
    }

    /** A hash of the data that was sent. A SELECT has none. */
    Optional<String> contents() {
        return contents;
    }

    void reportTo(Reply reply) {
        reply.addWrittenRows(rowCount, sizeBytes);
    }
}
