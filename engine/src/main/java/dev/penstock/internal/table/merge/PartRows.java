package dev.penstock.internal.table.merge;

import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.isNotTrue;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.input.SequencedInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.scan.PartsInput;
import dev.penstock.spi.TimeZones;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rows of a table on their way to a new part, with all their stored columns. A change gives other rows.
 *
 * @param carried the sequence, and then the marks, which pass through every change
 */
public record PartRows(
        Table table,
        Relation relation,
        Map<String, Variable> variables,
        List<Field> virtualColumns,
        List<Variable> carried)
        implements SequencedInput {
    /** The virtual columns are there for conditions to name. */
    public static PartRows of(Table table, TableInput input, Variable sequence, List<Field> virtualColumns) {
        Map<String, Variable> variables = new LinkedHashMap<>();
        Stream.concat(table.storedFields().stream(), virtualColumns.stream())
                .forEach(field -> variables.put(field.name(), input.variable(field.name())));
        return new PartRows(table, input.relation(), variables, virtualColumns, List.of(sequence));
    }

    public static PartRows of(Table table, List<Part> parts, QueryContext context) {
        PartsInput input = new PartsInput(table, parts, context);
        return of(table, input, input.sequence(), input.virtualColumns());
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.readableColumns();
    }

    @Override
    public Variable variable(String column) {
        return requireNonNull(variables.get(column));
    }

    @Override
    public Variable sequence() {
        return carried.get(0);
    }

    public Term resolve(Expression expression, AnalysisContext context) {
        return Analyzer.expressions(List.of(expression), this, context).get(0);
    }

    /** The condition of a mutation, whose times are in the session's zone. */
    public Term condition(Expression where, AnalysisContext context) {
        return TimeZones.within(QuerySettings.timeZone(context.settings()), () -> stated(where, context));
    }

    /** What an UPDATE assigns to a column, with its times in the session's zone. */
    public Term newValue(String column, Expression value, AnalysisContext context) {
        return TimeZones.within(
                QuerySettings.timeZone(context.settings()),
                () -> Casts.to(variable(column).type(), stated(value, context)));
    }

    private Term stated(Expression expression, AnalysisContext context) {
        return Analyzer.expressionsInCurrentZone(List.of(expression), this, context)
                .get(0);
    }

    /** What an INSERT that left the column out would store, given the other columns. */
    public Term defaultOf(ColumnDeclaration column, QueryContext context) {
        Type type = column.field().type();
        return column.computed() == null
                ? Constant.defaultOf(type)
                : Casts.to(
                        type,
                        resolve(
                                column.computed().expression(),
                                context.makingStatesFor(table).in(table.name().requireDatabase())));
    }

    public PartRows only(Term condition) {
        return over(new Filter(relation, condition));
    }

    /** A row for which the condition is NULL stays. */
    public PartRows without(Term condition) {
        return only(isNotTrue(condition));
    }

    /** Keeps the first of the rows that agree in the columns. */
    PartRows distinct(List<String> columns) {
        return over(new FirstOfGroup(
                relation, columns.stream().<Term>map(this::variable).toList(), List.of(SortKey.ascending(sequence()))));
    }

    /** These rows and others that have the same columns. Marks are dropped. */
    PartRows union(PartRows other) {
        Project own = inColumnOrder(variables.keySet());
        Iterator<Assignment> results = own.assignments().iterator();
        Variable sequence = results.next().variable();
        Map<String, Variable> united = new LinkedHashMap<>();
        variables.keySet().forEach(name -> united.put(name, results.next().variable()));
        return new PartRows(
                table,
                new Relation.UnionAll(List.of(own, other.inColumnOrder(variables.keySet()))),
                united,
                virtualColumns,
                List.of(sequence));
    }

    /** The sequence, and then the columns. */
    private Project inColumnOrder(Set<String> columns) {
        return new Project(
                relation,
                Stream.concat(Stream.of(sequence()), columns.stream().map(this::variable))
                        .map(Assignment::of)
                        .toList());
    }

    /** Sets columns, all at once, in the rows that meet the condition. */
    public PartRows with(Map<String, Term> values, Term condition) {
        List<Assignment> assignments = passing(carried.stream());
        Map<String, Variable> changed = new LinkedHashMap<>();
        variables.forEach((name, old) -> {
            Term value = values.get(name);
            Assignment assignment = Assignment.of(
                    value == null ? old : ifElse(old.type(), condition, Casts.to(old.type(), value), old));
            assignments.add(assignment);
            changed.put(name, assignment.variable());
        });
        return new PartRows(table, new Project(relation, assignments), changed, virtualColumns, carried);
    }

    /** Computes a condition once, for a change that uses it many times: it may be random, or a subquery. */
    public PartRows marking(Variable mark, Term condition) {
        List<Assignment> assignments = passing(Stream.concat(carried.stream(), variables.values().stream()));
        assignments.add(new Assignment(mark, condition));
        return new PartRows(
                table,
                new Project(relation, assignments),
                variables,
                virtualColumns,
                Stream.concat(carried.stream(), Stream.of(mark)).toList());
    }

    private static List<Assignment> passing(Stream<Variable> variables) {
        return variables
                .map(variable -> new Assignment(variable, variable))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private PartRows over(Relation relation) {
        return new PartRows(table, relation, variables, virtualColumns, carried);
    }
}
