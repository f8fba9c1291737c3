package dev.penstock.internal.aggregate;

import static dev.penstock.internal.aggregate.AggregateRow.Operand.CONTAINER;
import static dev.penstock.internal.aggregate.AggregateRow.Trait.REPEATED;
import static dev.penstock.internal.aggregate.AggregateRow.aggregate;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.internal.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.aggregate.Group.Extreme;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.Types;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code sumMap} and its siblings over an array of keys and arrays of values, or a tuple of those. A state has an entry
 * for each key, sorted, with a tuple of its values so far.
 */
final class MapAggregates {
    static final List<AggregateRow> ROWS = List.of(
            row(
                    "sumMappedArrays",
                    true,
                    (rows, value) -> value.type().kind() == Kind.DECIMAL
                            ? SumAggregates.sumInType(rows, value)
                            : SumAggregates.sum(rows, value)),
            row("sumMapWithOverflow", true, SumAggregates::sumInType),
            row("minMappedArrays", false, (rows, value) -> extreme(rows, Extreme.MIN, value)),
            row("maxMappedArrays", false, (rows, value) -> extreme(rows, Extreme.MAX, value)));

    private MapAggregates() {}

    private static Term extreme(Group rows, Extreme extreme, Term value) {
        return Values.orDefault(ChoiceAggregates.extreme(rows, extreme, value));
    }

    private static AggregateRow row(String name, boolean adds, BiFunction<Group, Term, Term> fold) {
        return aggregate(name).takes(CONTAINER).with(REPEATED).by(call -> {
            if (call.types().size() == 1 && call.type(0) instanceof TupleType tuple) {
                check(call, tuple.elements(), adds);
                return byKey(tuple.elements(), adds, fold).reading(arguments -> Values.elements(arguments.get(0)));
            }
            check(call, call.types(), adds);
            return byKey(call.types(), adds, fold);
        });
    }

    private static void check(AggregateCall call, List<Type> types, boolean adds) {
        boolean fits = types.size() > 1
                && types.stream().allMatch(ArrayType.class::isInstance)
                && (!adds
                        || types.stream()
                                .skip(1)
                                .allMatch(type ->
                                        ((ArrayType) type).element().bare().isNumber()));
        if (!fits) {
            throw call.takesOnly(
                    types.size() > 1 ? ILLEGAL_TYPE_OF_ARGUMENT : NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "a Map, or an array of keys and arrays of " + (adds ? "numbers" : "values"));
        }
    }

    /**
     * A sum leaves out a key whose values are all their type's default. That is NULL for Nullable values, which a state
     * does not hold, so those keys are left out as the rows arrive, and a sum of zero then stays.
     */
    private static Aggregator byKey(List<Type> types, boolean adds, BiFunction<Group, Term, Term> fold) {
        boolean hasNulls =
                types.stream().skip(1).anyMatch(array -> Types.element(array).isNullable());
        UnaryOperator<Term> withoutDefaults =
                entries -> adds ? Lists.filter(entries, MapAggregates::isNotDefault) : entries;
        BiFunction<Group, Term, Term> foldAll = (equal, values) -> Terms.tuple(Values.elements(values).stream()
                .map(value ->
                        fold.apply(equal, Terms.retyped(value, value.type().bare())))
                .toList());
        // How a sum of floats rounds depends on their order.
        boolean hasFloats = types.stream()
                .skip(1)
                .anyMatch(array -> Types.element(array).bare().kind() == Kind.FLOAT);
        BiFunction<Group, Term, Term> merge = (rows, entries) -> hasFloats
                ? Lists.byKey(Lists.concatenated(rows, entries), foldAll)
                : Lists.byKeyInAnyOrder(Lists.concatenated(rows, entries), foldAll);
        return Aggregator.of(
                (rows, arrays) -> {
                    Term entries = Terms.mapElements(Lists.zip(arrays), MapAggregates::entry);
                    return merge.apply(rows, hasNulls ? withoutDefaults.apply(entries) : entries);
                },
                merge,
                entries -> Values.let(hasNulls ? entries : withoutDefaults.apply(entries), MapAggregates::unzip));
    }

    private static Term entry(Term keyAndValues) {
        List<Term> elements = Values.elements(keyAndValues);
        return Lists.entry(elements.get(0), Terms.tuple(elements.subList(1, elements.size())));
    }

    private static Term isNotDefault(Term entry) {
        List<Term> tests = Values.elements(Lists.value(entry)).stream()
                .map(value -> Terms.condition(value.type().isNullable() ? "{0} IS NOT NULL" : "{0} <> 0", value))
                .toList();
        return Terms.condition(UINT8, Terms.holes(tests.size(), "{%d?}", " OR "), tests);
    }

    private static Term unzip(Term entries) {
        TupleType values =
                (TupleType) ((TupleType) Lists.elementType(entries)).elements().get(1);
        return Terms.tuple(Stream.concat(
                        Stream.of(Terms.mapElements(entries, Lists::key)),
                        IntStream.range(0, values.elements().size())
                                .mapToObj(
                                        i -> Terms.mapElements(entries, entry -> Terms.element(Lists.value(entry), i))))
                .toList());
    }
}
