package dev.penstock.internal.table.projection;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The rows of one part, as the query of a projection sees them. */
public final class ProjectionSource implements TableInput {
    /** ClickHouse lets a projection name these. Such a projection is kept, and never built. */
    private static final List<Field> VIRTUAL_COLUMNS = Stream.of(
                    ProjectionDeclaration.PART_OFFSET, "_block_number", "_block_offset")
            .map(name -> new Field(name, IntegerType.UINT64))
            .toList();

    private final Table table;
    private final Map<String, Variable> variables = new LinkedHashMap<>();

    public ProjectionSource(Table table) {
        this.table = table;
    }

    /** The projection's query over these rows. It means the same whatever the statement's settings are. */
    public Plan analyze(ProjectionDeclaration projection, QueryContext context) {
        TableName name = table.name();
        return Analyzer.view(
                projection.over(name),
                context.withDefaultSettings().in(name.requireDatabase()).substituting(name, () -> this),
                Map.of());
    }

    /** The topmost aggregation of a plan. */
    public static Optional<Aggregate> aggregation(Relation node) {
        return node instanceof Aggregate aggregate
                ? Optional.of(aggregate)
                : node.children().stream()
                        .flatMap(child -> aggregation(child).stream())
                        .findFirst();
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.readableColumns();
    }

    @Override
    public List<Field> virtualColumns() {
        return VIRTUAL_COLUMNS;
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> Variable.fresh(typeOf(name)));
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return variables;
    }

    /** No rows. A projection is built over {@link #scan(List)}. */
    @Override
    public Relation relation() {
        return scan(List.of());
    }

    /** The stored columns that have been asked for, in the table's order. */
    List<Field> fieldsRead() {
        return table.storedFields().stream()
                .filter(field -> variables.containsKey(field.name()))
                .toList();
    }

    /** The files have the table's present columns. */
    Relation scan(List<Relation.ScannedFile> files) {
        List<Field> stored = table.storedFields();
        Map<Integer, Variable> byIndex = new TreeMap<>();
        fieldsRead().forEach(field -> byIndex.put(stored.indexOf(field), variable(field.name())));
        return new Relation.PartScan(files, stored, byIndex, null);
    }
}
