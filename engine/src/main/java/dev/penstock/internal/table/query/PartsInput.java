package dev.penstock.internal.table.query;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.arithmetic;
import static dev.penstock.internal.sql.function.BasicTerms.elementAt;
import static dev.penstock.internal.sql.function.BasicTerms.isNull;
import static dev.penstock.internal.sql.function.BasicTerms.shiftRight;
import static dev.penstock.internal.sql.syntax.Operator.PLUS;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.SchemaHistory;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.definition.StoredTypes;
import dev.penstock.spi.RowsAndBytes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows of some parts of a table, under its present columns whichever ones they were written with. */
public final class PartsInput implements SequencedInput {
    private static final Type NAME = new LowCardinalityType(SimpleType.STRING);
    private static final List<Field> VIRTUAL_COLUMNS =
            List.of(new Field("_part", NAME), new Field("_partition_id", NAME));

    private final Table table;
    private final List<Part> parts;
    private final QueryContext context;
    private final List<String> names;
    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private List<Part> kept;
    private @Nullable Variable sequence;

    /** The parts are oldest first. */
    public PartsInput(Table table, List<Part> parts, QueryContext context) {
        this.table = table;
        this.parts = parts;
        this.kept = parts;
        this.context = context;
        this.names = table.storedFields().stream().map(Field::name).toList();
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
    public Variable sequence() {
        sequence = sequence == null ? Variable.fresh(INT64) : sequence;
        return sequence;
    }

    @Override
    public List<Expression> prunableKeys() {
        return context.storages()
                .mergeTree(table)
                .map(tree -> new PartPruning(tree, context).keys())
                .orElse(List.of());
    }

    @Override
    public void prune(List<ColumnPredicate> restrictions) {
        kept = new PartPruning(context.storages().mergeTree(table).orElseThrow(), context).kept(kept, restrictions);
    }

    @Override
    public Relation relation() {
        return new TableRead(
                relation(kept),
                table.name().toString(),
                kept.stream().map(Part::name).toList(),
                parts.size(),
                kept.stream()
                        .map(part -> new RowsAndBytes(part.rowCount(), part.sizeBytes()))
                        .reduce(RowsAndBytes.NONE, RowsAndBytes::plus));
    }

    private Relation relation(List<Part> read) {
        if (names.containsAll(variables.keySet()) && read.stream().allMatch(this::isCurrent)) {
            Map<Integer, Variable> byIndex = new TreeMap<>();
            variables.forEach((name, variable) -> byIndex.put(names.indexOf(name), variable));
            return new PartScan(paths(read), table.storedFields(), byIndex, sequence);
        }
        List<Project> runs = new ArrayList<>();
        int first = 0;
        do {
            int end = first;
            while (end < read.size()
                    && read.get(end).schemaVersion() == read.get(first).schemaVersion()) {
                end++;
            }
            runs.add(run(read.subList(first, end), first));
            first = end;
        } while (first < read.size());
        return runs.size() == 1 ? runs.get(0) : new UnionAll(runs);
    }

    /** Reads neighbouring parts of one version. */
    private Project run(List<Part> run, long partsBefore) {
        Variable position = Variable.fresh(INT64);
        Plan stored = run.stream().allMatch(this::isCurrent)
                ? scan(run, table.storedFields(), position)
                : projected(run, position);
        List<Assignment> assignments = new ArrayList<>();
        variables.forEach((name, variable) -> assignments.add(new Assignment(
                variable,
                names.contains(name) ? stored.variables().get(names.indexOf(name)) : virtual(name, run, position))));
        if (sequence != null) {
            assignments.add(new Assignment(
                    sequence, arithmetic(position, PLUS, Constant.of(partsBefore << PartScan.ROW_BITS))));
        }
        return new Project(stored.relation(), assignments);
    }

    /** A column that the parts lack has its default, as the table now defines it. */
    private Plan projected(List<Part> run, Variable position) {
        List<SchemaHistory.FileColumn> written =
                requireNonNull(table.schemas().earlier().get(run.get(0).schemaVersion()));
        Plan scan = scan(run, written.stream().map(this::field).toList(), position);
        Map<String, Term> given = new HashMap<>();
        Map<String, Term> leftOut = new HashMap<>();
        for (int i = 0; i < written.size(); i++) {
            String name = written.get(i).currentName();
            Variable value = scan.variables().get(i);
            if (name != null) {
                given.put(name, value);
                if (value.type().isNullable() && !typeOf(name).isNullable()) {
                    leftOut.put(name, isNull(value));
                }
            }
        }
        return new StoredColumnsPlanner(table, given, leftOut, context)
                .plan(scan.relation(), variables.keySet(), List.of(position));
    }

    private Field field(SchemaHistory.FileColumn column) {
        Type type = Parser.type(column.type());
        Type present = column.currentName() == null ? type : typeOf(column.currentName());
        return new Field(column.name(), StoredTypes.readsAs(type, present) ? present : type);
    }

    private Plan scan(List<Part> run, List<Field> fields, Variable position) {
        List<Plan.Output> outputs = fields.stream()
                .map(field -> new Plan.Output(field.name(), Variable.fresh(field.type())))
                .toList();
        Map<Integer, Variable> byIndex = new TreeMap<>();
        outputs.forEach(output -> byIndex.put(byIndex.size(), output.variable()));
        return new Plan(new PartScan(paths(run), fields, byIndex, position), outputs);
    }

    private static Term virtual(String column, List<Part> run, Variable position) {
        List<Bytes> values = run.stream()
                .map(part -> Bytes.of(
                        column.equals("_part") ? part.name() : part.partition().id()))
                .toList();
        return elementAt(
                NAME, new Constant(new ArrayType(SimpleType.STRING), values), shiftRight(position, PartScan.ROW_BITS));
    }

    private boolean isCurrent(Part part) {
        return part.schemaVersion() == table.schemas().version();
    }

    private List<Path> paths(List<Part> run) {
        return run.stream().map(context.parts()::open).toList();
    }

    @Override
    public OptionalLong rowCount() {
        return OptionalLong.of(parts.stream().mapToLong(Part::rowCount).sum());
    }
}
