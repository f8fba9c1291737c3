package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;

import dev.penstock.internal.sql.aggregate.sketch.distribution.GroupArraySampleKernels;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;

/** Functions that keep a bounded number of the values. A state has those values, and the count of all. */
final class SampleAggregates {
    private static final String FIELDS = "values total";

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("groupArrayLast").parameters(1).by(call -> last(size(call))),
            aggregate("groupArraySample")
                    .parameters(2)
                    .by(call -> sample(new GroupArraySampleKernels(size(call), seed(call)))));

    private SampleAggregates() {}

    private static int size(AggregateCall call) {
        return (int) Math.min(Integer.MAX_VALUE, call.limit().orElseThrow(() -> call.lacksParameter("a size")));
    }

    private static long seed(AggregateCall call) {
        return new AggregateCall(
                        call.name(),
                        call.parameters().subList(1, call.parameters().size()),
                        call.types())
                .limit()
                .orElseGet(() -> ThreadLocalRandom.current().nextLong());
    }

    private static Aggregator last(int size) {
        UnaryOperator<Term> tail = all -> StateTerms.let(
                all,
                values -> Terms.sql(
                        values.type(),
                        "list_slice({0}, greatest(len({0}) - {1}, 0) + 1, len({0}))",
                        values,
                        Constant.of(size)));
        return Aggregator.of(
                (rows, arguments) ->
                        StateTerms.record(FIELDS, tail.apply(rows.collect(arguments.get(0))), rows.count()),
                (rows, state) -> StateTerms.record(
                        FIELDS,
                        tail.apply(ListTerms.concatenated(rows, Terms.element(state, 0))),
                        SumAggregates.sum(rows, Terms.element(state, 1))),
                SampleAggregates::asRing);
    }

    /** ClickHouse gives the values as they lie in its ring buffer, where each has overwritten the oldest. */
    private static Term asRing(Term state) {
        Term values = Terms.element(state, 0);
        Term oldest = Terms.sql(
                INT64, "len({0}) - CAST({1} % greatest(len({0}), 1) AS BIGINT)", values, Terms.element(state, 1));
        return Terms.sql(
                values.type(),
                "list_concat(list_slice({0}, {1} + 1, len({0})), list_slice({0}, 1, {1}))",
                values,
                oldest);
    }

    private static Aggregator sample(GroupArraySampleKernels sample) {
        return Aggregator.of(
                (rows, arguments) -> {
                    Term values = rows.collect(arguments.get(0));
                    return StateTerms.record(
                            FIELDS, Terms.kernel(values.type(), sample::ofValues, values), rows.count());
                },
                (rows, state) -> StateTerms.record(
                        FIELDS,
                        Terms.kernel(Terms.element(state, 0).type(), sample::ofStates, rows.collect(state)),
                        SumAggregates.sum(rows, Terms.element(state, 1))),
                state -> Terms.element(state, 0));
    }
}
