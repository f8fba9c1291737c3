package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.ANY;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.INTEGER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.ANY_CASE;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.CHOOSES;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.RESPECTS_NULLS;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows.Extreme;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.SortOrders;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Aggregates that pick one value, such as {@code min}, {@code any} and {@code argMax}. A state is an array that holds
 * the value, or is empty before the first row.
 */
final class SingleValueAggregates {
    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("min")
                    .with(ANY_CASE, CHOOSES)
                    .by(call -> choice((rows, value) -> extreme(rows, Extreme.MIN, value))),
            aggregate("max")
                    .with(ANY_CASE, CHOOSES)
                    .by(call -> choice((rows, value) -> extreme(rows, Extreme.MAX, value))),
            aggregate("any", "any_value", "first_value")
                    .with(ANY_CASE, CHOOSES)
                    .by(call -> choice(AggregatedRows::first)),
            aggregate("anyLast", "last_value").with(ANY_CASE, CHOOSES).by(call -> choice(AggregatedRows::last)),
            aggregate("argMin", "min_by").takes(ANY, ANY).with(CHOOSES).by(call -> valueAt(Extreme.MIN)),
            aggregate("argMax", "max_by").takes(ANY, ANY).with(CHOOSES).by(call -> valueAt(Extreme.MAX)),
            aggregate(
                            "any_respect_nulls",
                            "anyRespectNulls",
                            "any_value_respect_nulls",
                            "anyValueRespectNulls",
                            "first_value_respect_nulls",
                            "firstValueRespectNulls")
                    .with(RESPECTS_NULLS)
                    .by(call -> choiceWithNulls(AggregatedRows::first)),
            aggregate(
                            "anyLast_respect_nulls",
                            "anyLastRespectNulls",
                            "last_value_respect_nulls",
                            "lastValueRespectNulls")
                    .with(RESPECTS_NULLS)
                    .by(call -> choiceWithNulls(AggregatedRows::last)),
            aggregate("argAndMin").takes(ANY, ANY).by(call -> withKey(Extreme.MIN)),
            aggregate("argAndMax").takes(ANY, ANY).by(call -> withKey(Extreme.MAX)),
            bitwise("groupBitOr", "bit_or", 0),
            bitwise("groupBitXor", "bit_xor", 0),
            bitwise("groupBitAnd", "bit_and", -1));

    private SingleValueAggregates() {}

    private static Aggregator choice(BiFunction<AggregatedRows, Term, Term> choose) {
        return Aggregator.idempotent(choose)
                .orDefaultOf(type -> type)
                .withResult((rows, arguments) -> StateTerms.orDefault(choose.apply(rows, arguments.get(0))));
    }

    /** In a tuple, a NULL is a value like any other. */
    private static Aggregator choiceWithNulls(BiFunction<AggregatedRows, Term, Term> choose) {
        return choice(choose)
                .mapArguments(arguments -> List.of(Terms.tuple(arguments)))
                .andThen(tuple -> Terms.element(tuple, 0));
    }

    static Term extreme(AggregatedRows rows, Extreme extreme, Term value) {
        if (!SortOrders.key(value).equals(value)) {
            return at(rows, extreme, value, value);
        }
        return avoidsNan(extreme, value)
                ? negated(rows.fold(value.type(), "min", negated(value)))
                : rows.fold(value.type(), extreme.function(), value);
    }

    private static Term at(AggregatedRows rows, Extreme extreme, Term key, Term value) {
        return avoidsNan(extreme, key)
                ? rows.at(Extreme.MIN, negated(key), value)
                : rows.at(extreme, SortOrders.packedKey(key), value);
    }

    /** To DuckDB nan is the greatest number, while ClickHouse chooses it only where there is no other. */
    private static boolean avoidsNan(Extreme extreme, Term value) {
        return extreme == Extreme.MAX && value.type().kind() == TypeKind.FLOAT;
    }

    private static Term negated(Term number) {
        return Terms.sql(number.type(), "-({0})", number);
    }

    private static Aggregator valueAt(Extreme extreme) {
        BiFunction<AggregatedRows, Term, Term> best = (rows, entry) -> at(rows, extreme, ListTerms.key(entry), entry);
        return Aggregator.of(
                        (rows, arguments) -> best.apply(rows, ListTerms.entry(arguments.get(1), arguments.get(0))),
                        best,
                        ListTerms::value)
                .orDefaultOf(type -> type)
                .withResult((rows, arguments) ->
                        StateTerms.orDefault(at(rows, extreme, arguments.get(1), arguments.get(0))));
    }

    private static Aggregator withKey(Extreme extreme) {
        return valueAt(extreme).mapArguments(arguments -> List.of(Terms.tuple(arguments), arguments.get(1)));
    }

    private static AggregateDefinition bitwise(String name, String function, long neutral) {
        return aggregate(name, function).takes(INTEGER).with(ANY_CASE).by(call -> {
            IntegerType type = IntegerType.of(call.type(0));
            Term ofNoRows = new Constant(type, type.wrap(neutral));
            return Aggregator.idempotent((rows, bits) -> rows.fold(type, function, Terms.sql(type, "{0}", bits)))
                    .orDefaultOf(Type::nullable)
                    .andThen(bits -> Terms.sql(type, "coalesce({0}, {1})", bits, ofNoRows));
        });
    }
}
