package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import java.util.List;

/** Helpers shared by the array, map and tuple functions. */
final class ContainerTerms {
    /** The most elements that a function makes for one array out of nothing. */
    static final long LONGEST_MADE_ARRAY = 10_000_000;

    private ContainerTerms() {}

    /** Removes LowCardinality from inside a container, since few functions keep it there. */
    static Type withoutLowCardinality(Type type) {
        return Types.mapLeafTypes(type, Type::withoutLowCardinality);
    }

    static Term withoutLowCardinality(Term term) {
        return Terms.retypedKeepingConstant(term, withoutLowCardinality(term.type()));
    }

    static List<Term> withoutLowCardinality(List<Term> terms) {
        return terms.stream().map(ContainerTerms::withoutLowCardinality).toList();
    }

    /** The type of an array's elements, or of a map's entries. */
    static Type element(Term container) {
        return Types.element(withoutLowCardinality(container.type()));
    }

    /** The terms, converted to their supertype. */
    static List<Term> unified(List<Term> terms) {
        List<Term> plain = withoutLowCardinality(terms);
        return Casts.each(Supertypes.of(plain.stream().map(Term::type).toList()), plain);
    }

    /** An array of the type that holds both an array's elements and one more value. */
    static ArrayType widened(Term array, Term value) {
        return new ArrayType(Supertypes.of(List.of(element(array), withoutLowCardinality(value.type()))));
    }

    /** One element of each tuple in an array, or of each entry in a map. Counts from 0. */
    static Term column(Term tuples, int index) {
        return Terms.mapElements(withoutLowCardinality(tuples), tuple -> Terms.element(tuple, index));
    }

    /** An array of tuples from arrays, which must be equally long. */
    static Term zip(List<Term> arrays) {
        return zip(
                new ArrayType(new TupleType(
                        arrays.stream().map(ContainerTerms::element).toList())),
                arrays);
    }

    static Term zip(Type type, List<Term> arrays) {
        Term zipped = Terms.sql(type, "list_zip(" + Terms.holes(arrays.size(), "{%d}", ", ") + ")", arrays);
        return failingIf(
                Terms.condition(UINT8, Terms.holes(arrays.size(), "len({%d}) <> len({0})", " OR "), arrays),
                SIZES_OF_ARRAYS_DONT_MATCH,
                "Arrays that a function takes in step must have the same length",
                zipped);
    }

    static Term failingIf(Term test, ErrorCode code, String message, Term value) {
        return Terms.sql(
                value.type(),
                "CASE WHEN {0?} THEN {1} ELSE {2} END",
                test,
                Terms.failure(value.type(), code, message),
                value);
    }

    /** Replaces the NULL that DuckDB gives for a missing element with the type's default, as ClickHouse gives. */
    static Term orDefault(Term value) {
        return value.type().isNullable()
                ? value
                : Terms.sql(value.type(), "coalesce({0}, {1})", value, Constant.defaultOf(value.type()));
    }

    /** An integer as an Int64 that is too small to overflow, and still beyond any array if it was. */
    static Term index(Term integer) {
        Term number = Casts.to(INT64, integer);
        if (number instanceof Constant constant && constant.value() instanceof Long value) {
            return Constant.of(Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, value)));
        }
        return Terms.sql(INT64, "greatest(least({0}, %d), -%1$d)".formatted(Integer.MAX_VALUE), number);
    }
}
