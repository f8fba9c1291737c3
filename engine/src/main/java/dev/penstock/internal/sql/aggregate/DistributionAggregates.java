package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.REPEATED;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.PARAMETER_OUT_OF_BOUND;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.aggregate.sketch.distribution.StatisticSketchKernels;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;

/** The shape of a distribution: its histogram, its entropy and its higher moments. */
final class DistributionAggregates {
    private static final int MOST_BINS = 250;

    /** The holes are the count, and the sums of the first to the fourth power. */
    private static final String SQUARES = "greatest({2} - {1} * {1} / {0}, 0)";

    private static final String THIRD_MOMENT = "(({3} - (3 * {2} - 2 * {1} * {1} / {0}) * {1} / {0}) / {0})";
    private static final String FOURTH_MOMENT =
            "(({4} - (4 * {3} - (6 * {2} - 3 * {1} * {1} / {0}) * {1} / {0}) * {1} / {0}) / {0})";
    private static final String POPULATION_VARIANCE = SQUARES + " / {0}";
    private static final String SAMPLE_VARIANCE = SQUARES + " / greatest({0} - 1, 0)";

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("histogram").takes(NUMBER).parameters(1).by(DistributionAggregates::histogram),
            aggregate("entropy").with(REPEATED).by(call -> entropy()),
            standardized("skewPop", THIRD_MOMENT, POPULATION_VARIANCE, 1.5),
            standardized("skewSamp", THIRD_MOMENT, SAMPLE_VARIANCE, 1.5),
            standardized("kurtPop", FOURTH_MOMENT, POPULATION_VARIANCE, 2),
            standardized("kurtSamp", FOURTH_MOMENT, SAMPLE_VARIANCE, 2));

    private DistributionAggregates() {}

    private static Aggregator histogram(AggregateCall call) {
        int binCount = binCount(call);
        call.requirePlainNumbers();
        return SketchTerms.aggregator(
                new ArrayType(new TupleType(List.of(FLOAT64, FLOAT64, FLOAT64))),
                StatisticSketchKernels.histogram(call.type(0), binCount));
    }

    static int binCount(AggregateCall call) {
        long count = call.limit().orElseThrow(() -> call.lacksParameter("the number of bins"));
        if (count > MOST_BINS) {
            throw new PenstockException(PARAMETER_OUT_OF_BOUND, "A histogram has at most " + MOST_BINS + " bins");
        }
        return (int) count;
    }

    /** The state has an entry for each value, with its count. */
    private static Aggregator entropy() {
        Kernel bits = arguments -> {
            double[] counts = ((List<?>) arguments[0])
                    .stream().mapToDouble(count -> (Long) count).toArray();
            double total = Arrays.stream(counts).sum();
            return 0
                    - Arrays.stream(counts)
                            .map(count -> count / total * (Math.log(count / total) / Math.log(2)))
                            .sum();
        };
        return ArrayAggregates.weights(entries -> entries)
                .mapArguments(arguments -> List.of(StateTerms.pack(arguments)))
                .andThen(entries -> Terms.java(FLOAT64, bits, Terms.mapElements(entries, ListTerms::value)));
    }

    /** A central moment, divided by a power of the variance. */
    private static AggregateDefinition standardized(String name, String moment, String variance, double power) {
        String formula = "CASE WHEN %2$s > 0 THEN %1$s / pow(%2$s, %3$s) ELSE CAST('nan' AS DOUBLE) END"
                .formatted(moment, variance, power);
        return aggregate(name)
                .takes(NUMBER)
                .by(call -> Aggregator.of(
                        (rows, arguments) -> powerSums(rows, StateTerms.toFloat64(arguments.get(0))),
                        SumAggregates::sumElements,
                        state -> StateTerms.toFloat(
                                call.type(0) == FLOAT32 ? FLOAT32 : FLOAT64,
                                Terms.sql(FLOAT64, formula, StateTerms.elements(state)))));
    }

    private static Term powerSums(AggregatedRows rows, Term x) {
        return StateTerms.record(
                "count x xx xxx xxxx",
                StateTerms.toFloat64(rows.count()),
                SumAggregates.sum(rows, x),
                SumAggregates.sum(rows, Terms.sql(FLOAT64, "{0} * {0}", x)),
                SumAggregates.sum(rows, Terms.sql(FLOAT64, "{0} * {0} * {0}", x)),
                SumAggregates.sum(rows, Terms.sql(FLOAT64, "{0} * {0} * {0} * {0}", x)));
    }
}
