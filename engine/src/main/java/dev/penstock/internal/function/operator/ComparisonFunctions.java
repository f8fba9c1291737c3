package dev.penstock.internal.function.operator;

import static dev.penstock.internal.function.FunctionRow.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Argument;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Subplan;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.Supertypes;
import dev.penstock.internal.type.Type;
import java.util.List;

public final class ComparisonFunctions {
    public static final List<FunctionRow> ROWS = List.of(
            comparison("equals", "="),
            comparison("notEquals", "<>"),
            comparison("less", "<"),
            comparison("greater", ">"),
            comparison("lessOrEquals", "<="),
            comparison("greaterOrEquals", ">="),
            scalar("in").takes(ANY, ANY).by(ComparisonFunctions::in),
            scalar("notIn").takes(ANY, ANY).by(arguments -> Terms.condition("NOT {0?}", in(arguments))));

    private ComparisonFunctions() {}

    private static FunctionRow comparison(String name, String operator) {
        return scalar(name).takes(ANY, ANY).with(PROPAGATES_NULLS).by(arguments -> {
            Term left = arguments.get(0);
            Term right = arguments.get(1);
            Type common =
                    right instanceof Constant && right.type().isText() ? left.type() : Supertypes.of(arguments.types());
            return Terms.condition("{0} " + operator + " {1}", Casts.to(common, left), Casts.to(common, right));
        });
    }

    private static Term in(Arguments arguments) {
        if (!(arguments.get(1) instanceof Argument set && set.source() instanceof Subplan subplan)) {
            throw PenstockException.unsupported("IN with a list");
        }
        return Terms.condition("coalesce({0} IN {1}, false)", arguments.get(0), subplan);
    }
}
