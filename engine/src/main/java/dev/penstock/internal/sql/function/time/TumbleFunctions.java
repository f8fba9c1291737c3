package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import dev.penstock.PenstockException;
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
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * {@code tumble}, {@code hop} and their relatives, which give the first window that contains a time. Windows of up to days have a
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
            scalar("tumbleEnd").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 1)),
            hopping("hop", (start, end) -> Terms.tuple(List.of(start, end))),
            hopping("hopStart", (start, end) -> start),
            hopping("hopEnd", (start, end) -> end),
            scalar("hopStart").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 0)),
            scalar("hopEnd").takes(WINDOW).by(arguments -> Terms.element(arguments.get(0), 1)));

    private TumbleFunctions() {}

    private static FunctionDefinition row(String name, FunctionBinder binder) {
        return scalar(name)
                .takes(SECONDS, IntervalFunctions.INTERVAL)
                .optional(TEXT)
                .by(binder);
    }

    /** The first hopping window that contains a time ends where the tumbling window of one hop does. */
    private static FunctionDefinition hopping(String name, BinaryOperator<Term> result) {
        return scalar(name)
                .takes(SECONDS, IntervalFunctions.INTERVAL, IntervalFunctions.INTERVAL)
                .optional(TEXT)
                .by(arguments -> {
                    if (!arguments.type(1).equals(arguments.type(2))) {
                        throw new PenstockException(
                                ILLEGAL_COLUMN,
                                "The hop and the window of function " + name + " must have the same unit");
                    }
                    long length = arguments.constantLong(2);
                    if (arguments.constantLong(1) > length) {
                        throw new PenstockException(
                                ARGUMENT_OUT_OF_BOUND,
                                "The hop of function " + name + " cannot be longer than its window");
                    }
                    List<Term> tumbling = new ArrayList<>(arguments.all());
                    tumbling.remove(2);
                    return Terms.let(
                            arguments.call("tumbleEnd", tumbling),
                            end -> result.apply(add(end, (IntervalType) arguments.type(2), -length), end));
                });
    }

    private static Term end(Term start, Arguments arguments) {
        return add(start, (IntervalType) arguments.type(1), arguments.constantLong(1));
    }

    private static Term add(Term start, IntervalType unit, long count) {
        return unit == IntervalType.DAY
                ? IntervalFunctions.add(ZonedTerm.of(start), IntervalType.HOUR, Constant.of(24 * count))
                : IntervalFunctions.add(ZonedTerm.of(start), unit, Constant.of(count));
    }
}
