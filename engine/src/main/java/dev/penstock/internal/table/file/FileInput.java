package dev.penstock.internal.table.file;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.query.QueryContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rows of some files, one after another. A condition on the columns of their paths skips whole files. */
final class FileInput implements TableInput {

    static final Field SIZE = new Field("_size", IntegerType.UINT64.nullable());
    static final Field TIME = new Field("_time", DateTimeType.DATE_TIME.nullable());

    private final FileSet files;
    private final FilePathColumns paths;
    private final List<ColumnDeclaration> columns;
    private final QueryContext context;

    /** The columns that are read from the files' contents. */
    private final List<InputField> stored;

    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private final Map<String, Variable> omissions = new LinkedHashMap<>();

    FileInput(FileSet files, FilePathColumns paths, List<ColumnDeclaration> columns, QueryContext context) {
        this.files = files;
        this.paths = paths;
        this.columns = columns;
        this.context = context;
        boolean hasOnlyKeys = columns.stream().allMatch(column -> paths.isKey(column.name()));
        stored = columns.stream()
                .filter(column -> hasOnlyKeys || !paths.isKey(column.name()))
                .map(column -> new InputField(column.name(), column.field().type(), column.computed() != null))
                .toList();
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return columns.stream()
                .map(column -> ColumnDeclaration.of(column.field()))
                .toList();
    }

    @Override
    public List<Field> virtualColumns() {
        return Stream.concat(Stream.of(SIZE, TIME), paths.all().stream()).toList();
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> Variable.fresh(typeOf(name)));
    }

    /** For each stored column that has a DEFAULT, whether a row leaves it out. All columns must be read then. */
    Map<String, Term> omissions() {
        stored.stream()
                .filter(InputField::hasDefault)
                .forEach(field -> omissions.computeIfAbsent(field.name(), unused -> Variable.fresh(IntegerType.UINT8)));
        return Map.copyOf(omissions);
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return Maps.filterKeys(variables, this::isOfPath);
    }

    private boolean isOfPath(String column) {
        return stored.stream().noneMatch(field -> field.name().equals(column))
                && paths.all().stream().anyMatch(field -> field.name().equals(column));
    }

    @Override
    public Relation relation() {
        return relation(ScanCondition.ALWAYS);
    }

    @Override
    public Relation relation(ScanCondition condition) {
        if (variables.isEmpty()) {
            // Rows reach DuckDB only in some column.
            variable(stored.get(0).name());
        }
        List<Field> wanted = variables.keySet().stream()
                .map(name -> new Field(name, typeOf(name)))
                .toList();
        List<FileStore.Entry> kept = files.files().stream()
                .filter(file -> condition.mayHold(test -> mayPass(test, file)))
                .toList();
        return new Relation.StreamScan(
                "Files (%d of %d)".formatted(kept.size(), files.files().size()),
                () -> new FileBlockSource(
                        kept.iterator(),
                        file -> new FileRowReader(files, file, paths, stored, wanted, context),
                        context.settings()),
                Stream.concat(variables.values().stream(), omissions.values().stream())
                        .toList());
    }

    private boolean mayPass(ScanCondition.Test test, FileStore.Entry file) {
        if (!(test.subject() instanceof RowExpression.Input input && isOfPath(input.column()))) {
            return true;
        }
        Object value = paths.value(new Field(input.column(), typeOf(input.column())), file);
        return value == null || test.mayPassBetween(value, value);
    }
}
