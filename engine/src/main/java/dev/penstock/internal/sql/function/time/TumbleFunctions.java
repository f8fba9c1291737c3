package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/**
 * {@code tumble} and its relatives, which give the tumbling window that contains a time. Windows of up to days have a
 * fixed length in seconds, and longer ones consist of dates.
 */
final class TumbleFunctions {
    private static final ParameterType SECONDS = new ParameterType("DateTime", DateTimeType.class::isInstance);
    private static final ParameterType WINDOW = new ParameterType(
            "Window",
            type -> type instanceof TupleType tuple
                    && tuple.elements().size() == 2
                    && tuple.elements().stream().allMatch(SECONDS.accepts().or(bound -> bound == SimpleType.DATE)));

    static final List<FunctionDefinition> ROWS = List.of(
            row(
                    "tumble",
                    arguments -> Terms.let(
                            StartOfPeriodFunctions.startOfInterval(arguments),
                            start -> Terms.tuple(
                                    new TupleType(List.of(start.type(), start.type())),
                                    List.of(start, end(start, arguments))))),
            row("tumbleStart", StartOfPeriodFunctions::startOfInterval),
            row(
                    "tumbleEnd",
                    arguments -> Terms.let(
                            StartOfPeriodFunctions.startOfInterval(arguments), start -> end(start, arguments))),
            scalar("tumbleStart").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 0)),
            scalar("tumbleEnd").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 1)));

    private TumbleFunctions() {}

    private static FunctionDefinition row(String name, FunctionBinder binder) {
        return scalar(name)
                .takes(SECONDS, IntervalFunctions.INTERVAL)
                .optional(TEXT)
                .by(binder);
    }

    private static Term end(Term start, Arguments arguments) {
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = arguments.constantLong(1);
        return unit == IntervalType.DAY
                ? IntervalFunctions.add(ZonedTerm.of(start), IntervalType.HOUR, Constant.of(24 * count))
                : IntervalFunctions.add(ZonedTerm.of(start), unit, Constant.of(count));
    }
}
