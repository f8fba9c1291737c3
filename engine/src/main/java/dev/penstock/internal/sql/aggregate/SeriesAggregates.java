package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.NEVER_NULL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.aggregate.sequence.DeltaSumKernel;
import dev.penstock.internal.sql.aggregate.sketch.distribution.StatisticSketchKernels;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Aggregates over a series of values in time: the increase of a counter, slopes, and moving or decaying averages. */
final class SeriesAggregates {
    /** Gets the values of a frame, each with the weight that is left to it at the time of the frame's last row. */
    private interface Decayed {
        double apply(double[] weighted, double[] weights);
    }

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("deltaSum").takes(NUMBER).with(NEVER_NULL).by(call -> {
                call.requirePlainNumbers();
                return increase(
                        new DeltaSumKernel(call.type(0), null),
                        row -> StateTerms.record(
                                "sum first last seen",
                                Constant.defaultOf(call.type(0)),
                                row.get(0),
                                row.get(0),
                                new Constant(UINT8, 1L)));
            }),
            aggregate("deltaSumTimestamp")
                    .takes(NUMBER, NUMBER_OR_TIME)
                    .with(NEVER_NULL)
                    .by(call -> {
                        call.withTypes(List.of(call.type(0))).requirePlainNumbers();
                        return increase(
                                new DeltaSumKernel(call.type(0), call.type(1)),
                                row -> StateTerms.record(
                                        "sum first first_time last last_time seen",
                                        Constant.defaultOf(call.type(0)),
                                        row.get(0),
                                        row.get(1),
                                        row.get(0),
                                        row.get(1),
                                        new Constant(UINT8, 1L)));
                    }),
            aggregate("exponentialMovingAverage")
                    .takes(NUMBER, NUMBER)
                    .parameters(1)
                    .by(call -> SketchTerms.aggregator(FLOAT64, StatisticSketchKernels.movingAverage(decay(call)))
                            .mapArguments(SeriesAggregates::toFloats)),
            decayed(
                    "exponentialTimeDecayedSum",
                    (weighted, weights) -> Arrays.stream(weighted).sum(),
                    NUMBER,
                    NUMBER_OR_TIME),
            decayed(
                    "exponentialTimeDecayedMax",
                    (weighted, weights) -> Arrays.stream(weighted).max().orElse(Double.NaN),
                    NUMBER,
                    NUMBER_OR_TIME),
            decayed(
                    "exponentialTimeDecayedAvg",
                    (weighted, weights) -> Arrays.stream(weighted).sum()
                            / Arrays.stream(weights).sum(),
                    NUMBER,
                    NUMBER_OR_TIME),
            decayed(
                    "exponentialTimeDecayedCount",
                    (weighted, weights) -> Arrays.stream(weights).sum(),
                    NUMBER_OR_TIME),
            aggregate("boundingRatio").takes(NUMBER_OR_TIME, NUMBER_OR_TIME).by(call -> boundingRatio()),
            aggregate("groupArrayMovingSum").takes(NUMBER).parameters(1).by(call -> moving(call, false)),
            aggregate("groupArrayMovingAvg").takes(NUMBER).parameters(1).by(call -> moving(call, true)));

    private SeriesAggregates() {}

    /** Each row is a state by itself, so rows and states are folded alike. */
    private static Aggregator increase(DeltaSumKernel kernel, Function<List<Term>, Term> stateOfRow) {
        BiFunction<AggregatedRows, Term, Term> merge =
                (rows, state) -> Terms.kernel(state.type(), kernel, rows.collect(state));
        return Aggregator.of(
                (rows, arguments) -> merge.apply(rows, stateOfRow.apply(arguments)),
                merge,
                state -> Terms.element(state, 0));
    }

    static double decay(AggregateCall call) {
        if (call.parameters().isEmpty()) {
            throw call.lacksParameter("the time of its decay");
        }
        if (!(call.parameters().get(0) instanceof Number time && time.doubleValue() > 0)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The parameter of function " + call.name() + " must be a positive number");
        }
        return time.doubleValue();
    }

    /** A date counts days, and a time seconds. */
    private static List<Term> toFloats(List<Term> values) {
        return values.stream()
                .map(value -> value.type().isNumber()
                        ? StateTerms.toFloat64(value)
                        : Terms.sql(
                                FLOAT64,
                                "{0} / {1}",
                                Terms.kernel(INT64, input -> input.column(0), value),
                                new Constant(FLOAT64, Math.pow(10, Types.scale(value.type())))))
                .toList();
    }

    /** The state is the values and their times, in the order of the rows. */
    private static AggregateDefinition decayed(String name, Decayed function, AggregateDefinition.Operand... operands) {
        return aggregate(name).takes(operands).parameters(1).by(call -> {
            double length = decay(call);
            return ArrayAggregates.list(entries -> entries)
                    .mapArguments(SeriesAggregates::timedValue)
                    .andThen(entries ->
                            Terms.kernel(FLOAT64, input -> decay(input.arrays(0), length, function), entries));
        });
    }

    private static List<Term> timedValue(List<Term> arguments) {
        List<Term> numbers = toFloats(arguments);
        return List.of(ListTerms.entry(numbers.get(numbers.size() - 1), numbers.get(0)));
    }

    private static Column decay(ArrayColumn frames, double length, Decayed function) {
        DoubleColumn times =
                (DoubleColumn) ((TupleColumn) frames.elements()).elements().get(0);
        DoubleColumn values =
                (DoubleColumn) ((TupleColumn) frames.elements()).elements().get(1);
        return DoubleColumn.of(frames.size(), row -> {
            int start = frames.start(row);
            double[] weights = new double[frames.end(row) - start];
            double[] weighted = new double[weights.length];
            Arrays.setAll(
                    weights,
                    i -> Math.exp((times.getDouble(start + i) - times.getDouble(frames.end(row) - 1)) / length));
            Arrays.setAll(weighted, i -> weights[i] * values.getDouble(start + i));
            return function.apply(weighted, weights);
        });
    }

    /** The state is the leftmost and the rightmost point. */
    private static Aggregator boundingRatio() {
        BiFunction<AggregatedRows, Term, Term> merge = (rows, state) -> {
            Term left = Terms.element(state, 0);
            Term right = Terms.element(state, 1);
            return StateTerms.record(
                    "left right",
                    StateTerms.orDefault(rows.at(AggregatedRows.Extreme.MIN, ListTerms.key(left), left)),
                    StateTerms.orDefault(rows.at(AggregatedRows.Extreme.MAX, ListTerms.key(right), right)));
        };
        Aggregator.Fold ends = (rows, arguments) -> {
            Term point = Terms.tuple(toFloats(arguments));
            return merge.apply(rows, StateTerms.record("left right", point, point));
        };
        return Aggregator.of(ends, merge, state -> state)
                .orDefaultOf(type -> type)
                .andThen(state -> Terms.sql(
                        FLOAT64,
                        "({3} - {1}) / ({2} - {0})",
                        StateTerms.elements(state).stream()
                                .flatMap(point -> StateTerms.elements(point).stream())
                                .toList()));
    }

    /** The window is all the values, unless its size is given. An average always divides by that size. */
    private static Aggregator moving(AggregateCall call, boolean averages) {
        call.requirePlainNumbers();
        OptionalLong limit = call.limit();
        boolean isWhole = !averages && call.type(0).isInteger();
        Type element =
                isWhole ? IntegerType.of(Long.SIZE, IntegerType.of(call.type(0)).signed()) : FLOAT64;
        Kernel kernel = arguments -> {
            List<?> values = (List<?>) arguments[0];
            int window = (int) Math.min(limit.orElse(values.size()), values.size());
            if (isWhole) {
                long[] sums = new long[values.size()];
                Arrays.setAll(sums, i -> (i == 0 ? 0 : sums[i - 1]) + (Long) values.get(i));
                return IntStream.range(0, sums.length)
                        .mapToObj(i -> sums[i] - (i < window ? 0 : sums[i - window]))
                        .toList();
            }
            double[] sums = new double[values.size()];
            Arrays.setAll(sums, i -> (i == 0 ? 0 : sums[i - 1]) + (Double) values.get(i));
            long divisor = averages ? limit.orElse(values.size()) : 1;
            return IntStream.range(0, sums.length)
                    .mapToObj(i -> (sums[i] - (i < window ? 0 : sums[i - window])) / divisor)
                    .toList();
        };
        return ArrayAggregates.list(values -> values)
                .mapArguments(arguments -> isWhole ? arguments : toFloats(arguments))
                .andThen(values -> Terms.java(new ArrayType(element), kernel, values));
    }
}
