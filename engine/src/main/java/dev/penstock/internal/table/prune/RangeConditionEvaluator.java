package dev.penstock.internal.table.prune;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.sql.function.monotonic.MonotonicFunctions;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Answers a query's tests from the known ranges of columns and other expressions, through any monotonic functions of those. */
public final class RangeConditionEvaluator {
    /** An expression that a test's subject is a monotonic function of, and how its range gives the subject's. */
    record Source(RowExpression expression, UnaryOperator<ValueRange> bounds) {}

    private final IdentityHashMap<Test, List<Source>> sources = new IdentityHashMap<>();

    /** The subject itself, then its argument, and so on for as long as the functions are monotonic. */
    List<Source> sources(Test test) {
        return sources.computeIfAbsent(
                test,
                unused -> sourcesOf(new Source(test.subject(), range -> range)).toList());
    }

    private static Stream<Source> sourcesOf(Source outer) {
        return Stream.concat(
                Stream.of(outer),
                MonotonicFunctions.of(outer.expression()).stream()
                        .flatMap(step -> sourcesOf(new Source(
                                step.argument(),
                                range -> outer.bounds().apply(step.bounds().apply(range))))));
    }

    public boolean mayPass(Test test, Function<RowExpression, ValueRange> known) {
        for (Source source : sources(test)) {
            ValueRange range = source.expression() instanceof RowExpression.Value constant
                    ? ValueRange.of(constant.value())
                    : known.apply(source.expression());
            if (!test.mayPassIn(source.bounds().apply(range))) {
                return false;
            }
        }
        return true;
    }
}
