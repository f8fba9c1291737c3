package dev.penstock.internal.function.context;

import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;

import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.plan.Term.Constant;
import java.util.List;

public final class ContextFunctions {
    public static final List<FunctionRow> ROWS = List.of(
            scalar("currentDatabase", "database")
                    .with(ANY_CASE)
                    .by(arguments -> Constant.of(arguments.environment().currentDatabase())),
            scalar("toTypeName")
                    .takes(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                    .by(arguments -> Constant.of(arguments.type(0).toString())));

    private ContextFunctions() {}
}
