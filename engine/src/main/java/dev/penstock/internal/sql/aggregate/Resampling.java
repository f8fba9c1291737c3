package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.math.LongMath;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The combinator {@code -Resample}. The last three parameters, a start, an end and a step, cut the range of the last argument
 * into intervals. Each interval is an aggregate of its own, and the state is a tuple of theirs.
 */
final class Resampling {
    private static final int OWN_PARAMETERS = 3;
    private static final int MOST_INTERVALS = 256;

    private Resampling() {}

    /** The given call has lost its suffix, but still has the combinator's parameters and argument. */
    static AggregateCall innerCall(AggregateCall call) {
        int parameters = call.parameters().size() - OWN_PARAMETERS;
        int key = call.types().size() - 1;
        if (parameters < 0 || !call.parameters().stream().skip(parameters).allMatch(Long.class::isInstance)) {
            throw call.lacksParameter("an integer start, end and step for -Resample");
        }
        if (key < 0 || !call.type(key).bare().isInteger()) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "an integer as its last argument under -Resample");
        }
        return new AggregateCall(
                call.name(),
                call.parameters().subList(0, parameters),
                call.types().stream().limit(key).map(Type::bare).toList(),
                call.isLegacy());
    }

    static Aggregator bind(AggregateCall call) {
        Aggregator inner = innerCall(call).bind();
        int key = call.types().size() - 1;
        List<Aggregator> intervals = intervals(call).stream()
                .map(range -> inner.mapArguments(arguments -> arguments.subList(0, key))
                        .where(arguments -> Terms.condition(
                                "{0} >= {1} AND {0} < {2}",
                                arguments.get(key),
                                Constant.of(range.lowerEndpoint()),
                                Constant.of(range.upperEndpoint()))))
                .toList();
        return Aggregator.of(
                        (rows, arguments) -> Terms.tuple(intervals.stream()
                                .map(interval -> interval.state().apply(rows, arguments))
                                .toList()),
                        (rows, states) -> Terms.tuple(StateTerms.elements(states).stream()
                                .map(state -> inner.merge().apply(rows, state))
                                .toList()),
                        states -> ListTerms.of(StateTerms.elements(states).stream()
                                .map(state -> StateTerms.let(state, inner.finish()))
                                .toList()))
                .withResult((rows, arguments) -> ListTerms.of(intervals.stream()
                        .map(interval -> interval.result().apply(rows, arguments))
                        .toList()))
                .where(arguments ->
                        Terms.condition(UINT8, Terms.holes(arguments.size(), "{%d} IS NOT NULL", " AND "), arguments));
    }

    private static List<Range<Long>> intervals(AggregateCall call) {
        List<Object> own = Lists.reverse(call.parameters());
        long step = (Long) own.get(0);
        long end = (Long) own.get(1);
        List<Range<Long>> intervals = LongStream.iterate(
                        (Long) own.get(2), from -> step > 0 && from < end, from -> LongMath.saturatedAdd(from, step))
                .limit(MOST_INTERVALS + 1)
                .mapToObj(from -> Range.closedOpen(from, Math.min(end, LongMath.saturatedAdd(from, step))))
                .toList();
        if (intervals.isEmpty() || intervals.size() > MOST_INTERVALS) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "The start, end and step of -Resample must make from 1 to " + MOST_INTERVALS + " intervals");
        }
        return intervals;
    }
}
