package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** Joins, cuts and reorders arrays. */
public final class ArrayFunctions {
    /** Longer arrays are made by DuckDB, which keeps them within a query's memory. */
    private static final int LONGEST_RESIZED_IN_JAVA = 100;

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("arrayConcat").takes(ARRAY).repeated(ARRAY).by(arguments -> concat(arguments.all())),
            scalar("concat").takes(ARRAY, ARRAY).repeated(ARRAY).by(arguments -> concat(arguments.all())),
            push("arrayPushBack", "list_concat({0}, [{1}])"),
            push("arrayPushFront", "list_concat([{1}], {0})"),
            reshape("list_slice({0}, 1, greatest(len({0}) - 1, 0))", "arrayPopBack"),
            reshape("list_slice({0}, 2, len({0}))", "arrayPopFront"),
            reshape("list_reverse({0})", "arrayReverse", "reverse"),
            scalar("arraySlice")
                    .takes(ARRAY, ANY)
                    .optional(ANY)
                    .with(SEES_NULLS)
                    .by(ArrayFunctions::slice),
            scalar("arrayResize")
                    .takes(ARRAY, INTEGER)
                    .optional(ANY)
                    .with(SEES_NULLS)
                    .by(ArrayFunctions::resize),
            scalar("arrayFlatten", "flatten")
                    .takes(ARRAY)
                    .with(ANY_CASE)
                    .by(arguments -> flatten(ContainerTerms.withoutLowCardinality(arguments.get(0)))),
            scalar("arrayZip").takes(ARRAY).repeated(ARRAY).by(arguments -> ContainerTerms.zip(arguments.all())),
            scalar("arrayZipUnaligned").takes(ARRAY).repeated(ARRAY).by(ArrayFunctions::zipUnaligned),
            scalar("arrayEnumerate").takes(ARRAY).sql(new ArrayType(UINT32), "range(1, len({0}) + 1)"),
            rotate("arrayRotateLeft", ""),
            rotate("arrayRotateRight", "-"),
            shift("arrayShiftLeft", "+"),
            shift("arrayShiftRight", "-"),
            scalar("emptyArrayToSingle").takes(ARRAY).by(arguments -> {
                Term array = ContainerTerms.withoutLowCardinality(arguments.get(0));
                return Terms.sql(
                        array.type(),
                        "CASE WHEN len({0}) = 0 THEN [{1}] ELSE {0} END",
                        array,
                        Constant.defaultOf(ContainerTerms.element(array)));
            }));

    private ArrayFunctions() {}

    /** Of arrays or of maps. */
    static Term concat(List<Term> containers) {
        List<Term> unified = ContainerTerms.unified(containers);
        return Terms.sql(unified.get(0).type(), Terms.holes(unified.size(), "{%d}", " || "), unified);
    }

    private static FunctionDefinition reshape(String sql, String... names) {
        return scalar(names)
                .takes(ARRAY)
                .by(arguments ->
                        Terms.sql(ContainerTerms.withoutLowCardinality(arguments.type(0)), sql, arguments.all()));
    }

    private static FunctionDefinition push(String name, String sql) {
        return scalar(name).takes(ARRAY, ANY).with(SEES_NULLS).by(arguments -> {
            ArrayType type = ContainerTerms.widened(arguments.get(0), arguments.get(1));
            return Terms.sql(type, sql, Casts.to(type, arguments.get(0)), Casts.to(type.element(), arguments.get(1)));
        });
    }

    /** A negative offset counts from the end, and a negative length leaves so much off the end. */
    private static Term slice(Arguments arguments) {
        Term array = ContainerTerms.withoutLowCardinality(arguments.get(0));
        Term offset = bound(arguments, 1, 1);
        Term start = Terms.sql(INT64, "CASE WHEN {1} > 0 THEN {1} ELSE len({0}) + {1} + 1 END", array, offset);
        Term length = bound(arguments, 2, Integer.MAX_VALUE * 2L);
        Term end =
                Terms.sql(INT64, "CASE WHEN {2} >= 0 THEN {1} + {2} - 1 ELSE len({0}) + {2} END", array, start, length);
        return Terms.sql(array.type(), "list_slice({0}, greatest({1}, 1), greatest({2}, 0))", array, start, end);
    }

    /** A NULL is as good as no argument. */
    private static Term bound(Arguments arguments, int index, long whenAbsent) {
        if (index >= arguments.count() || arguments.type(index).bare() == SimpleType.NOTHING) {
            return Constant.of(whenAbsent);
        }
        Term given = arguments.get(index);
        if (!given.type().bare().isInteger()) {
            throw arguments.illegalTypes();
        }
        Term bound = ContainerTerms.index(
                given.type().isNullable() ? Terms.retyped(given, given.type().bare()) : given);
        return given.type().isNullable()
                ? Terms.sql(INT64, "CASE WHEN {0} IS NULL THEN {1} ELSE {2} END", given, Constant.of(whenAbsent), bound)
                : bound;
    }

    /** A negative size works on the start of the array. */
    private static Term resize(Arguments arguments) {
        Term filler =
                arguments.count() > 2 ? arguments.get(2) : Constant.defaultOf(ContainerTerms.element(arguments.get(0)));
        ArrayType type = ContainerTerms.widened(arguments.get(0), filler);
        Term array = Casts.to(type, arguments.get(0));
        Term size = bound(arguments, 1, 0);
        if (size instanceof Constant constant
                && constant.value() instanceof Long count
                && Math.abs(count) <= LONGEST_RESIZED_IN_JAVA) {
            // In an array, the filler reaches the kernel even if it is NULL.
            Term fillers = Terms.sql(type, "[{0}]", Casts.to(type.element(), filler));
            return Terms.kernel(type, input -> ElementKernels.resized(input, count.intValue()), array, fillers);
        }
        Term padding = ConstructorFunctions.copies(
                Terms.sql(INT64, "greatest(abs({1}) - len({0}), 0)", array, size), Casts.to(type.element(), filler));
        return Terms.sql(
                type,
                "CASE WHEN {1} >= 0 THEN list_slice({0}, 1, {1}) || {2}"
                        + " ELSE {2} || list_slice({0}, greatest(len({0}) + {1} + 1, 1), len({0})) END",
                array,
                size,
                padding);
    }

    private static Term flatten(Term array) {
        Type element = ContainerTerms.element(array);
        return element instanceof ArrayType ? flatten(Terms.sql(element, "flatten({0})", array)) : array;
    }

    private static Term zipUnaligned(Arguments arguments) {
        List<Type> elements = arguments.all().stream()
                .<Type>map(
                        array -> new NullableType(ContainerTerms.element(array).bare()))
                .toList();
        return Terms.sql(
                new ArrayType(new TupleType(elements)),
                "list_zip(" + Terms.holes(elements.size(), "{%d}", ", ") + ")",
                arguments.all());
    }

    private static FunctionDefinition rotate(String name, String sign) {
        return scalar(name).takes(ARRAY, INTEGER).by(arguments -> {
            Term array = ContainerTerms.withoutLowCardinality(arguments.get(0));
            Term size = Terms.sql(INT64, "greatest(len({0}), 1)", array);
            Term cut =
                    Terms.sql(INT64, "(" + sign + "({0} % {1}) + {1}) % {1}", Casts.to(INT64, arguments.get(1)), size);
            return Terms.sql(array.type(), "list_slice({0}, {1} + 1, len({0})) || list_slice({0}, 1, {1})", array, cut);
        });
    }

    private static FunctionDefinition shift(String name, String sign) {
        return scalar(name).takes(ARRAY, INTEGER).optional(ANY).by(arguments -> {
            Term array = ContainerTerms.withoutLowCardinality(arguments.get(0));
            Type element = ContainerTerms.element(array);
            Term filler = arguments.count() > 2 ? arguments.get(2) : Constant.defaultOf(element);
            if (!ContainerTerms.widened(array, filler).equals(array.type())) {
                throw arguments.illegalTypes();
            }
            Term source = Terms.lambda(
                    INT64,
                    place -> Terms.sql(
                            element,
                            "CASE WHEN {1} BETWEEN 1 AND len({0}) THEN list_extract({0}, {1}) ELSE {2} END",
                            array,
                            Terms.sql(INT64, "{0} " + sign + " {1}", place, bound(arguments, 1, 0)),
                            Casts.to(element, filler)));
            return Terms.sql(array.type(), "list_transform(range(1, len({0}) + 1), {1})", array, source);
        });
    }
}
