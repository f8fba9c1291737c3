package dev.penstock.internal.table.scan;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.arithmetic;
import static dev.penstock.internal.sql.function.BasicTerms.isNull;
import static dev.penstock.internal.sql.syntax.Operator.PLUS;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.SchemaHistory;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.ListColumnReader;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.AggregateProjection;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.ProjectionColumn;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanSampler;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.internal.table.input.SequencedInput;
import dev.penstock.internal.table.projection.TableProjection;
import dev.penstock.internal.table.prune.PartPruner;
import dev.penstock.internal.table.prune.PruningGuards;
import dev.penstock.internal.table.prune.RowGroups;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.StoredColumnsPlanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of some parts of a table, under its present columns whichever ones they were written with. */
public final class PartsInput implements SequencedInput {
    /** Each part of which only some row groups are read takes a scan of its own, which DuckDB plans and holds open. */
    private static final int MOST_PARTIAL_PARTS = 128;

    private final Table table;
    private final List<Part> parts;
    private final QueryContext context;
    private final List<String> names;
    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private @Nullable Variable sequence;

    /** The parts are oldest first. */
    public PartsInput(Table table, List<Part> parts, QueryContext context) {
        this.table = table;
        this.parts = parts;
        this.context = context;
        this.names = table.storedFields().stream().map(Field::name).toList();
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.readableColumns();
    }

