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
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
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

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("windowFunnel")
                    .takes(NUMBER_OR_TIME, CONDITION)
                    .with(REPEATED)
                    .parameters(5)
                    .by(FunnelAggregates::funnel),
            sequence("sequenceMatch", UINT8, (pattern, events) -> pattern.matches(events) ? 1 : 0),
            sequence("sequenceCount", UINT64, SequencePattern::count),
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
        return aggregate(name)
                .takes(NUMBER_OR_TIME, CONDITION, CONDITION)
                .with(REPEATED)
                .parameters(1)
                .by(call -> {
                    if (call.parameters().isEmpty() || !(call.parameters().get(0) instanceof String text)) {
                        throw call.lacksParameter("a pattern");
                    }
                    SequencePattern pattern =
                            new SequencePattern(text, call.types().size() - 1);
                    return events(call, false)
                            .andThen(events -> Terms.java(
                                    result,
                                    state -> measure.applyAsLong(pattern, sequence((List<?>) state[0])),
                                    events));
                });
    }

    private static List<SequencePattern.Event> sequence(List<?> entries) {
        return entries.stream()
                .map(entry -> (List<?>) entry)
                .map(entry -> new SequencePattern.Event((Long) entry.get(0), (Long) entry.get(1)))
                .toList();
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
        int steps = call.types().size() - 1;
        return taken.andThen(events ->
                Terms.java(UINT8, state -> depth(sequence((List<?>) state[0]), steps, window, modes), events));
    }

    private static long depth(List<SequencePattern.Event> events, int steps, long window, List<Object> modes) {
        // The index is -1 for a row that took no step.
        record Step(long time, int index) {}
        List<Step> taken = events.stream()
                .flatMap(event -> IntStream.range(-1, steps)
                        .filter(index -> index < 0 ? event.conditions() == 0 : (event.conditions() >> index & 1) == 1)
                        .mapToObj(index -> new Step(event.time(), index)))
                .sorted(Comparator.comparingLong(Step::time).thenComparingInt(Step::index))
                .toList();
        boolean inOrder = modes.contains(STRICT_ORDER);
        boolean increasing = modes.contains(STRICT_INCREASE);
        boolean withoutRepeats = modes.contains(STRICT_DEDUPLICATION);

        // For each step reached, the latest start of a chain that leads to it, and that chain's end.
        long[] starts = new long[steps];
        long[] ends = new long[steps];
        int depth = 0;
        for (Step step : taken) {
            int index = step.index();
            if (depth > 0
                    && ((inOrder && (index < 0 || index > depth)) || (withoutRepeats && index > 0 && index < depth))) {
                break;
            }
            boolean follows = index > 0
                    && index <= depth
                    && step.time() - starts[index - 1] <= window
                    && !(increasing && ends[index - 1] == step.time());
            if (index == 0 || follows) {
                starts[index] = index == 0 ? step.time() : starts[index - 1];
                ends[index] = step.time();
                depth = Math.max(depth, index + 1);
            }
        }
        return depth;
    }
}
