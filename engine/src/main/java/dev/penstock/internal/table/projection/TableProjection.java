package dev.penstock.internal.table.projection;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.function.monotonic.MonotonicFunctions;
import dev.penstock.internal.sql.optimize.RowExpressionReducer;
import dev.penstock.internal.sql.optimize.ScanAggregation;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.ProjectionColumn;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.index.TableIndex;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * A projection that parts store. One with ORDER BY stores the table's columns that it reads, in its own order. One that aggregates
 * stores its keys and the states of its aggregates.
 */
public final class TableProjection {
    /** A change to what the same columns mean in a file must give another name. */
    private static final String LAYOUT = "projection 1";

    private final ProjectionDeclaration declaration;
    private final ProjectionSource source;
    private final List<ProjectionColumn> columns;

    /** The columns that decide the order, as far as they are known. */
    private final List<RowExpression> order;

    private final Function<Relation, Plan> planner;

    private TableProjection(
            ProjectionDeclaration declaration,
            ProjectionSource source,
            List<ProjectionColumn> columns,
            List<RowExpression> order,
            Function<Relation, Plan> planner) {
        this.declaration = declaration;
        this.source = source;
        this.columns = columns;
        this.order = order;
        this.planner = planner;
    }

    /** Leaves out the projections that no query could use. */
    public static List<TableProjection> allOf(Table table, QueryContext context) {
        return table.definition() instanceof Definition.TableDefinition definition
                ? definition.projections().stream()
                        .flatMap(declaration -> of(declaration, table, context).stream())
                        .toList()
                : List.of();
    }

    private static Optional<TableProjection> of(ProjectionDeclaration declaration, Table table, QueryContext context) {
        if (declaration.query().where() != null
                || !declaration.query().expressions().allMatch(TableProjection::isDeterministic)) {
            return Optional.empty();
        }
        try {
            ProjectionSource source = new ProjectionSource(table);
            Plan plan = source.analyze(declaration, context);
            if (source.fieldsRead().size() < source.prunableColumns().size()) {
                return Optional.empty();
            }
            QueryContext own = context.withDefaultSettings();
            return declaration.aggregates()
                    ? ProjectionSource.aggregation(plan.relation())
                            .flatMap(ScanAggregation::of)
                            .flatMap(query -> aggregating(declaration, source, query, own))
                    : reordering(declaration, source, own);
        } catch (PenstockException e) {
            // It may name another table that has been dropped since. That must fail no insert and no query.
            LoggerFactory.getLogger(TableProjection.class)
                    .debug("Projection {} of {} cannot be planned", declaration.name(), table.name(), e);
            return Optional.empty();
        }
    }

    private static boolean isDeterministic(Expression expression) {
        return !(expression instanceof Expression.FunctionCall call
                        && BuiltInFunctions.TABLE.find(call.name()).stream()
                                .anyMatch(row -> row.has(FunctionDefinition.Option.NONDETERMINISTIC)))
                && expression.children().stream().allMatch(TableProjection::isDeterministic);
    }

    private static Optional<TableProjection> reordering(
            ProjectionDeclaration declaration, ProjectionSource source, QueryContext context) {
        List<Field> fields = source.fieldsRead();
        // The keys may use the aliases that the other clauses give.
        List<Expression> aliased = Stream.concat(
                        declaration.query().namedExpressions().stream(), declaration.query().items().stream())
                .filter(Expression.Aliased.class::isInstance)
                .toList();
        List<Term> terms = Analyzer.expressions(
                Stream.concat(aliased.stream(), declaration.sortingKey().stream())
                        .toList(),
                source,
                context);
        List<Term> keys = terms.subList(aliased.size(), terms.size());
        List<RowExpression> order = keys.stream()
                .map(key -> RowExpressionReducer.of(key, source.prunableColumns()))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
        if (order.isEmpty() || !boundsColumn(order.get(0))) {
            return Optional.empty();
        }
        List<ProjectionColumn> columns =
                fields.stream().map(TableProjection::valuesOf).toList();
        List<Variable> outputs =
                fields.stream().map(field -> source.variable(field.name())).toList();
        return Optional.of(
                new TableProjection(declaration, source, columns, order, rows -> Plan.of(sorted(rows, keys), outputs)));
    }

