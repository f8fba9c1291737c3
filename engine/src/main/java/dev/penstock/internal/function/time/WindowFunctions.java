package dev.penstock.internal.function.time;

import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.TEXT;

import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.Binder;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.DateTimeType;
import dev.penstock.internal.type.IntervalType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.TupleType;
import java.util.List;

/**
 * {@code tumble} and its relatives, which give the tumbling window that contains a time. Windows of up to days have a
 * fixed length in seconds, and longer ones consist of dates.
 */
final class WindowFunctions {
    private static final Parameter SECONDS = new Parameter("DateTime", DateTimeType.class::isInstance);
    private static final Parameter WINDOW = new Parameter(
            "Window",
            type -> type instanceof TupleType tuple
                    && tuple.elements().size() == 2
                    && tuple.elements().stream().allMatch(SECONDS.accepts().or(bound -> bound == SimpleType.DATE)));

    static final List<FunctionRow> ROWS = List.of(
            row(
                    "tumble",
                    arguments -> Terms.let(
                            RoundingFunctions.startOfInterval(arguments),
                            start -> Terms.tuple(
                                    new TupleType(List.of(start.type(), start.type())),
                                    List.of(start, end(start, arguments))))),
            row("tumbleStart", RoundingFunctions::startOfInterval),
            row(
                    "tumbleEnd",
                    arguments ->
                            Terms.let(RoundingFunctions.startOfInterval(arguments), start -> end(start, arguments))),
            scalar("tumbleStart").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 0)),
            scalar("tumbleEnd").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 1)));

    private WindowFunctions() {}

    private static FunctionRow row(String name, Binder binder) {
        return scalar(name)
                .takes(SECONDS, IntervalFunctions.INTERVAL)
                .optional(TEXT)
                .by(binder);
    }

    private static Term end(Term start, Arguments arguments) {
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = arguments.constantLong(1);
        return unit == IntervalType.DAY
                ? IntervalFunctions.add(Moment.of(start), IntervalType.HOUR, Constant.of(24 * count))
                : IntervalFunctions.add(Moment.of(start), unit, Constant.of(count));
    }
}
