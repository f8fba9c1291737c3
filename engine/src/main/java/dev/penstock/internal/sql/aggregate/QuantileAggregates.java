package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.ADDEND_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.LATE_PARAMETERS;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.SKETCH;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.PARAMETER_OUT_OF_BOUND;

import com.google.common.primitives.Doubles;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand;
import dev.penstock.internal.sql.aggregate.quantile.ExactQuantileKernel;
import dev.penstock.internal.sql.aggregate.quantile.OrderPreservingKeys;
import dev.penstock.internal.sql.aggregate.quantile.QuantileMethods;
import dev.penstock.internal.sql.aggregate.quantile.WeightedQuantileKernel;
import dev.penstock.internal.sql.aggregate.quantile.WeightedQuantiles;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.aggregate.sketch.distribution.DDSketch;
import dev.penstock.internal.sql.aggregate.sketch.distribution.QuantileKernels;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Quantiles. An exact state is the sorted values, or entries of a value and its weight. An approximate one is ClickHouse's
 * sketch, for the types that ClickHouse has one for. Otherwise, and in the layout of Penstock 0.1, it is entries of
 * timings, or a sample: each value draws a random rank, and the lowest ranks are kept, so a merged sample is as fair as one
 * drawn at once.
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
                    sketched(
                            "",
                            QuantileAggregates::sampled,
                            picking(SAMPLE, QuantileMethods::interpolated),
                            NUMBER_OR_TIME),
                    sketched(
                            "TDigest",
                            QuantileAggregates::digested,
                            picking(SAMPLE, QuantileMethods::nearestRank),
                            NUMBER_OR_TIME),
                    sketched("Timing", QuantileAggregates::timed, picking(TIMINGS, QuantileMethods::timing), NUMBER),
                    sketched(
                            "TimingWeighted",
                            QuantileAggregates::timed,
                            picking(TIMINGS, QuantileMethods::timing),
                            NUMBER,
                            INTEGER),
                    family("TDigestWeighted", QuantileAggregates::digestedByWeight, NUMBER_OR_TIME, INTEGER),
                    family("Deterministic", picking(SAMPLE, QuantileMethods::interpolated), NUMBER_OR_TIME, INTEGER),
                    family("Exact", call -> exact(call, false), ADDEND_OR_TIME),
                    family("ExactHigh", call -> exact(call, false), ADDEND_OR_TIME),
                    family("ExactLow", call -> exact(call, true), ADDEND_OR_TIME),
                    family("ExactInclusive", picking(SORTED, QuantileMethods::inclusive), NUMBER),
                    family("ExactExclusive", picking(SORTED, QuantileMethods::exclusive), NUMBER),
                    family("ExactWeighted", QuantileAggregates::exactByWeight, NUMBER_OR_TIME, INTEGER),
                    family(
                            "ExactWeightedInterpolated",
                            picking(WEIGHTED, WeightedQuantiles::betweenRanks),
                            NUMBER_OR_TIME,
                            INTEGER),
                    family(
                            "InterpolatedWeighted",
                            picking(WEIGHTED, WeightedQuantiles::betweenMiddles),
                            NUMBER_OR_TIME,
                            INTEGER),
                    family("BFloat16", QuantileAggregates::truncated, NUMBER_OR_TIME),
                    family("BFloat16Weighted", QuantileAggregates::truncated, NUMBER_OR_TIME, INTEGER),
                    Stream.of(
                            binned(aggregate("quantileDD", "medianDD").parameters(2), false),
                            binned(aggregate("quantilesDD").parameters(1 + MOST_LEVELS), true)))
            .flatMap(rows -> rows)
            .toList();

    /** A call with its levels. {@code quantiles} gives an array, even for one level. */
    private record QuantileCall(AggregateCall call, List<Double> levels, boolean givesArray) {
        Type valueType() {
            return call.type(0);
        }

        Aggregator by(BiFunction<Type, double[], SketchKernel<?>> kernel, Type quantile) {
            return SketchTerms.aggregator(
                    givesArray ? new ArrayType(quantile) : quantile,
                    kernel.apply(valueType(), Doubles.toArray(levels)));
        }
    }

    private QuantileAggregates() {}

    private static Term lowestRanks(Term sample) {
        return ListTerms.head(ListTerms.sortedBy(sample, ListTerms::key), SAMPLE_SIZE);
    }

    private static Optional<Aggregator> sampled(QuantileCall call) {
        return Optional.of(
                call.by(QuantileKernels::sampled, isPlainNumber(call.valueType()) ? FLOAT64 : call.valueType()));
    }

    private static Optional<Aggregator> digested(QuantileCall call) {
        Type type = call.valueType();
        return isPlainNumber(type) || type.isDate() || type.kind() == TypeKind.DATE_TIME
                ? Optional.of(call.by(QuantileKernels::digested, type.isNumber() ? FLOAT32 : type))
                : Optional.empty();
    }

    private static Aggregator digestedByWeight(QuantileCall call) {
        return digested(call)
                .orElseThrow(() -> call.call()
                        .takesOnly(
                                ILLEGAL_TYPE_OF_ARGUMENT, "an integer, a float, a Date or a DateTime, and a weight"));
    }

    private static Aggregator exact(QuantileCall call, boolean takesLowMedian) {
        return withKernel(
                call,
                picking(SORTED, takesLowMedian ? QuantileMethods::low : QuantileMethods::high),
                new ExactQuantileKernel(
                        new OrderPreservingKeys(call.valueType()), call.levels(), call.givesArray(), takesLowMedian));
    }

    private static Aggregator exactByWeight(QuantileCall call) {
        return withKernel(
                call,
                picking(WEIGHTED, QuantileMethods::weighted),
                new WeightedQuantileKernel(
                        new OrderPreservingKeys(call.valueType()), call.levels(), call.givesArray()));
    }

    /** A result that needs no state comes from a kernel, which sorts much faster than DuckDB sorts an array. */
    private static Aggregator withKernel(
            QuantileCall call, Function<QuantileCall, Aggregator> picking, AggregateKernel<?> kernel) {
        Aggregator byState = picking.apply(call);
        Type type = call.valueType();
        if (!isPlainNumber(type) && !type.isDate() && !type.isDateTime()) {
            return byState;
        }
        return byState.withResult((rows, arguments) -> byState.taken()
                .apply(rows, arguments)
                .aggregate(call.givesArray() ? new ArrayType(type) : type, kernel, StateTerms.pack(arguments)));
    }

    private static Optional<Aggregator> timed(QuantileCall call) {
        return isPlainNumber(call.valueType())
                ? Optional.of(call.by(QuantileKernels::timed, FLOAT32))
                : Optional.empty();
    }

    /** Integers and floats give a Float64, and a Date or a DateTime gives its own type. */
    private static Type float64OrTime(AggregateCall call) {
        Type type = call.type(0);
        if (!isPlainNumber(type) && type.kind() != TypeKind.DATE && type.kind() != TypeKind.DATE_TIME) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "an integer, a float, a Date or a DateTime");
        }
        return type.isNumber() ? FLOAT64 : type;
    }

    /** The first parameter is the accuracy, and the levels follow. */
    private static AggregateDefinition binned(AggregateDefinition.Builder builder, boolean givesArray) {
        return builder.takes(NUMBER_OR_TIME).with(LATE_PARAMETERS).by(call -> {
            double accuracy = accuracy(call);
            AggregateCall rest = new AggregateCall(
                    call.name(), call.parameters().subList(1, call.parameters().size()), call.types());
            return new QuantileCall(
                            call, rest.parameters().isEmpty() && !givesArray ? List.of(0.5) : levels(rest), givesArray)
                    .by((type, levels) -> QuantileKernels.binned(type, levels, accuracy), float64OrTime(call));
        });
    }

    static double accuracy(AggregateCall call) {
        if (call.parameters().isEmpty()) {
            throw call.lacksParameter("the relative accuracy");
        }
        if (!(call.parameters().get(0) instanceof Double accuracy
                && accuracy >= DDSketch.FINEST_ACCURACY
                && accuracy < 1)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The relative accuracy of function " + call.name() + " must be at least 0.000001, and less than 1");
        }
        return accuracy;
    }

    /** The state has the weight of each value, which is cut to the high 16 bits of a Float32. */
    private static Aggregator truncated(QuantileCall call) {
        Type result = float64OrTime(call.call());
        Aggregator gatherer = WEIGHTED.mapArguments(arguments -> Stream.concat(
                        Stream.of(WeightedQuantiles.toBFloat16(arguments.get(0))),
                        arguments.stream().skip(1))
                .toList());
        return picking(gatherer, (entries, level) -> {
                    Term quantile = QuantileMethods.weighted(entries, level);
                    return result == FLOAT64
                            ? quantile
                            : Terms.kernel(result, Kernels.doubleToLong(units -> (long) units), quantile);
                })
                .apply(call);
    }

    private static boolean isPlainNumber(Type type) {
        return type.isInteger() || type.kind() == TypeKind.FLOAT;
    }

    /** The pick function computes one quantile from the gathered values and a level. */
    private static Function<QuantileCall, Aggregator> picking(
            Aggregator gatherer, BiFunction<Term, Double, Term> pick) {
        return call -> withoutNan(call.call(), gatherer).andThen(values -> {
            List<Term> quantiles = call.levels().stream()
                    .map(level -> pick.apply(values, level))
                    .toList();
            return call.givesArray() ? ListTerms.of(quantiles) : quantiles.get(0);
        });
    }

    /** @param sketch empty for a type that has no sketch */
    private static Stream<AggregateDefinition> sketched(
            String suffix,
            Function<QuantileCall, Optional<Aggregator>> sketch,
            Function<QuantileCall, Aggregator> legacy,
            Operand... operands) {
        return family(
                suffix,
                call -> call.call().isLegacy()
                        ? legacy.apply(call)
                        : sketch.apply(call).orElseGet(() -> legacy.apply(call)),
                builder -> builder.takes(operands).with(SKETCH));
    }

    private static Stream<AggregateDefinition> family(
            String suffix, Function<QuantileCall, Aggregator> binder, Operand... operands) {
        return family(suffix, binder, builder -> builder.takes(operands));
    }

    private static Stream<AggregateDefinition> family(
            String suffix,
            Function<QuantileCall, Aggregator> binder,
            UnaryOperator<AggregateDefinition.Builder> shared) {
        return Stream.of(
                shared.apply(aggregate("quantile" + suffix, "median" + suffix))
                        .with(LATE_PARAMETERS)
                        .parameters(1)
                        .by(call -> binder.apply(new QuantileCall(
                                call, call.parameters().isEmpty() ? List.of(0.5) : levels(call), false))),
                shared.apply(aggregate("quantiles" + suffix))
                        .with(LATE_PARAMETERS)
                        .parameters(MOST_LEVELS)
                        .by(call -> binder.apply(new QuantileCall(call, levels(call), true))));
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
