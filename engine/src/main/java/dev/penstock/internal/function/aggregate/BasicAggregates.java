package dev.penstock.internal.function.aggregate;

import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.Option.NEVER_NULL;
import static dev.penstock.internal.function.FunctionRow.aggregate;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.Parameter.INTEGER;
import static dev.penstock.internal.type.IntegerType.UINT64;

import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.type.IntegerType;
import java.util.List;

public final class BasicAggregates {
    public static final List<FunctionRow> ROWS = List.of(
            aggregate("count")
                    .optional(ANY)
                    .with(ANY_CASE, NEVER_NULL)
                    .by(arguments -> arguments.aggregate(UINT64, "count(*) {filter}")),
            aggregate("uniqExact", "countDistinct")
                    .takes(ANY)
                    .with(NEVER_NULL)
                    .by(arguments -> arguments.aggregate(UINT64, "count(DISTINCT {0}) {filter}", arguments.get(0))),
            aggregate("sum").takes(INTEGER).with(ANY_CASE).by(BasicAggregates::sum),
            extreme("min"),
            extreme("max"));

    private BasicAggregates() {}

    private static Term sum(Arguments arguments) {
        IntegerType result =
                IntegerType.of(Long.SIZE, IntegerType.of(arguments.type(0)).signed());
        return arguments.aggregate(result, Casts.wrapping("sum({0}) {filter}", result), arguments.get(0));
    }

    private static FunctionRow extreme(String name) {
        return aggregate(name)
                .takes(ANY)
                .with(ANY_CASE)
                .by(arguments -> arguments.aggregate(arguments.type(0), name + "({0}) {filter}", arguments.get(0)));
    }
}
