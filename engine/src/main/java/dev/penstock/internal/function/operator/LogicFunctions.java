package dev.penstock.internal.function.operator;

import static dev.penstock.internal.function.FunctionRow.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.Parameter.CONDITION;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.util.List;

public final class LogicFunctions {
    public static final List<FunctionRow> ROWS = List.of(
            connective("and", " AND "),
            connective("or", " OR "),
            scalar("not")
                    .takes(CONDITION)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> Terms.condition(result(arguments), "NOT {0?}", arguments.all())),
            scalar("isNull").takes(ANY).with(SEES_NULLS).condition("{0} IS NULL"),
            scalar("isNotNull").takes(ANY).with(SEES_NULLS).condition("{0} IS NOT NULL"));

    private LogicFunctions() {}

    private static FunctionRow connective(String name, String operator) {
        return scalar(name)
                .takes(CONDITION, CONDITION)
                .repeated(CONDITION)
                .with(SEES_NULLS)
                .by(arguments -> Terms.condition(
                        result(arguments), Terms.holes(arguments.count(), "{%d?}", operator), arguments.all()));
    }

    private static Type result(Arguments arguments) {
        Type type =
                arguments.types().stream().anyMatch(each -> each.bare() == SimpleType.BOOL) ? SimpleType.BOOL : UINT8;
        return arguments.types().stream().anyMatch(Type::isNullable) ? type.nullable() : type;
    }
}
