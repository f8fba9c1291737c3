package dev.penstock.internal.function.cast;

import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.Parameter.TEXT;

import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.type.SimpleType;
import java.util.List;

public final class ConversionFunctions {
    public static final List<FunctionRow> ROWS = List.of(
            scalar("CAST")
                    .takes(ANY, TEXT)
                    .with(ANY_CASE, SEES_NULLS, SEES_LOW_CARDINALITY)
                    .by(arguments -> Casts.to(Parser.type(arguments.constantText(1)), arguments.get(0))),
            scalar("toString").takes(ANY).by(arguments -> Casts.to(SimpleType.STRING, arguments.get(0))));

    private ConversionFunctions() {}
}
