package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.ANY_CASE;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.distribution.CentralMoments;
import dev.penstock.internal.sql.aggregate.sketch.distribution.StatisticSketchKernels;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Variance and its relatives, from the sums of powers that ClickHouse also uses. A state is the count and the sums of
 * x and x * x, and for two arguments also those of y, y * y and x * y.
 */
final class StatisticAggregates {
    private static final String SQUARES_OF_X = "({2} - {1} * {1} / {0})";
    private static final String PRODUCTS = "({5} - {1} * {3} / {0})";
    private static final String POPULATION = " / {0}";
    private static final String SAMPLE = " / greatest({0} - 1, 0)";

    /** Rounding can leave a sum of squares below zero. */
    private static final String SPREAD = "greatest(" + SQUARES_OF_X + ", 0)";

    static final List<AggregateDefinition> ROWS = List.of(
            single(SPREAD + POPULATION, "varPop", "VAR_POP"),
            single(SPREAD + SAMPLE, "varSamp", "VAR_SAMP"),
            single("sqrt(" + SPREAD + POPULATION + ")", "stddevPop", "STDDEV_POP", "STD"),
            single("sqrt(" + SPREAD + SAMPLE + ")", "stddevSamp", "STDDEV_SAMP", "STDDEV"),
            paired(PRODUCTS + POPULATION, "covarPop", "COVAR_POP"),
            paired(PRODUCTS + SAMPLE, "covarSamp", "COVAR_SAMP"),
            paired(
                    "({0} * {5} - {1} * {3}) / sqrt(greatest(({0} * {2} - {1} * {1}) * ({0} * {4} - {3} * {3}), 0))",
                    "corr"),
            stable("varPopStable", CentralMoments::populationCovariance, NUMBER),
            stable("varSampStable", CentralMoments::sampleCovariance, NUMBER),
            stable("stddevPopStable", moments -> Math.sqrt(moments.populationCovariance()), NUMBER),
            stable("stddevSampStable", moments -> Math.sqrt(moments.sampleCovariance()), NUMBER),
            stable("covarPopStable", CentralMoments::populationCovariance, NUMBER, NUMBER),
            stable("covarSampStable", CentralMoments::sampleCovariance, NUMBER, NUMBER),
            stable("corrStable", CentralMoments::correlation, NUMBER, NUMBER),
            aggregate("simpleLinearRegression")
                    .takes(NUMBER, NUMBER)
                    .by(call -> Aggregator.of(
                            StatisticAggregates::moments, SumAggregates::sumElements, StatisticAggregates::line)));

    private StatisticAggregates() {}

    private static AggregateDefinition single(String formula, String... names) {
        return aggregate(names).takes(NUMBER).with(ANY_CASE).by(call -> statistic(call, formula));
    }

    private static AggregateDefinition paired(String formula, String... names) {
        return aggregate(names).takes(NUMBER, NUMBER).with(ANY_CASE).by(call -> statistic(call, formula));
    }

    private static Aggregator statistic(AggregateCall call, String formula) {
        Type type = call.types().stream().allMatch(FLOAT32::equals) ? FLOAT32 : FLOAT64;
        return Aggregator.of(
                StatisticAggregates::moments,
                SumAggregates::sumElements,
                state -> StateTerms.toFloat(type, Terms.sql(FLOAT64, formula, StateTerms.elements(state))));
    }

    /** The state is a {@link CentralMoments}. One argument is both x and y. */
    private static AggregateDefinition stable(
            String name, ToDoubleFunction<CentralMoments> statistic, AggregateDefinition.Operand... operands) {
        return aggregate(name)
                .takes(operands)
                .by(call -> SketchTerms.aggregator(FLOAT64, StatisticSketchKernels.moments(statistic))
                        .mapArguments(arguments -> List.of(
                                StateTerms.toFloat64(arguments.get(0)),
                                StateTerms.toFloat64(arguments.get(operands.length - 1)))));
    }

    /** The slope and the intercept of the line of least squares. */
    private static Term line(Term state) {
        List<Term> sums = StateTerms.elements(state);
        String slope = "(({5} * {0} - {1} * {3}) / ({2} * {0} - {1} * {1}))";
        return StateTerms.record(
                "k b", Terms.sql(FLOAT64, slope, sums), Terms.sql(FLOAT64, "({3} - " + slope + " * {1}) / {0}", sums));
    }

    private static Term moments(AggregatedRows rows, List<Term> arguments) {
        Term count = StateTerms.toFloat64(rows.count());
        Term x = StateTerms.toFloat64(arguments.get(0));
        if (arguments.size() == 1) {
            return StateTerms.record("count x xx", count, SumAggregates.sum(rows, x), products(rows, x, x));
        }
        Term y = StateTerms.toFloat64(arguments.get(1));
        return StateTerms.record(
                "count x xx y yy xy",
                count,
                SumAggregates.sum(rows, x),
                products(rows, x, x),
                SumAggregates.sum(rows, y),
                products(rows, y, y),
                products(rows, x, y));
    }

    private static Term products(AggregatedRows rows, Term left, Term right) {
        return SumAggregates.sum(rows, Terms.sql(FLOAT64, "{0} * {1}", left, right));
    }
}
