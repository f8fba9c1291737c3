package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.LATE_PARAMETERS;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.PARAMETER_OUT_OF_BOUND;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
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

    private static final Aggregator SORTED = ArrayAggregates.list(ListTerms::sorted);
    private static final Aggregator WEIGHTED = ArrayAggregates.weights(entries -> entries);

    private static final Aggregator SAMPLE = Aggregator.of(
                    (rows, arguments) -> lowestRanks(Terms.mapElements(
                            rows.collect(arguments.get(0)),
                            value -> StateTerms.record(
                                    "rank value",
                                    new Template(
                                            UINT32,
                                            Template.Form.VOLATILE,
                                            "random() * " + UINT32.maximum(),
                                            List.of()),
                                    value))),
                    (rows, state) -> lowestRanks(ListTerms.concatenated(rows, state)),
                    state -> ListTerms.sorted(Terms.mapElements(state, ListTerms::value)))
            .withResult(SORTED.result());

    private static final Aggregator TIMINGS = WEIGHTED.mapArguments(arguments -> Stream.concat(
                            Stream.of(Terms.sql(
                                    UINT16,
                                    "floor(greatest(0, least(CAST({0} AS DOUBLE), " + LONGEST_TIMING + ")))",
                                    arguments.get(0))),
                            arguments.stream().skip(1))
                    .toList())
            .where(arguments -> Terms.condition("CAST({0} AS DOUBLE) >= 0", arguments.get(0)));

    static final List<AggregateDefinition> ROWS = Stream.of(
                    family("", SAMPLE, QuantileMethods::interpolated, NUMBER_OR_TIME),
                    family("Deterministic", SAMPLE, QuantileMethods::interpolated, NUMBER_OR_TIME, INTEGER),
                    family("TDigest", SAMPLE, QuantileMethods::nearestRank, NUMBER_OR_TIME),
                    family("Exact", SORTED, QuantileMethods::high, NUMBER_OR_TIME),
                    family("ExactHigh", SORTED, QuantileMethods::high, NUMBER_OR_TIME),
                    family("ExactLow", SORTED, QuantileMethods::low, NUMBER_OR_TIME),
                    family("ExactInclusive", SORTED, QuantileMethods::inclusive, NUMBER),
                    family("ExactExclusive", SORTED, QuantileMethods::exclusive, NUMBER),
                    family("ExactWeighted", WEIGHTED, QuantileMethods::weighted, NUMBER_OR_TIME, INTEGER),
                    family("Timing", TIMINGS, QuantileMethods::timing, NUMBER),
                    family("TimingWeighted", TIMINGS, QuantileMethods::timing, NUMBER, INTEGER))
            .flatMap(rows -> rows)
            .toList();

    private QuantileAggregates() {}

    private static Term lowestRanks(Term sample) {
        return ListTerms.head(ListTerms.sortedBy(sample, ListTerms::key), SAMPLE_SIZE);
    }

    /** The pick function computes one quantile from the gathered values and a level. */
    private static Stream<AggregateDefinition> family(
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
                                    .andThen(values -> ListTerms.of(levels.stream()
                                            .map(level -> pick.apply(values, level))
                                            .toList()));
                        }));
    }

    private static Aggregator withoutNan(AggregateCall call, Aggregator gatherer) {
        return call.type(0).kind() == TypeKind.FLOAT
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
