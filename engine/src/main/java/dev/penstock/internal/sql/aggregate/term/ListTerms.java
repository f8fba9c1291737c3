package dev.penstock.internal.sql.aggregate.term;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Builds the plan terms over arrays and maps that aggregate states need, such as filtering, sorting and grouping by
 * key.
 */
public final class ListTerms {
    private ListTerms() {}

    public static Type elementType(Term container) {
        return Types.element(container.type());
    }

    public static Term of(List<Term> elements) {
        return Terms.sql(
                new ArrayType(elements.get(0).type()),
                "[" + Terms.holes(elements.size(), "{%d}", ", ") + "]",
                elements);
    }

    public static Term size(Term array) {
        return Terms.sql(UINT64, "len({0})", array);
    }

    /** Counts from 0. */
    public static Term get(Term array, Term index) {
        return Terms.sql(elementType(array), "({0})[CAST({1} AS BIGINT) + 1]", array, index);
    }

    public static Term head(Term array, long count) {
        return Terms.sql(array.type(), "list_slice({0}, 1, {1})", array, Constant.of(count));
    }

    public static Term filter(Term array, UnaryOperator<Term> condition) {
        return Terms.sql(array.type(), "list_filter({0}, {1?})", array, Terms.lambda(elementType(array), condition));
    }

    public static Term sorted(Term array) {
        return Terms.sql(array.type(), "list_sort({0})", array);
    }

    /** Elements with equal keys keep their order. */
    public static Term sortedBy(Term array, UnaryOperator<Term> key) {
        // DuckDB's sort of a list is not stable, so the position is part of the key.
        Variable element = Variable.fresh(elementType(array));
        Variable position = Variable.fresh(INT64);
        Term keys = new Lambda(List.of(element, position), Terms.tuple(List.of(key.apply(element), position)));
        return StateTerms.let(
                array,
                elements -> Terms.sql(
                        array.type(), "list_select({0}, list_grade_up(list_transform({0}, {1})))", elements, keys));
    }

    public static Term distinct(Term array) {
        return Terms.sql(array.type(), "list_distinct({0})", array);
    }

    /** The elements of an array or a map of each row, as one array. */
    public static Term concatenated(AggregatedRows rows, Term container) {
        return Terms.sql(new ArrayType(elementType(container)), "flatten({0})", rows.collect(container));
    }

    /** For each position, the elements of all the arrays, {@linkplain StateTerms#pack packed}. */
    public static Term zip(List<Term> arrays) {
        if (arrays.size() == 1) {
            return arrays.get(0);
        }
        Type type = new ArrayType(
                new TupleType(arrays.stream().map(ListTerms::elementType).toList()));
        return Terms.sql(
                type,
                "CASE WHEN {0?} THEN {1} ELSE {2} END",
                Terms.condition(UINT8, Terms.holes(arrays.size(), "len({%d}) <> len({0})", " OR "), arrays),
                Terms.failure(
                        type, SIZES_OF_ARRAYS_DONT_MATCH, "The arrays of an aggregate function must have equal sizes"),
                Terms.sql(type, "list_zip(" + Terms.holes(arrays.size(), "{%d}", ", ") + ")", arrays));
    }

    public static Term entry(Term key, Term value) {
        return StateTerms.record("key value", key, value);
    }

    /** An entry for each element, whose key is its index, from 0. */
    public static Term indexed(Term array) {
        Variable element = Variable.fresh(elementType(array));
        Variable position = Variable.fresh(INT64);
        return Terms.mapElements(
                array, new Lambda(List.of(element, position), entry(Terms.sql(INT64, "{0} - 1", position), element)));
    }

    public static Term key(Term entry) {
        return Terms.element(entry, 0);
    }

    public static Term value(Term entry) {
        return Terms.element(entry, 1);
    }

    /** An entry for each different key of some pairs, in the order of the keys, with its values folded in their order. */
    public static Term byKey(Term pairs, BiFunction<AggregatedRows, Term, Term> fold) {
        return foldedRuns(sortedBy(pairs, ListTerms::key), fold);
    }

    /** The same, and quicker, for a fold whose result does not depend on the order of the values. */
    public static Term byKeyInAnyOrder(Term pairs, BiFunction<AggregatedRows, Term, Term> fold) {
        return foldedRuns(
                StateTerms.let(
                        pairs,
                        all -> Terms.sql(
                                pairs.type(),
                                "list_select({0}, list_grade_up({1}))",
                                all,
                                Terms.mapElements(all, ListTerms::key))),
                fold);
    }

    private static Term foldedRuns(Term sortedPairs, BiFunction<AggregatedRows, Term, Term> fold) {
        return Terms.mapElements(
                StateTerms.let(sortedPairs, ListTerms::runsOfEqualKeys),
                run -> AggregatedArray.of(
                        run, (rows, pair) -> entry(key(get(run, Constant.of(0))), fold.apply(rows, value(pair)))));
    }

    /** Inside a lambda, list_slice would copy the whole array for each run. */
    private static Term runsOfEqualKeys(Term pairs) {
        Term changes = Terms.lambda(
                INT64,
                i -> Terms.condition(
                        "{0} = 0 OR {0} = len({1}) OR {2} IS DISTINCT FROM {3}",
                        i, pairs, key(get(pairs, i)), key(get(pairs, Terms.sql(INT64, "{0} - 1", i)))));
        Term allBounds = Terms.sql(new ArrayType(INT64), "list_filter(range(len({0}) + 1), {1?})", pairs, changes);
        return StateTerms.let(
                allBounds,
                bounds -> Terms.mapElements(
                        Terms.sql(bounds.type(), "range(1, len({0}))", bounds),
                        run -> Terms.sql(
                                pairs.type(),
                                "list_select({0}, range({1}[{2}] + 1, {1}[{2} + 1] + 1))",
                                pairs,
                                bounds,
                                run)));
    }
}
