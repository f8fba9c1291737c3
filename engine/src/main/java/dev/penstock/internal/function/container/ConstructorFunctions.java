package dev.penstock.internal.function.container;

import static dev.penstock.internal.function.FunctionRow.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.function.FunctionRow.Option.SEES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;

import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Supertypes;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

public final class ConstructorFunctions {
    public static final List<FunctionRow> ROWS = List.of(
            scalar("array")
                    .repeated(ANY)
                    .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
                    .by(ConstructorFunctions::array),
            scalar("tuple")
                    .takes(ANY)
                    .repeated(ANY)
                    .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
                    .by(ConstructorFunctions::tuple));

    private ConstructorFunctions() {}

    private static Term array(Arguments arguments) {
        ArrayType type = new ArrayType(Supertypes.of(arguments.types()));
        List<Term> elements = arguments.all().stream()
                .map(element -> Casts.to(type.element(), element))
                .toList();
        return literal(type, elements)
                .orElseGet(() -> Terms.sql(type, "[" + Terms.holes(elements.size(), "{%d}", ", ") + "]", elements));
    }

    private static Term tuple(Arguments arguments) {
        TupleType type = new TupleType(arguments.types());
        return literal(type, arguments.all()).orElseGet(() -> Terms.tuple(type, arguments.all()));
    }

    /** A container of constants is a constant, so that long lists cost DuckDB nothing to evaluate. */
    private static Optional<Term> literal(Type type, List<Term> elements) {
        if (!elements.stream().allMatch(Constant.class::isInstance)) {
            return Optional.empty();
        }
        return Optional.of(new Constant(
                type,
                elements.stream()
                        .<@Nullable Object>map(element -> ((Constant) element).value())
                        .toList()));
    }
}
