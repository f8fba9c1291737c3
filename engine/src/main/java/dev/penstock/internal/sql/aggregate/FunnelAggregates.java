package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.CONDITION;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.REPEATED;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.sequence.SequencePattern;
import dev.penstock.internal.sql.aggregate.sequence.WindowFunnel;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;

/**
 * Aggregates over sequences of events, such as {@code windowFunnel} and {@code sequenceMatch}. Their states hold a bit
 * for each condition, with the first condition in the lowest bit.
 */
final class FunnelAggregates {
    private static final int MOST_STEPS = 32;
    private static final String STRICT_ORDER = "strict_order";
    private static final String STRICT_INCREASE = "strict_increase";
    private static final String STRICT_DEDUPLICATION = "strict_deduplication";

    /** Beside a time of 32 bits, an Int64 has room for so many conditions and its sign. */
    private static final int PACKED_STEPS = 31;

    /** Gives the result for a range of events, which are sorted by time. */
    private interface Measure {
        long apply(LongColumn times, LongColumn conditions, int from, int to);
    }

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("windowFunnel")
                    .takes(NUMBER_OR_TIME, CONDITION)
                    .with(REPEATED)
                    .parameters(5)
                    .by(FunnelAggregates::funnel),
            sequence("sequenceMatch", UINT8, (pattern, events) -> pattern.matches(events) ? 1 : 0),
            sequence("sequenceCount", UINT64, SequencePattern::count),
            sequence("sequenceMatchEvents", FunnelAggregates::matchedTimes),
            aggregate("retention").takes(CONDITION, CONDITION).with(REPEATED).by(FunnelAggregates::retention));

    private FunnelAggregates() {}

    private static Term bits(List<Term> steps) {
        if (steps.size() > MOST_STEPS) {
            throw new PenstockException(BAD_ARGUMENTS, "A funnel has at most " + MOST_STEPS + " conditions");
        }
        return Terms.sql(INT64, Terms.holes(steps.size(), "(CAST({%d?} AS BIGINT) << %d)", " + "), steps);
    }

    private static Aggregator retention(AggregateCall call) {
        return Aggregator.idempotent((rows, bits) -> StateTerms.orDefault(rows.fold(INT64, "bit_or", bits)))
                .mapArguments(steps -> List.of(bits(steps)))
                .andThen(bits -> ListTerms.of(IntStream.range(0, call.types().size())
                        .mapToObj(step -> Terms.sql(UINT8, "{0} & ({0} >> " + step + ") & 1", bits))
                        .toList()));
    }

    /** The state has an entry of a time and its steps for each row that took any, or for every row, sorted. */
    private static Aggregator events(AggregateCall call, boolean keepsOtherRows) {
        Type time = call.type(0);
        if (!(time instanceof IntegerType integer && !integer.signed())
                && time.kind() != TypeKind.DATE
                && time.kind() != TypeKind.DATE_TIME) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "an unsigned integer, a Date or a DateTime, and conditions");
        }
        return ArrayAggregates.list(ListTerms::sorted)
                .where(event -> keepsOtherRows ? Terms.condition("true") : ListTerms.value(event.get(0)))
                .mapArguments(arguments -> List.of(ListTerms.entry(
                        arguments.get(0), bits(arguments.subList(1, call.types().size())))));
    }

    private static AggregateDefinition sequence(
            String name, Type result, ToLongBiFunction<SequencePattern, List<SequencePattern.Event>> measure) {
        return sequence(
                name,
                (call, pattern) -> measured(
                        events(call, false),
                        call,
                        false,
                        result,
                        (times, conditions, from, to) ->
                                measure.applyAsLong(pattern, sequence(times, conditions, from, to))));
    }

    private static AggregateDefinition sequence(
            String name, BiFunction<AggregateCall, SequencePattern, Aggregator> binder) {
        return aggregate(name)
                .takes(NUMBER_OR_TIME, CONDITION, CONDITION)
                .with(REPEATED)
                .parameters(1)
                .by(call -> {
                    if (call.parameters().isEmpty() || !(call.parameters().get(0) instanceof String text)) {
                        throw call.lacksParameter("a pattern");
                    }
                    return binder.apply(
                            call, new SequencePattern(text, call.types().size() - 1));
                });
    }

    private static Aggregator matchedTimes(AggregateCall call, SequencePattern pattern) {
        ColumnKernel kernel = input -> {
            ArrayColumn states = input.arrays(0);
            List<Column> fields = ((TupleColumn) states.elements()).elements();
            Column results = input.newResult();
            for (int row = 0; row < states.size(); row++) {
                results.append(pattern.furthestTimes(sequence(
                        (LongColumn) fields.get(0), (LongColumn) fields.get(1), states.start(row), states.end(row))));
            }
            return results;
        };
        return events(call, false).andThen(state -> Terms.kernel(new ArrayType(call.type(0)), kernel, state));
    }

    private static List<SequencePattern.Event> sequence(LongColumn times, LongColumn conditions, int from, int to) {
        List<SequencePattern.Event> events = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            events.add(new SequencePattern.Event(times.getLong(i), conditions.getLong(i)));
        }
        return events;
    }

    /** Where no state is wanted, each event is packed into one integer, which DuckDB gathers several times as fast. */
    private static Aggregator measured(
            Aggregator events, AggregateCall call, boolean keepsOtherRows, Type result, Measure measure) {
        Aggregator ofStates =
                events.andThen(state -> Terms.kernel(result, input -> measureEntries(input.arrays(0), measure), state));
        if (call.type(0) == UINT64 || call.types().size() - 1 > PACKED_STEPS) {
            return ofStates;
        }
        return ofStates.withResult((rows, arguments) -> {
            Term bits = bits(arguments.subList(1, call.types().size()));
            Term packed = Terms.kernel(
                    INT64, Kernels.longsToLong((time, steps) -> time << PACKED_STEPS | steps), arguments.get(0), bits);
            return Terms.kernel(
                    result,
                    input -> measurePacked(input.arrays(0), measure),
                    (keepsOtherRows ? rows : rows.where(bits)).collect(packed));
        });
    }

    private static LongColumn measureEntries(ArrayColumn states, Measure measure) {
        List<Column> fields = ((TupleColumn) states.elements()).elements();
        return LongColumn.of(
                states.size(),
                row -> measure.apply(
                        (LongColumn) fields.get(0), (LongColumn) fields.get(1), states.start(row), states.end(row)));
    }

    private static LongColumn measurePacked(ArrayColumn groups, Measure measure) {
        long[] events = new long[groups.elements().size()];
        Arrays.setAll(events, ((LongColumn) groups.elements())::getLong);
        for (int row = 0; row < groups.size(); row++) {
            SketchRadixSort.sort(events, groups.start(row), groups.end(row));
        }
        Column times = LongColumn.of(events.length, i -> events[i] >> PACKED_STEPS);
        Column conditions = LongColumn.of(events.length, i -> events[i] & ((1L << PACKED_STEPS) - 1));
        return measureEntries(groups.withElements(new TupleColumn(List.of(times, conditions))), measure);
    }

    private static Aggregator funnel(AggregateCall call) {
        List<Object> modes = call.parameters().stream().skip(1).toList();
        Aggregator taken = events(call, modes.contains(STRICT_ORDER));
        if (call.parameters().isEmpty() || !(call.parameters().get(0) instanceof Long window) || window < 0) {
            throw call.lacksParameter("the length of its window");
        }
        if (!Set.<Object>of(STRICT_ORDER, STRICT_INCREASE, STRICT_DEDUPLICATION).containsAll(modes)) {
            throw PenstockException.unsupported("A mode of windowFunnel other than %s, %s and %s"
                    .formatted(STRICT_ORDER, STRICT_INCREASE, STRICT_DEDUPLICATION));
        }
        WindowFunnel funnel = new WindowFunnel(
                call.types().size() - 1,
                window,
                modes.contains(STRICT_ORDER),
                modes.contains(STRICT_INCREASE),
                modes.contains(STRICT_DEDUPLICATION));
        return measured(taken, call, funnel.inOrder(), UINT8, funnel::depth);
    }
}