    public static ProjectionColumn valuesOf(Field field) {
        return ProjectionColumn.ofValues(
                new RowExpression.Input(field.name(), RowExpression.plain(field.type())), field.type());
    }

    /** Whether sorting by the key narrows the bounds that Parquet keeps for some column. Parquet orders UUIDs in another way. */
    private static boolean boundsColumn(RowExpression key) {
        return key instanceof RowExpression.Input
                ? ValueOrder.supports(key.type()) && key.type() != SimpleType.UUID
                : MonotonicFunctions.of(key)
                        .filter(step -> boundsColumn(step.argument()))
                        .isPresent();
    }

    private static Optional<TableProjection> aggregating(
            ProjectionDeclaration declaration, ProjectionSource source, ScanAggregation query, QueryContext context) {
        List<ProjectionColumn> columns = new ArrayList<>();
        List<Assignment> inputs = new ArrayList<>();
        List<Assignment> keys = new ArrayList<>();
        for (Term key : query.keys()) {
            // Grouping joins the two zeros of a float, which a filter on the key could tell apart.
            Optional<ProjectionColumn> column = query.valuesOf(key)
                    .filter(unused -> ValueOrder.supports(key.type().bare())
                            && key.type().bare().kind() != TypeKind.FLOAT);
            if (column.isEmpty()) {
                return Optional.empty();
            }
            columns.add(column.get());
            keys.add(Assignment.of(computed(key, inputs)));
        }
        List<RowExpression> order =
                columns.stream().map(column -> column.arguments().get(0)).toList();
        List<Assignment> states = new ArrayList<>();
        query.calls()
                .values()
                .forEach(call -> query.statesOf(call, context).ifPresent(column -> {
                    columns.add(column);
                    List<Term> arguments = call.arguments().stream()
                            .map(argument -> computed(argument, inputs))
                            .toList();
                    states.add(Assignment.of(ScanAggregation.state(call.function(), arguments, context)));
                }));
        if (inputs.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new TableProjection(declaration, source, columns, order, rows -> {
            Aggregate groups = new Aggregate(new Relation.Project(rows, inputs), keys, states);
            return Plan.of(
                    sorted(groups, keys.stream().<Term>map(Assignment::variable).toList()),
                    groups.assignments().stream().map(Assignment::variable).toList());
        }));
    }

    private static Term computed(Term term, List<Assignment> inputs) {
        Assignment input = Assignment.of(term);
        inputs.add(input);
        return input.variable();
    }

    private static Relation sorted(Relation rows, List<Term> keys) {
        return keys.isEmpty()
                ? rows
                : new Relation.Sort(
                        rows, keys.stream().map(Relation.SortKey::ascending).toList());
    }

    public ProjectionDeclaration declaration() {
        return declaration;
    }

    public List<ProjectionColumn> columns() {
        return columns;
    }

    /** Those of its file, which are named by their position. */
    List<Field> fields() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Field("c" + i, columns.get(i).type()))
                .toList();
    }

    /** Its rows for one file that has the table's present columns. */
    Plan plan(Relation.ScannedFile file) {
        return planner.apply(source.scan(List.of(file)));
    }

    /**
     * The name under which the files of a schema hold this projection. As with a skip index, a projection whose meaning, columns or
     * types have changed is not found.
     */
    Optional<String> key(PartSchema schema) {
        String layout = LAYOUT
                + declaration.aggregates()
                + columns.stream()
                        .map(column -> column.function() + column.arguments().size() + column.type())
                        .toList()
                + source.fieldsRead().stream().map(Field::type).toList();
        return TableIndex.digest(
                layout,
                Stream.concat(order.stream(), columns.stream().flatMap(column -> column.arguments().stream()))
                        .toList(),
                schema);
    }

    /** Empty if the part does not have this projection. */
    public Optional<ProjectionFile.Location> locationIn(PartSchema schema, PartFooter footer) {
        return key(schema).flatMap(footer::projection);
    }

    public ProjectionFile open(Part part, ProjectionFile.Location location, PartStore files) {
        return files.projection(part, location, fields());
    }
}
