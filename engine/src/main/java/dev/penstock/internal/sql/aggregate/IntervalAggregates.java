package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** Aggregates over intervals, each given by its start and its end. A state is the intervals so far. */
final class IntervalAggregates {
    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("intervalLengthSum").takes(NUMBER_OR_TIME, NUMBER_OR_TIME).by(IntervalAggregates::length),
            aggregate("maxIntersections").takes(NUMBER, NUMBER).by(call -> peak(call, false)),
            aggregate("maxIntersectionsPosition").takes(NUMBER, NUMBER).by(call -> peak(call, true)));

    private IntervalAggregates() {}

    private static Type boundType(AggregateCall call) {
        Type type = call.type(0);
        if (!type.equals(call.type(1)) || type.kind() == TypeKind.DECIMAL || type.kind() == TypeKind.DATE_TIME64) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "two integers, floats, dates or DateTimes of the same type");
        }
        return type;
    }

    /** The length of the union. The bounds may come in either order. */
    private static Aggregator length(AggregateCall call) {
        Type type = boundType(call);
        boolean isFloat = type.kind() == TypeKind.FLOAT;
        Kernel union = arguments -> {
            List<?> starts = (List<?>) arguments[0];
            List<?> ends = (List<?>) arguments[1];
            double floatLength = 0;
            long length = 0;
            for (int first = 0, next = 1; first < starts.size(); first = next++) {
                Object end = ends.get(first);
                for (; next < starts.size() && ValueOrder.compare(type, starts.get(next), end) <= 0; next++) {
                    end = ValueOrder.compare(type, ends.get(next), end) > 0 ? ends.get(next) : end;
                }
                if (isFloat) {
                    floatLength += (Double) end - (Double) starts.get(first);
                } else {
                    length += (Long) end - (Long) starts.get(first);
                }
            }
            return isFloat ? (Object) floatLength : (Object) length;
        };
        return ArrayAggregates.list(ListTerms::sorted)
                .mapArguments(bounds -> List.of(ListTerms.entry(
                        Terms.sql(type, "least({0}, {1})", bounds), Terms.sql(type, "greatest({0}, {1})", bounds))))
                .andThen(intervals -> Terms.java(
                        isFloat ? FLOAT64 : UINT64,
                        union,
                        Terms.mapElements(intervals, ListTerms::key),
                        Terms.mapElements(intervals, ListTerms::value)));
    }

    /** The most intervals that overlap, or where they first do. An interval does not hold its end. */
    private static Aggregator peak(AggregateCall call, boolean givesPosition) {
        Type type = boundType(call);
        Kernel sweep = arguments -> {
            List<?> starts = (List<?>) arguments[0];
            List<?> ends = (List<?>) arguments[1];
            long most = 0;
            Object position = DefaultValues.of(type);
            int ended = 0;
            for (int i = 0; i < starts.size(); i++) {
                while (ended < ends.size() && ValueOrder.compare(type, ends.get(ended), starts.get(i)) <= 0) {
                    ended++;
                }
                if (i + 1 - ended > most) {
                    most = i + 1L - ended;
                    position = starts.get(i);
                }
            }
            return givesPosition ? position : (Object) most;
        };
        return ArrayAggregates.list(intervals -> intervals)
                .mapArguments(bounds -> List.of(ListTerms.entry(bounds.get(0), bounds.get(1))))
                .andThen(intervals -> Terms.java(
                        givesPosition ? type : UINT64,
                        sweep,
                        ListTerms.sorted(Terms.mapElements(intervals, ListTerms::key)),
                        ListTerms.sorted(Terms.mapElements(intervals, ListTerms::value))));
    }
}
