package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the distinct elements of arrays. Java's hash tables keep this linear, where SQL would be quadratic. */
public final class ArraySetFunctions {
    private static final ArrayType RANKS = new ArrayType(UINT32);

    /** Up to this length, searching an array for each of its elements is faster than a call to Java. */
    private static final int SHORT_ARRAY = 64;

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("arrayDistinct").takes(ARRAY).by(ArraySetFunctions::distinct),
            HigherOrderFunctions.over("arrayCompact", ArraySetFunctions::compact),
            inStep("arrayUniq", UINT32, values -> (long) new HashSet<>(values).size()),
            inStep("arrayEnumerateUniq", RANKS, values -> {
                Map<@Nullable Object, Long> counts = new HashMap<>();
                return values.stream()
                        .map(value -> counts.merge(value, 1L, Long::sum))
                        .toList();
            }),
            inStep("arrayEnumerateDense", RANKS, values -> {
                Map<@Nullable Object, Long> ranks = new HashMap<>();
                return values.stream()
                        .map(value -> ranks.computeIfAbsent(value, unused -> ranks.size() + 1L))
                        .toList();
            }),
            scalar("arrayIntersect").takes(ARRAY).repeated(ARRAY).by(ArraySetFunctions::intersect),
            scalar("arrayUnion").takes(ARRAY).repeated(ARRAY).by(ArraySetFunctions::union),
            scalar("arrayExcept").takes(ARRAY, ARRAY).by(ArraySetFunctions::except));

    private ArraySetFunctions() {}

    /** Leaves out NULLs. */
    private static Term distinct(Arguments arguments) {
        Term array = arguments.get(0);
        Type element = Containers.element(array).bare();
        ArrayType type = new ArrayType(element);
        Term general = Containers.java(
                type,
                array,
                values -> values.stream().filter(Objects::nonNull).distinct().toList());
        if (element.kind() == TypeKind.FLOAT || element.isContainer()) {
            return general;
        }
        Variable value = Variable.fresh(element);
        Variable place = Variable.fresh(INT64);
        Term isFirst = new Lambda(
                List.of(value, place),
                Terms.condition("{1} IS NOT NULL AND list_position({0}, {1}) = {2}", array, value, place));
        return Terms.sql(
                type,
                "CASE WHEN len({0}) <= " + SHORT_ARRAY + " THEN list_filter({0}, {1?}) ELSE {2} END",
                array,
                isFirst,
                general);
    }

    private static Term compact(LambdaApplication each) {
        return HigherOrderFunctions.withLambdaResults(
                each.first().type(),
                each.first(),
                each.results(),
                (values, keys) -> IntStream.range(0, keys.size())
                        .filter(i -> i == 0 || !Objects.equals(keys.get(i), keys.get(i - 1)))
                        .mapToObj(values::get)
                        .toList());
    }

    /** Several arrays count as one array of tuples. */
    private static FunctionDefinition inStep(String name, Type type, Function<List<?>, Object> function) {
        return scalar(name)
                .takes(ARRAY)
                .repeated(ARRAY)
                .by(arguments -> Containers.java(
                        type, arguments.count() > 1 ? Containers.zip(arguments.all()) : arguments.get(0), function));
    }

    private static Term intersect(Arguments arguments) {
        List<Type> elements = arguments.all().stream().map(Containers::element).toList();
        Type narrowest = narrowest(elements.stream().map(Type::bare).toList());
        ArrayType type = new ArrayType(elements.stream().allMatch(Type::isNullable) ? narrowest.nullable() : narrowest);
        if (narrowest == SimpleType.NOTHING) {
            return Constant.defaultOf(type);
        }
        if (narrowest.isInteger()
                && elements.stream().anyMatch(element -> element.bare().kind() == TypeKind.FLOAT)) {
            throw arguments.illegalTypes();
        }
        // Any two integers can be compared as decimals, also those that have no supertype.
        List<Term> arrays = Supertypes.find(elements).isPresent() || !narrowest.isInteger()
                ? arguments.all()
                : Casts.each(new ArrayType(new DecimalType(38, 0).nullable()), arguments.all());
        List<Term> unified = Containers.unified(arrays);
        return Casts.to(
                type,
                new KernelCall(
                        unified.get(0).type(),
                        values -> shared(values, type.element().isNullable()),
                        unified));
    }

    /** Of integers it is the narrowest, and the unsigned one if two are as narrow. */
    private static Type narrowest(List<Type> types) {
        if (types.contains(SimpleType.NOTHING)) {
            return SimpleType.NOTHING;
        }
        List<IntegerType> integers =
                types.stream().filter(Type::isInteger).map(IntegerType::of).toList();
        if (integers.isEmpty() || Set.copyOf(types).size() == 1) {
            return types.contains(FLOAT32) ? FLOAT32 : Supertypes.of(types);
        }
        return Collections.min(
                integers, Comparator.comparingInt(IntegerType::bits).thenComparing(IntegerType::signed));
    }

    /**
     * Counts as ClickHouse does, where an element that an array repeats makes up for earlier arrays that lack it, and
     * only the first array decides about NULL.
     */
    private static List<?> shared(Object[] arrays, boolean keepsNull) {
        Map<@Nullable Object, Integer> holders = new LinkedHashMap<>();
        ((List<?>) arrays[0]).forEach(value -> holders.put(value, 1));
        for (int i = 1; i < arrays.length; i++) {
            int most = i + 1;
            ((List<?>) arrays[i])
                    .forEach(value -> holders.computeIfPresent(value, (unused, count) -> Math.min(count + 1, most)));
        }
        holders.entrySet().removeIf(held -> held.getKey() == null ? !keepsNull : held.getValue() < arrays.length);
        return new ArrayList<>(holders.keySet());
    }

    /** In the order first seen. */
    private static Term union(Arguments arguments) {
        List<Term> unified = Containers.unified(arguments.all());
        return new KernelCall(
                unified.get(0).type(),
                values -> Stream.of(values)
                        .flatMap(array -> ((List<?>) array).stream())
                        .distinct()
                        .toList(),
                unified);
    }

    private static Term except(Arguments arguments) {
        Type type = Containers.withoutLowCardinality(arguments.type(0));
        if (!Containers.element(arguments.get(0))
                .bare()
                .equals(Containers.element(arguments.get(1)).bare())) {
            throw arguments.illegalTypes();
        }
        return new KernelCall(
                type,
                values -> {
                    List<?> kept = new ArrayList<>((List<?>) values[0]);
                    kept.removeAll(new HashSet<>((List<?>) values[1]));
                    return kept;
                },
                arguments.all());
    }
}
