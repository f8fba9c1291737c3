package dev.penstock.internal.function.operator;

import static dev.penstock.internal.function.FunctionRow.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.INTEGER;

import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.IntegerType;
import java.util.List;

public final class ArithmeticFunctions {
    public static final List<FunctionRow> ROWS = List.of(widening("plus", "+", false), widening("minus", "-", true));

    private ArithmeticFunctions() {}

    private static FunctionRow widening(String name, String operator, boolean alwaysSigned) {
        return scalar(name).takes(INTEGER, INTEGER).with(PROPAGATES_NULLS).by(arguments -> {
            IntegerType left = IntegerType.of(arguments.type(0));
            IntegerType right = IntegerType.of(arguments.type(1));
            IntegerType result = IntegerType.of(
                    2 * Math.max(left.bits(), right.bits()), alwaysSigned || left.signed() || right.signed());
            return Terms.sql(
                    result,
                    Casts.wrapping("(CAST({0} AS HUGEINT) " + operator + " CAST({1} AS HUGEINT))", result),
                    arguments.all());
        });
    }
}
