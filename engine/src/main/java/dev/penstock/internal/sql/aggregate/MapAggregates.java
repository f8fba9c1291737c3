package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.CONTAINER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.REPEATED;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows.Extreme;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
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
    private static final String SUM = "sumMappedArrays";

    static final List<AggregateDefinition> ROWS = List.of(
            row(
                    SUM,
                    true,
                    (rows, value) -> value.type().isDecimal()
                            ? Terms.retyped(SumAggregates.sumInType(rows, value), value.type())
                            : SumAggregates.sum(rows, value)),
            row("sumMapWithOverflow", true, SumAggregates::sumInType),
            row("minMappedArrays", false, (rows, value) -> extreme(rows, Extreme.MIN, value)),
            row("maxMappedArrays", false, (rows, value) -> extreme(rows, Extreme.MAX, value)));

    private MapAggregates() {}

    private static Term extreme(AggregatedRows rows, Extreme extreme, Term value) {
        return StateTerms.orDefault(SingleValueAggregates.extreme(rows, extreme, value));
    }

    private static AggregateDefinition row(String name, boolean adds, BiFunction<AggregatedRows, Term, Term> fold) {
        return aggregate(name).takes(CONTAINER).with(REPEATED).by(call -> {
            if (call.types().size() == 1 && call.type(0) instanceof TupleType tuple) {
                check(call, tuple.elements(), adds);
                return byKey(name, tuple.elements(), adds, fold)
                        .mapArguments(arguments -> StateTerms.elements(arguments.get(0)));
            }
            check(call, call.types(), adds);
            return byKey(name, call.types(), adds, fold);
        });
    }

    private static void check(AggregateCall call, List<Type> types, boolean adds) {
        boolean fits = types.size() > 1
                && types.stream().allMatch(ArrayType.class::isInstance)
                && (!adds
                        || types.stream()
                                .skip(1)
                                .allMatch(type -> AggregateDefinition.Operand.ADDEND.accepts(
                                        ((ArrayType) type).element().bare())));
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
    private static Aggregator byKey(
            String name, List<Type> types, boolean adds, BiFunction<AggregatedRows, Term, Term> fold) {
        boolean hasNulls =
                types.stream().skip(1).anyMatch(array -> Types.element(array).isNullable());
        UnaryOperator<Term> withoutDefaults =
                entries -> adds ? ListTerms.filter(entries, MapAggregates::isNotDefault) : entries;
        BiFunction<AggregatedRows, Term, Term> foldAll =
                (equal, values) -> Terms.tuple(StateTerms.elements(values).stream()
                        .map(value -> fold.apply(
                                equal, Terms.retyped(value, value.type().bare())))
                        .toList());
        // How a sum of floats rounds depends on their order.
        boolean hasFloats = types.stream()
                .skip(1)
                .anyMatch(array -> Types.element(array).bare().kind() == TypeKind.FLOAT);
        BiFunction<AggregatedRows, Term, Term> merge = (rows, entries) -> {
            Term all = ListTerms.concatenated(rows, entries);
            Term folded = hasFloats ? ListTerms.byKey(all, foldAll) : ListTerms.byKeyInAnyOrder(all, foldAll);
            return name.equals(SUM) && !hasNulls ? KeyedSumKernel.sums(rows, entries, folded) : folded;
        };
        return Aggregator.of(
                (rows, arrays) -> {
                    Term entries = Terms.mapElements(ListTerms.zip(arrays), MapAggregates::entry);
                    return merge.apply(rows, hasNulls ? withoutDefaults.apply(entries) : entries);
                },
                merge,
                entries -> StateTerms.let(hasNulls ? entries : withoutDefaults.apply(entries), MapAggregates::unzip));
    }

    private static Term entry(Term keyAndValues) {
        List<Term> elements = StateTerms.elements(keyAndValues);
        return ListTerms.entry(elements.get(0), Terms.tuple(elements.subList(1, elements.size())));
    }

    private static Term isNotDefault(Term entry) {
        List<Term> tests = StateTerms.elements(ListTerms.value(entry)).stream()
                .map(value -> value.type().isNullable()
                        ? Terms.condition("{0} IS NOT NULL", value)
                        : Terms.condition("{0} <> {1}", value, Term.Constant.defaultOf(value.type())))
                .toList();
        return Terms.condition(UINT8, Terms.holes(tests.size(), "{%d?}", " OR "), tests);
    }

    private static Term unzip(Term entries) {
        TupleType values = (TupleType)
                ((TupleType) ListTerms.elementType(entries)).elements().get(1);
        return Terms.tuple(Stream.concat(
                        Stream.of(Terms.mapElements(entries, ListTerms::key)),
                        IntStream.range(0, values.elements().size())
                                .mapToObj(i ->
                                        Terms.mapElements(entries, entry -> Terms.element(ListTerms.value(entry), i))))
                .toList());
    }
}
