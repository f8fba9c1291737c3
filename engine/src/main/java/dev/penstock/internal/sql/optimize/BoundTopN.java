package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.function.monotonic.MonotonicFunctions;
import dev.penstock.internal.sql.optimize.RowExpressionReducer.Placed;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanSampler;
import dev.penstock.internal.sql.plan.ScanSampler.ColumnOrder;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Lets {@code ORDER BY ... LIMIT n} skip most of a table. It first runs the query on the row groups whose bounds come first in
 * the order, reading only what the keys and the filters need. If that gives n rows, no row after the last of them can be in
 * the result. The rule adds that as a filter, by which {@link PruneScans} then skips row groups. So the bounds only guide the
 * choice, and the result does not rest on them.
 */
record BoundTopN(FunctionContext environment) implements Rule {
    private static final long MOST_RESULT_ROWS = 100_000;
    private static final int MOST_KEYS = 3;

    /** A sample that has too few passing rows is followed by a larger one. */
    private static final long FIRST_SAMPLE_ROWS = 32_768;

    private static final int SAMPLE_GROWTH = 8;

    @Override
    public Plan apply(Plan plan) {
        return plan.rewrite(
                node -> node instanceof Limit limit && limit.input() instanceof Sort sort ? bound(limit, sort) : node);
    }

    private Limit bound(Limit limit, Sort sort) {
        long count = limit.count().orElse(0);
        List<Map<Long, Term>> projections = new ArrayList<>();
        Relation leaf = sort.input();
        for (; Relations.isRepeatableStep(leaf); leaf = leaf.children().get(0)) {
            projections.add(leaf.assignments().stream()
                    .collect(Collectors.toMap(each -> each.variable().id(), Assignment::term, (first, last) -> last)));
        }
        if (count == 0 || count > MOST_RESULT_ROWS - limit.offset() || !(leaf instanceof PrunableScan scan)) {
            return limit;
        }
        List<ColumnOrder> order = order(sort.keys(), new RowExpressionReducer(scan.columns(), projections));
        Sort leading = new Sort(sort.input(), sort.keys().subList(0, order.size()));
        List<?> last = order.isEmpty() ? List.of() : lastKeys(leading, limit.offset() + count, order);
        return last.isEmpty()
                ? limit
                : new Limit(
                        new Sort(new Filter(sort.input(), isNotAfter(leading.keys(), last)), sort.keys()),
                        limit.offset(),
                        limit.count());
    }

    /** The columns behind the first keys. A comparison fails for NULL and nan, so those must come last. */
    private static List<ColumnOrder> order(List<SortKey> keys, RowExpressionReducer expressions) {
        return keys.stream()
                .limit(MOST_KEYS)
                .takeWhile(key -> !key.nullsFirst())
                .map(key -> expressions
                        .of(new Placed(key.term(), 0))
                        .flatMap(BoundTopN::column)
                        .map(column -> new ColumnOrder(column, key.descending())))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
    }

    private static Optional<String> column(RowExpression key) {
        if (key instanceof RowExpression.Input input) {
            return Optional.of(input.column()).filter(unused -> ValueOrder.supports(input.type()));
        }
        return MonotonicFunctions.of(key).flatMap(step -> column(step.argument()));
    }

    /** The keys of the row at a rank in a sample, up to the first that is NULL or nan. None if no sample has so many rows. */
    private List<?> lastKeys(Sort sort, long rank, List<ColumnOrder> order) {
        Term keys = Terms.tuple(sort.keys().stream().map(SortKey::term).toList());
        for (long rows = Math.max(rank, FIRST_SAMPLE_ROWS); ; rows *= SAMPLE_GROWTH) {
            Optional<Relation> sample = sample(sort, order, rows);
            if (sample.isEmpty()) {
                return List.of();
            }
            Relation atRank = Plan.of(new Limit(sample.get(), rank - 1, OptionalLong.of(1)), List.of(keys))
                    .relation();
            if (environment.evaluate(BasicTerms.collect(new Subplan(keys.type(), atRank))) instanceof List<?> found
                    && !found.isEmpty()) {
                return ((List<?>) found.get(0))
                        .stream()
                                .takeWhile(
                                        value -> value != null && !(value instanceof Double number && number.isNaN()))
                                .toList();
            }
        }
    }

    /** The same steps over a sample of the table. */
    private Optional<Relation> sample(Sort sort, List<ColumnOrder> order, long rows) {
        AtomicBoolean exists = new AtomicBoolean();
        Relation sampling = sort.rewrite(node -> node instanceof PrunableScan scan
                ? new PrunableScan(
                        scan.columns(),
                        scan.isOrdered(),
                        condition -> {
                            Optional<Relation> sample = scan.sampler().sample(condition, order, rows);
                            exists.set(sample.isPresent());
                            return sample.orElse(scan);
                        },
                        ScanSampler.NONE)
                : node);
        Plan pruned = new PruneScans(environment::evaluate).apply(new Plan(sampling, List.of()));
        return Optional.of(pruned.relation()).filter(unused -> exists.get());
    }

    /** For two ascending keys it is {@code a <= x AND (a < x OR b <= y)}. DuckDB tests the first comparison as it reads. */
    private Term isNotAfter(List<SortKey> keys, List<?> values) {
        ScalarCallResolver functions = new ScalarCallResolver(BuiltInFunctions.TABLE, environment);
        SortKey key = keys.get(0);
        List<Term> operands = List.of(key.term(), new Constant(key.term().type().bare(), values.get(0)));
        Term notAfter = functions.call(key.descending() ? "greaterOrEquals" : "lessOrEquals", operands);
        if (values.size() == 1) {
            return notAfter;
        }
        Term before = functions.call(key.descending() ? "greater" : "less", operands);
        Term laterKeys = isNotAfter(keys.subList(1, keys.size()), values.subList(1, values.size()));
        return functions.call("and", List.of(notAfter, functions.call("or", List.of(before, laterKeys))));
    }
}
