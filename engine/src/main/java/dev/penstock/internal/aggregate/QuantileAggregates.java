package dev.penstock.internal.aggregate;

import static dev.penstock.internal.aggregate.AggregateRow.Operand.INTEGER;
import static dev.penstock.internal.aggregate.AggregateRow.Operand.NUMBER;
import static dev.penstock.internal.aggregate.AggregateRow.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.aggregate.AggregateRow.Trait.LATE_PARAMETERS;
import static dev.penstock.internal.aggregate.AggregateRow.aggregate;
import static dev.penstock.internal.error.ErrorCode.PARAMETER_OUT_OF_BOUND;
import static dev.penstock.internal.type.IntegerType.UINT16;
import static dev.penstock.internal.type.IntegerType.UINT32;

import dev.penstock.internal.aggregate.AggregateRow.Operand;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.Kind;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Quantiles, which are exact unless they pass through a state. An exact state is the sorted values, or entries of a
 * value and its weight. An approximate one is a sample: each value draws a random rank, and the lowest ranks are kept,
 * so a merged sample is as fair as one drawn at once.
 */
final class QuantileAggregates {
    private static final int SAMPLE_SIZE = 8192;
    private static final int MOST_LEVELS = 1000;
    private static final int LONGEST_TIMING = 30_000;

    private static final Aggregator SORTED = ArrayAggregates.list(Lists::sorted);
    private static final Aggregator WEIGHTED = ArrayAggregates.weights(entries -> entries);

    private static final Aggregator SAMPLE = Aggregator.of(
                    (rows, arguments) -> lowestRanks(Terms.mapElements(
                            rows.collect(arguments.get(0)),
                            value -> Values.record(
                                    "rank value",
                                    new Template(
                                            UINT32,
                                            Template.Form.VOLATILE,
                                            "random() * " + UINT32.maximum(),
                                            List.of()),
                                    value))),
                    (rows, state) -> lowestRanks(Lists.concatenated(rows, state)),
                    state -> Lists.sorted(Terms.mapElements(state, Lists::value)))
            .withResult(SORTED.result());

    private static final Aggregator TIMINGS = WEIGHTED.reading(arguments -> Stream.concat(
                            Stream.of(Terms.sql(
                                    UINT16,
                                    "floor(greatest(0, least(CAST({0} AS DOUBLE), " + LONGEST_TIMING + ")))",
                                    arguments.get(0))),
                            arguments.stream().skip(1))
                    .toList())
            .where(arguments -> Terms.condition("CAST({0} AS DOUBLE) >= 0", arguments.get(0)));

    static final List<AggregateRow> ROWS = Stream.of(
                    family("", SAMPLE, QuantilePicks::interpolated, NUMBER_OR_TIME),
                    family("Deterministic", SAMPLE, QuantilePicks::interpolated, NUMBER_OR_TIME, INTEGER),
                    family("TDigest", SAMPLE, QuantilePicks::nearestRank, NUMBER_OR_TIME),
                    family("Exact", SORTED, QuantilePicks::high, NUMBER_OR_TIME),
                    family("ExactHigh", SORTED, QuantilePicks::high, NUMBER_OR_TIME),
                    family("ExactLow", SORTED, QuantilePicks::low, NUMBER_OR_TIME),
                    family("ExactInclusive", SORTED, QuantilePicks::inclusive, NUMBER),
                    family("ExactExclusive", SORTED, QuantilePicks::exclusive, NUMBER),
                    family("ExactWeighted", WEIGHTED, QuantilePicks::weighted, NUMBER_OR_TIME, INTEGER),
                    family("Timing", TIMINGS, QuantilePicks::timing, NUMBER),
                    family("TimingWeighted", TIMINGS, QuantilePicks::timing, NUMBER, INTEGER))
            .flatMap(rows -> rows)
            .toList();

    private QuantileAggregates() {}

    private static Term lowestRanks(Term sample) {
        return Lists.head(Lists.sortedBy(sample, Lists::key), SAMPLE_SIZE);
    }

    /** The pick function computes one quantile from the gathered values and a level. */
    private static Stream<AggregateRow> family(
            String suffix, Aggregator gatherer, BiFunction<Term, Double, Term> pick, Operand... operands) {
        return Stream.of(
                aggregate("quantile" + suffix, "median" + suffix)
                        .takes(operands)
                        .with(LATE_PARAMETERS)
                        .parameters(1)
                        .by(call -> {
                            double level = call.parameters().isEmpty()
                                    ? 0.5
                                    : levels(call).get(0);
                            return withoutNan(call, gatherer).andThen(values -> pick.apply(values, level));
                        }),
                aggregate("quantiles" + suffix)
                        .takes(operands)
                        .with(LATE_PARAMETERS)
                        .parameters(MOST_LEVELS)
                        .by(call -> {
                            List<Double> levels = levels(call);
                            return withoutNan(call, gatherer)
                                    .andThen(values -> Lists.of(levels.stream()
                                            .map(level -> pick.apply(values, level))
                                            .toList()));
                        }));
    }

    private static Aggregator withoutNan(AggregateCall call, Aggregator gatherer) {
        return call.type(0).kind() == Kind.FLOAT
                ? gatherer.where(arguments -> Terms.condition("NOT isnan({0})", arguments.get(0)))
                : gatherer;
    }

    private static List<Double> levels(AggregateCall call) {
        if (call.parameters().isEmpty()) {
            throw call.lacksParameter("at least one level");
        }
        return call.parameters().stream()
                .map(parameter -> {
                    if (parameter instanceof Number level && level.doubleValue() >= 0 && level.doubleValue() <= 1) {
                        return level.doubleValue();
                    }
                    throw new PenstockException(PARAMETER_OUT_OF_BOUND, "The level of a quantile must be from 0 to 1");
                })
                .toList();
    }
}
