package dev.penstock.internal.sql.aggregate.term;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;

import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds the small plan terms that aggregate states are made of, such as tuples and defaults. */
public final class StateTerms {
    private StateTerms() {}

    /** Unlike {@link Terms#let}, this keeps the value out of every lambda, so it may be an aggregate over a window. */
    public static Term let(Term value, UnaryOperator<Term> body) {
        if (value instanceof Variable) {
            return body.apply(value);
        }
        Variable variable = Variable.fresh(value.type());
        Term result = body.apply(variable);
        return result.equals(variable)
                ? value
                : Terms.sql(result.type(), "invoke({0}, {1})", new Lambda(List.of(variable), result), value);
    }

    public static Term orDefault(Term value) {
        return Terms.sql(value.type(), "coalesce({0}, {1})", value, Constant.defaultOf(value.type()));
    }

    /** Has the type of the value for a count of zero. */
    public static Term unlessZero(Term count, Term value, Term otherwise) {
        return Terms.sql(otherwise.type(), "CASE WHEN {0} <> 0 THEN {1} ELSE {2} END", count, value, otherwise);
    }

    /** The names are separated by spaces. Readers of the parts see them. */
    public static Term record(String names, Term... fields) {
        return Terms.tuple(List.of(fields), List.of(names.split(" ", -1)));
    }

    public static List<Term> elements(Term tuple) {
        return IntStream.range(0, ((TupleType) tuple.type()).elements().size())
                .mapToObj(i -> Terms.element(tuple, i))
                .toList();
    }

    /** One value for all the arguments of a row. */
    public static Term pack(List<Term> arguments) {
        return arguments.size() == 1 ? arguments.get(0) : Terms.tuple(arguments);
    }

    public static List<Term> unpack(Term packed, int count) {
        return count == 1 ? List.of(packed) : elements(packed);
    }

    public static Term toFloat64(Term number) {
        return Terms.sql(FLOAT64, "{0}", number);
    }

    /** DuckDB's own cast refuses what is too large for a Float32. */
    public static Term toFloat(Type type, Term number) {
        return type == FLOAT64
                ? toFloat64(number)
                : let(
                        number,
                        value -> Terms.sql(
                                type,
                                "coalesce(TRY_CAST({0} AS FLOAT), CAST({0} AS DOUBLE) * CAST('inf' AS DOUBLE))",
                                value));
    }
}