    @Override
    public List<Field> virtualColumns() {
        return VirtualColumns.FIELDS;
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
    public Map<String, Variable> prunableColumns() {
        return variables;
    }

    @Override
    public Relation relation() {
        return read(prune(ScanCondition.ALWAYS).kept(), List.of());
    }

    @Override
    public Relation relation(ScanCondition condition) {
        PartPruner.Result pruned = prune(condition);
        checkGuards(condition, pruned);
        return reordered(condition, pruned).orElseGet(() -> read(pruned.kept(), pruned.steps(), condition));
    }

    void checkGuards(ScanCondition condition, PartPruner.Result pruned) {
        if (!parts.isEmpty()) {
            new PruningGuards(table, condition, context).check(pruned.kept());
        }
    }

    /** Reads from the projection with ORDER BY that leaves the fewest rows, if one has all the columns and spares enough. */
    private Optional<Relation> reordered(ScanCondition condition, PartPruner.Result pruned) {
        if (sequence != null || variables.isEmpty() || condition.equals(ScanCondition.ALWAYS)) {
            return Optional.empty();
        }
        Map<ProjectionColumn, Variable> wanted = new LinkedHashMap<>();
        variables.forEach(
                (name, variable) -> wanted.put(TableProjection.valuesOf(new Field(name, variable.type())), variable));
        return projections(false)
                .filter(projection -> projection.columns().containsAll(wanted.keySet()))
                .map(projection -> new ProjectionRead(projection, pruned.kept(), condition, context))
                .filter(ProjectionRead::isUseful)
                .min(Comparator.comparingLong(ProjectionRead::rowCount))
                .map(chosen -> {
                    Map<Integer, Variable> byIndex = new TreeMap<>();
                    wanted.forEach((column, variable) ->
                            byIndex.put(chosen.projection().columns().indexOf(column), variable));
                    List<Assignment> passedOn = variables.values().stream()
                            .map(variable -> new Assignment(variable, variable))
                            .toList();
                    Project projected =
                            new Project(chosen.relation(byIndex, table, parts.size(), pruned.steps()), passedOn);
                    return chosen.others().isEmpty()
                            ? projected
                            : new UnionAll(
                                    List.of(projected, new Project(read(chosen.others(), pruned.steps()), passedOn)));
                });
    }

    @Override
    public List<AggregateProjection> aggregateProjections() {
        return projections(true)
                .<AggregateProjection>map(projection -> new AggregateProjection() {
                    @Override
                    public List<ProjectionColumn> columns() {
                        return projection.columns();
                    }

                    @Override
                    public Optional<Split> read(ScanCondition condition, Map<Integer, Variable> columns) {
                        PartPruner.Result pruned = prune(condition);
                        return Optional.of(new ProjectionRead(projection, pruned.kept(), condition, context))
                                .filter(ProjectionRead::isUseful)
                                .map(chosen -> new Split(
                                        chosen.relation(columns, table, parts.size(), pruned.steps()),
                                        chosen.others().isEmpty()
                                                ? Optional.empty()
                                                : Optional.of(PartsInput.this.read(chosen.others(), pruned.steps()))));
                    }
                })
                .toList();
    }

    private Stream<TableProjection> projections(boolean aggregating) {
        return context.settings().get(QuerySettings.USE_PROJECTIONS)
                ? TableProjection.allOf(table, context).stream()
                        .filter(projection -> projection.declaration().aggregates() == aggregating)
                : Stream.of();
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        return sampleOf(this, sample);
    }

    /** A sample of these rows, as the given input presents them. */
    TableInput sampleOf(TableInput rows, SampleClause sample) {
        Expression key = table.engine().sampleBy();
        return key == null
                ? SequencedInput.super.sampled(sample)
                : new SampledInput(
                        rows,
                        key,
                        sample,
                        condition -> prune(condition).kept().stream()
                                .mapToLong(RowGroups::rowCount)
                                .sum(),
                        context);
    }

    @Override
    public ScanSampler sampler() {
        return (condition, order, rows) -> names.containsAll(
                        order.stream().map(ScanSampler.ColumnOrder::column).toList())
                ? new LeadingRowGroups(table, order)
                        .choose(prune(condition).kept(), rows)
                        .map(chosen -> read(chosen, List.of()))
                : Optional.empty();
    }

    /** The row groups in which a row may pass the condition. */
    PartPruner.Result prune(ScanCondition condition) {
        PartPruner.Result pruned = PartPruner.prune(table, parts, condition, context);
        return new PartPruner.Result(withFewPartial(pruned.kept()), pruned.steps());
    }

    /** Reads those parts whole in which the fewest rows would be skipped. */
    private static List<RowGroups> withFewPartial(List<RowGroups> kept) {
        Set<UUID> partial = kept.stream()
                .filter(groups -> groups.rows().isPresent())
                .sorted(Comparator.comparingLong(
                        groups -> groups.rowCount() - groups.part().rowCount()))
                .limit(MOST_PARTIAL_PARTS)
                .map(groups -> groups.part().id())
                .collect(Collectors.toSet());
        return kept.stream()
                .map(groups -> partial.contains(groups.part().id()) ? groups : groups.whole())
                .toList();
    }

    /**
     * Reads just these row groups. The sequence follows the order of the list.
     *
     * @param steps how they were chosen, for EXPLAIN
     */
    Relation read(List<RowGroups> chosen, List<ReadReport.Step> steps) {
        return read(chosen, steps, ScanCondition.ALWAYS);
    }

    /** The same, for row groups that a condition chose. Only the rows near its matches count against a limit. */
    Relation read(List<RowGroups> chosen, List<ReadReport.Step> steps, ScanCondition condition) {
        Map<Variable, Long> columnBytes = new HashMap<>();
        variables.forEach((name, variable) -> columnBytes.put(
                variable,
                chosen.stream()
                        .mapToLong(groups -> groups.compressedBytes(name))
                        .sum()));
        return new TableRead(
                rows(chosen),
                new ReadReport(
                        table.name().toString(),
                        chosen.stream().map(groups -> groups.part().name()).toList(),
                        parts.size(),
                        steps,
                        chosen.stream().mapToLong(RowGroups::rowCount).sum(),
                        columnBytes,
                        new GranuleCounter(table, chosen, condition, context)),
                ListColumnReader.over(() -> chosen.stream()
                        .collect(Collectors.toMap(
                                groups -> file(groups).path(), RowGroups::footer, (first, same) -> first))));
    }

    Relation rows(List<RowGroups> read) {
        if (names.containsAll(variables.keySet()) && read.stream().allMatch(this::isCurrent)) {
            Map<Integer, Variable> byIndex = new TreeMap<>();
            variables.forEach((name, variable) -> byIndex.put(names.indexOf(name), variable));
            return new PartScan(files(read), table.storedFields(), byIndex, sequence);
        }
        List<Project> runs = new ArrayList<>();
        int first = 0;
        do {
            int end = first;
            while (end < read.size()
                    && read.get(end).part().schemaVersion()
                            == read.get(first).part().schemaVersion()) {
                end++;
            }
            runs.add(run(read.subList(first, end), first));
            first = end;
        } while (first < read.size());
        return runs.size() == 1 ? runs.get(0) : new UnionAll(runs);
    }

    /** Reads neighbouring parts of one version. */
    private Project run(List<RowGroups> run, long partsBefore) {
        Variable position = Variable.fresh(INT64);
        Plan stored = run.stream().allMatch(this::isCurrent)
                ? scan(run, table.storedFields(), position)
                : projected(run, position);
        List<Assignment> assignments = new ArrayList<>();
        variables.forEach((name, variable) -> assignments.add(new Assignment(
                variable,
                names.contains(name)
                        ? stored.variables().get(names.indexOf(name))
                        : new VirtualColumns(table, run, position, context).term(name))));
        if (sequence != null) {
            assignments.add(new Assignment(
                    sequence, arithmetic(position, PLUS, Constant.of(partsBefore << PartScan.ROW_BITS))));
        }
        return new Project(stored.relation(), assignments);
    }

    /** A column that the parts lack has its default, as the table now defines it. */
    private Plan projected(List<RowGroups> run, Variable position) {
        List<SchemaHistory.FileColumn> written =
                requireNonNull(table.schemas().earlier().get(run.get(0).part().schemaVersion()));
        Plan scan = scan(run, run.get(0).schema().fields(), position);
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

    private Plan scan(List<RowGroups> run, List<Field> fields, Variable position) {
        List<Plan.Output> outputs = fields.stream()
                .map(field -> new Plan.Output(field.name(), Variable.fresh(field.type())))
                .toList();
        Map<Integer, Variable> byIndex = new TreeMap<>();
        outputs.forEach(output -> byIndex.put(byIndex.size(), output.variable()));
        return new Plan(new PartScan(files(run), fields, byIndex, position), outputs);
    }

    private boolean isCurrent(RowGroups groups) {
        return groups.part().schemaVersion() == table.schemas().version();
    }

    private List<ScannedFile> files(List<RowGroups> run) {
        return run.stream().map(this::file).toList();
    }

    private ScannedFile file(RowGroups groups) {
        return context.parts().scan(groups.part(), groups.footer(), groups.rows());
    }

    @Override
    public OptionalLong rowCount() {
        return OptionalLong.of(parts.stream().mapToLong(Part::rowCount).sum());
    }
}
