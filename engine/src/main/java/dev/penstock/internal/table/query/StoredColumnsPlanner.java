package dev.penstock.internal.table.query;

import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.spi.ErrorCode.CYCLIC_ALIASES;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans the stored columns of a table from the ones that are given: converted to their types, or filled in. */
public final class StoredColumnsPlanner {
    /** A column's value, which can be computed once those of all lower levels are. */
    private record Step(Assignment assignment, int level) {}

    private final Table table;
    private final Map<String, Term> given;
    private final Map<String, Term> leftOut;
    private final AnalysisContext context;
    private final Map<String, Step> steps = new LinkedHashMap<>();
    private final Set<String> started = new HashSet<>();

    /**
     * Prepares one plan.
     *
     * @param given the columns that the rows have, by name
     * @param leftOut for some of those, the condition under which a row takes the default all the same
     */
    public StoredColumnsPlanner(Table table, Map<String, Term> given, Map<String, Term> leftOut, QueryContext context) {
        this(table, given, leftOut, context, new PlanDependencies());
    }

    public StoredColumnsPlanner(
            Table table,
            Map<String, Term> given,
            Map<String, Term> leftOut,
            QueryContext context,
            PlanDependencies dependencies) {
        this.table = table;
        this.given = given;
        this.leftOut = leftOut;
        this.context = dependencies.watch(
                context.makingStatesFor(table).in(table.name().requireDatabase()));
    }

    /** Plans the stored columns, in their order. */
    public Plan plan(Relation rows) {
        return plan(
                rows, Set.copyOf(table.storedFields().stream().map(Field::name).toList()), List.of());
    }

    /**
     * The same, but the relation has only the wanted outputs.
     *
     * @param carried variables of the rows that it keeps as well
     */
    public Plan plan(Relation rows, Set<String> wanted, List<Variable> carried) {
        List<Plan.Output> outputs = table.storedFields().stream()
                .map(field -> new Plan.Output(
                        field.name(),
                        wanted.contains(field.name())
                                ? step(field.name()).assignment().variable()
                                : Variable.fresh(field.type())))
                .toList();
        Relation relation = rows;
        int top = steps.values().stream().mapToInt(Step::level).max().orElse(0);
        for (int level = 0; level <= top; level++) {
            relation = new Project(relation, assignments(level, carried));
        }
        return new Plan(relation, outputs);
    }

    /** Computes one level, and passes on the levels below it and whatever the levels above still read. */
    private List<Assignment> assignments(int level, List<Variable> carried) {
        Set<Long> computed = steps.values().stream()
                .map(step -> step.assignment().variable().id())
                .collect(Collectors.toSet());
        Map<Long, Assignment> assignments = new LinkedHashMap<>();
        for (Step step : steps.values()) {
            Variable variable = step.assignment().variable();
            if (step.level() <= level) {
                assignments.put(
                        variable.id(), step.level() == level ? step.assignment() : new Assignment(variable, variable));
            } else {
                // Only the id of a variable that is passed on matters, not its type.
                step.assignment().term().traits().variables().stream()
                        .filter(id -> !computed.contains(id))
                        .map(id -> new Variable(id, SimpleType.NOTHING))
                        .forEach(input -> assignments.put(input.id(), new Assignment(input, input)));
            }
        }
        carried.forEach(variable -> assignments.put(variable.id(), new Assignment(variable, variable)));
        return List.copyOf(assignments.values());
    }

    private Step step(String name) {
        Step known = steps.get(name);
        if (known != null) {
            return known;
        }
        if (!started.add(name)) {
            throw new PenstockException(
                    CYCLIC_ALIASES, "The default of column " + SqlQuoting.name(name) + " depends on itself");
        }
        ColumnDeclaration column = table.column(name);
        Type type = column.field().type();
        Dependencies dependencies = new Dependencies();
        Term value = given.get(name);
        Term absent = leftOut.get(name);
        Term term = value == null ? fallback(column, dependencies) : Casts.to(type, value);
        if (value != null && absent != null) {
            term = ifElse(type, absent, fallback(column, dependencies), term);
        }
        Step step = new Step(Assignment.of(term), dependencies.level);
        steps.put(name, step);
        return step;
    }

    private Term fallback(ColumnDeclaration column, Dependencies dependencies) {
        Type type = column.field().type();
        if (column.computed() != null && !column.computed().isImplied()) {
            Term value = Analyzer.expressions(List.of(column.computed().expression()), dependencies, context)
                    .get(0);
            return TimeZones.withinServers(() -> Casts.to(type, value));
        }
        // A missing member of a Nested structure is as long as one that is given.
        return table.columns().stream()
                .filter(other ->
                        column.nestedName().isPresent() && other.nestedName().equals(column.nestedName()))
                .filter(other -> given.containsKey(other.name()))
                .filter(other -> steps.containsKey(other.name()) || !started.contains(other.name()))
                .findFirst()
                .map(other -> Terms.mapElements(
                        dependencies.variable(other.name()),
                        element -> Constant.defaultOf(((ArrayType) type).element())))
                .orElseGet(() -> Constant.defaultOf(type));
    }

    /** The table's other columns, as a default sees them: an EPHEMERAL one is like any other. */
    private final class Dependencies implements VisibleColumns {
        private int level;

        @Override
        public List<ColumnDeclaration> columns() {
            return table.columns().stream()
                    .map(column -> column.has(DefaultKind.EPHEMERAL) ? column.withComputed(null) : column)
                    .toList();
        }

        @Override
        public Variable variable(String column) {
            Step step = step(column);
            level = Math.max(level, step.level() + 1);
            return step.assignment().variable();
        }
    }
}
