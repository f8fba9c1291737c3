package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.spi.ErrorCode.TOO_MANY_ROWS;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets a LIMIT end a DISTINCT over {@code system.numbers}, although DuckDB reads all the input of a DISTINCT first. The rule runs
 * the step on more and more of the numbers until it gives enough rows, and puts those rows into the plan.
 *
 * @param evaluator computes a constant term
 */
record BoundEndlessDistinct(Function<Term, @Nullable Object> evaluator) implements Rule {
    /** No query reads so many numbers to their end. */
    private static final long ENDLESS = 1L << 40;

    private static final long MOST_ROWS = 1_000_000;
    private static final int GROWTH = 4;

    @Override
    public Plan apply(Plan plan) {
        return plan.rewrite(node -> node instanceof Limit limit
                        && limit.count().isPresent()
                        && limit.input() instanceof Distinct distinct
                        && isEndless(distinct.input())
                ? limit.mapChildren(unused -> firstRows(
                        distinct.input(),
                        LongMath.saturatedAdd(limit.offset(), limit.count().getAsLong())))
                : node);
    }

    private static boolean isEndless(Relation node) {
        if (node instanceof Numbers numbers) {
            return numbers.count() >= ENDLESS;
        }
        return (node instanceof Filter || node instanceof Extend || node instanceof Project || node instanceof Unnest)
                && isEndless(node.children().get(0));
    }

    /** The first different rows, in the order of their first occurrences. */
    private Relation firstRows(Relation rows, long wanted) {
        if (wanted > MOST_ROWS) {
            throw new PenstockException(
                    TOO_MANY_ROWS,
                    "A DISTINCT over endless numbers gives at most " + MOST_ROWS
                            + " rows. Read numbers(count) instead");
        }
        List<Variable> columns = Relations.columns(rows).toList();
        List<?> found = List.of();
        for (long count = wanted; found.size() < wanted; count = LongMath.saturatedMultiply(count, GROWTH)) {
            found = distinctRows(withNumbers(rows, count), List.copyOf(columns), wanted);
        }
        List<Field> fields =
                columns.stream().map(column -> new Field("", column.type())).toList();
        return new Relation.BlockScan(
                Block.ofRows(
                        fields,
                        found.stream()
                                .<List<Object>>map(row -> new ArrayList<>((List<?>) row))
                                .toList()),
                columns);
    }

    private List<?> distinctRows(Relation rows, List<Term> columns, long most) {
        Variable position = Variable.fresh(INT64);
        List<SortKey> order = List.of(SortKey.ascending(position));
        Relation firsts = new Sort(new FirstOfGroup(new RowPosition(rows, position), columns, order), order);
        Term row = Terms.tuple(columns);
        Plan plan = Plan.of(new Limit(firsts, 0, OptionalLong.of(most)), List.of(row));
        return (List<?>) requireNonNull(evaluator.apply(BasicTerms.collect(new Subplan(row.type(), plan.relation()))));
    }

    private static Relation withNumbers(Relation rows, long count) {
        return rows instanceof Numbers numbers
                ? new Numbers(numbers.variable(), numbers.first(), Math.min(count, numbers.count()))
                : rows.mapChildren(input -> withNumbers(input, count));
    }
}
