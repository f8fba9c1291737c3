package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.BasicTerms.arithmetic;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.isNotNull;
import static dev.penstock.internal.sql.function.BasicTerms.iterate;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.GREATER;
import static dev.penstock.internal.sql.syntax.Operator.PLUS;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.Reuse;
import dev.penstock.internal.sql.plan.Relation.Reused;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Adds the rows of WITH FILL.
 *
 * @param grids by the index of their key in the order
 * @param interpolations how a column of an added row follows from its value in the row before
 */
public record FillPlanner(
        List<Variable> columns,
        List<SortKey> order,
        SortedMap<Integer, FillRange> grids,
        Map<Variable, UnaryOperator<Term>> interpolations) {
    /** An expression is applied afresh for each row of a gap, so the work grows with the square of its length. */
    private static final int LONGEST_COMPUTED_GAP = 10_000;

    /** The result is sorted. */
    public Relation apply(Relation rows) {
        Variable isOriginal = Variable.fresh(UINT8);
        List<Variable> all =
                Stream.concat(columns.stream(), Stream.of(isOriginal)).toList();
        Relation filled = new Extend(rows, List.of(new Assignment(isOriginal, new Constant(UINT8, 1L))));
        for (int key : grids.keySet()) {
            filled = fill(filled, all, key);
        }
        return interpolations.isEmpty() ? new Sort(filled, order) : interpolated(filled, isOriginal);
    }

    /** Fills among the rows that agree in all the keys before this one. */
    private Relation fill(Relation rows, List<Variable> all, int index) {
        Term key = order.get(index).term();
        ArrayType listType = new ArrayType(key.type().bare());
        List<Assignment> prefix = order.subList(0, index).stream()
                .map(each -> Assignment.of(each.term()))
                .toList();
        Assignment present = Assignment.of(
                AggregatedRelation.unordered().where(isNotNull(key)).collectDistinct(key));
        Assignment added = new Assignment(
                Variable.fresh(key.type()), Terms.java(listType, requireNonNull(grids.get(index)), present.variable()));
        Map<Term, Term> values = new HashMap<>();
        grids.forEach((each, grid) -> values.put(
                order.get(each).term(), grid.start(order.get(each).term().type())));
        prefix.forEach(each -> values.put(each.term(), each.variable()));
        values.put(key, added.variable());
        Reused reused = new Reused(added.variable().id());
        Relation groups = new Aggregate(reused, prefix, List.of(present));
        if (!prefix.isEmpty() && index == grids.firstKey()) {
            List<Variable> groupColumns = Relations.columns(groups).toList();
            groups = new UnionAll(
                    List.of(project(groups, groupColumns, column -> column), defaultsIfEmpty(reused, groupColumns)));
        }
        Relation missing = new Unnest(groups, List.of(added));
        return new Reuse(
                reused,
                rows,
                new UnionAll(List.of(
                        project(reused, all, column -> column),
                        project(
                                missing,
                                all,
                                column -> values.getOrDefault(column, Constant.defaultOf(column.type()))))));
    }

    /** A result with no rows is filled as one group, whose earlier keys have their defaults. */
    private static Project defaultsIfEmpty(Relation rows, List<Variable> columns) {
        Assignment count = Assignment.of(AggregatedRelation.unordered().count());
        Relation none = new Filter(
                new Aggregate(rows, List.of(), List.of(count)), compare(count.variable(), EQUALS, Constant.of(0)));
        return project(none, columns, column -> Constant.defaultOf(column.type()));
    }

    /** A run is an original row and the added rows after it. Those before the first original start from a row of defaults. */
    private Relation interpolated(Relation rows, Variable isOriginal) {
        List<SortKey> keys = SortKey.placingNan(order);
        Assignment run = Assignment.of(
                new WindowSpec(List.of(), keys, WindowSpec.Frame.UP_TO_CURRENT_ROW).apply(INT64, "sum", isOriginal));
        WindowSpec withinRun = new WindowSpec(List.of(run.variable()), keys);
        Assignment distance = Assignment.of(arithmetic(
                withinRun.apply(INT64, "row_number"),
                PLUS,
                BasicTerms.rawCast(INT64, compare(run.variable(), EQUALS, Constant.of(0)))));
        Map<Variable, Assignment> originals = new LinkedHashMap<>();
        interpolations
                .keySet()
                .forEach(column ->
                        originals.put(column, Assignment.of(withinRun.apply(column.type(), "first_value", column))));
        Relation runs = new Window(
                new Window(rows, List.of(run)),
                Stream.concat(Stream.of(distance), originals.values().stream()).toList());
        Project values = project(
                runs, Stream.concat(columns.stream(), Stream.of(run.variable())).toList(), column -> {
                    Assignment original = originals.get(column);
                    return original == null
                            ? column
                            : repeated(
                                    requireNonNull(interpolations.get(column)),
                                    original.variable(),
                                    distance.variable());
                });
        return new Sort(
                values,
                Stream.concat(order.stream(), Stream.of(SortKey.ascending(run.variable())))
                        .toList());
    }

    /** The value in the given row of a run, which starts at 1. */
    private static Term repeated(UnaryOperator<Term> step, Variable original, Variable row) {
        Variable previous = Variable.fresh(original.type());
        Term next = step.apply(previous);
        if (next.equals(previous)) {
            return original;
        }
        return ifElse(
                original.type(),
                compare(row, GREATER, Constant.of(LONGEST_COMPUTED_GAP)),
                Terms.failure(
                        original.type(),
                        LIMIT_EXCEEDED,
                        "INTERPOLATE can apply an expression to " + LONGEST_COMPUTED_GAP + " rows in a row"),
                iterate(original, row, new Lambda(List.of(previous, Variable.fresh(original.type())), next)));
    }

    private static Project project(Relation rows, List<Variable> variables, Function<Variable, Term> value) {
        return new Project(
                rows,
                variables.stream()
                        .map(each -> new Assignment(each, value.apply(each)))
                        .toList());
    }
}
