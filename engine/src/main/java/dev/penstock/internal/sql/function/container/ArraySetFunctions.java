package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds the distinct elements of arrays. Java's hash tables keep this linear, where SQL would be quadratic. */
public final class ArraySetFunctions {
    private static final ArrayType RANKS = new ArrayType(UINT32);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("arrayDistinct").takes(ARRAY).by(ArraySetFunctions::distinct),
            HigherOrderFunctions.over("arrayCompact", ArraySetFunctions::compact),
            inStep("arrayUniq", UINT32, ArraySetFunctions::countDistinct),
            inStep("arrayEnumerateUniq", RANKS, arrays -> enumerate(arrays, false)),
            inStep("arrayEnumerateDense", RANKS, arrays -> enumerate(arrays, true)),
            scalar("arrayIntersect").takes(ARRAY).repeated(ARRAY).by(ArraySetFunctions::intersect),
            scalar("arrayUnion").takes(ARRAY).repeated(ARRAY).by(ArraySetFunctions::union),
            scalar("arrayExcept").takes(ARRAY, ARRAY).by(ArraySetFunctions::except));

    private ArraySetFunctions() {}

    /** Leaves out NULLs. */
    private static Term distinct(Arguments arguments) {
        return KernelCall.of(
                new ArrayType(ContainerTerms.element(arguments.get(0)).bare()),
                ArraySetFunctions::firstOfEach,
                arguments.all());
    }

    /** The different elements of all the arguments, in the order first seen. NULL counts only if the result can hold it. */
    private static Column firstOfEach(KernelInput input) {
        ConcatenatedArrayElements elements = new ConcatenatedArrayElements(input);
        boolean keepsNull = Types.element(input.resultType()).isNullable();
        ElementCounts counts = new ElementCounts(elements.values());
        ElementSelection firsts = new ElementSelection(elements.values(), input.rowCount());
        for (int row = 0; row < input.rowCount(); row++) {
            counts.clear();
            for (int argument = 0; argument < input.argumentCount(); argument++) {
                for (int i = elements.start(argument, row); i < elements.end(argument, row); i++) {
                    if (counts.increment(i) == 1 && (keepsNull || !elements.isNull(i))) {
                        firsts.add(i);
                    }
                }
            }
            firsts.endRow();
        }
        return firsts.build(input.resultType());
    }

    private static Term compact(LambdaApplication each) {
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            Column keys = input.arrays(input.argumentCount() - 1).elements();
            ElementSelection kept = new ElementSelection(arrays.elements(), arrays.size());
            for (int row = 0; row < arrays.size(); row++) {
                for (int i = arrays.start(row); i < arrays.end(row); i++) {
                    if (i == arrays.start(row) || !ValueEquality.areEqual(keys, i, i - 1)) {
                        kept.add(i);
                    }
                }
                kept.endRow();
            }
            return kept.build(input.resultType());
        };
        return KernelCall.of(each.first().type(), kernel, each.firstAndResults());
    }

    /** Several arrays count as one array of tuples. */
    private static FunctionDefinition inStep(String name, Type type, Function<ArrayColumn, Column> function) {
        return scalar(name)
                .takes(ARRAY)
                .repeated(ARRAY)
                .by(arguments -> Terms.kernel(
                        type,
                        input -> function.apply(input.arrays(0)),
                        arguments.count() > 1 ? ContainerTerms.zip(arguments.all()) : arguments.get(0)));
    }

    private static Column countDistinct(ArrayColumn arrays) {
        ElementCounts counts = new ElementCounts(arrays.elements());
        return LongColumn.of(arrays.size(), row -> {
            counts.clear();
            long distinct = 0;
            for (int i = arrays.start(row); i < arrays.end(row); i++) {
                distinct += counts.increment(i) == 1 ? 1 : 0;
            }
            return distinct;
        });
    }

    /** Numbers the different values if the ranks are dense, and otherwise the occurrences of each value. */
    private static Column enumerate(ArrayColumn arrays, boolean isDense) {
        ElementCounts counts = new ElementCounts(arrays.elements());
        long[] ranks = new long[arrays.elements().size()];
        for (int row = 0; row < arrays.size(); row++) {
            counts.clear();
            int distinct = 0;
            for (int i = arrays.start(row); i < arrays.end(row); i++) {
                if (isDense && counts.get(i) == 0) {
                    counts.set(i, ++distinct);
                }
                ranks[i] = isDense ? counts.get(i) : counts.increment(i);
            }
        }
        return arrays.withElements(new LongColumn(ranks));
    }

    private static Term intersect(Arguments arguments) {
        List<Type> elements =
                arguments.all().stream().map(ContainerTerms::element).toList();
        ArrayType type = new ArrayType(subtype(elements));
        Type narrowest = type.element().bare();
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
        List<Term> unified = ContainerTerms.unified(arrays);
        return Casts.to(
                type,
                KernelCall.of(
                        unified.get(0).type(),
                        input -> shared(input, type.element().isNullable()),
                        unified));
    }

    /** The type of the values that all the types hold. */
    private static Type subtype(List<Type> types) {
        Type bare = narrowest(types.stream().map(Type::bare).toList());
        return types.stream().allMatch(Type::isNullable) ? bare.nullable() : bare;
    }

    /** The same for one part of each container. A part without a type, as in an empty array, narrows nothing. */
    private static Type subtypeOfParts(List<Type> containers, UnaryOperator<Type> part) {
        List<Type> parts = containers.stream().map(part).toList();
        return parts.stream().anyMatch(each -> each.bare() == SimpleType.NOTHING)
                ? Supertypes.of(parts)
                : subtype(parts);
    }

    /** Of integers it is the narrowest, and the unsigned one if two are as narrow. */
    private static Type narrowest(List<Type> types) {
        if (types.contains(SimpleType.NOTHING)) {
            return SimpleType.NOTHING;
        }
        if (types.stream().allMatch(ArrayType.class::isInstance)) {
            return new ArrayType(subtypeOfParts(types, Types::element));
        }
        if (types.get(0) instanceof TupleType && Supertypes.of(types) instanceof TupleType common) {
            return new TupleType(
                    IntStream.range(0, common.elements().size())
                            .mapToObj(i -> subtypeOfParts(
                                    types,
                                    tuple -> ((TupleType) tuple).elements().get(i)))
                            .toList(),
                    common.names());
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
    private static Column shared(KernelInput input, boolean keepsNull) {
        ConcatenatedArrayElements elements = new ConcatenatedArrayElements(input);
        ElementCounts holders = new ElementCounts(elements.values());
        ElementSelection shared = new ElementSelection(elements.values(), input.rowCount());
        for (int row = 0; row < input.rowCount(); row++) {
            holders.clear();
            for (int argument = 0; argument < input.argumentCount(); argument++) {
                for (int i = elements.start(argument, row); i < elements.end(argument, row); i++) {
                    if (argument == 0 || holders.get(i) > 0) {
                        holders.set(i, Math.min(holders.get(i), argument) + 1);
                    }
                }
            }
            for (int i = elements.start(0, row); i < elements.end(0, row); i++) {
                if (elements.isNull(i) ? keepsNull && holders.get(i) > 0 : holders.get(i) == input.argumentCount()) {
                    shared.add(i);
                }
                holders.set(i, 0);
            }
            shared.endRow();
        }
        return shared.build(input.resultType());
    }

    private static Term union(Arguments arguments) {
        List<Term> unified = ContainerTerms.unified(arguments.all());
        return KernelCall.of(unified.get(0).type(), ArraySetFunctions::firstOfEach, unified);
    }

    private static Term except(Arguments arguments) {
        Type type = ContainerTerms.withoutLowCardinality(arguments.type(0));
        if (!ContainerTerms.element(arguments.get(0))
                .bare()
                .equals(ContainerTerms.element(arguments.get(1)).bare())) {
            throw arguments.illegalTypes();
        }
        return KernelCall.of(type, ArraySetFunctions::onlyInFirst, arguments.all());
    }

    private static Column onlyInFirst(KernelInput input) {
        ConcatenatedArrayElements elements = new ConcatenatedArrayElements(input);
        ElementCounts removed = new ElementCounts(elements.values());
        ElementSelection kept = new ElementSelection(elements.values(), input.rowCount());
        for (int row = 0; row < input.rowCount(); row++) {
            removed.clear();
            for (int i = elements.start(1, row); i < elements.end(1, row); i++) {
                removed.set(i, 1);
            }
            for (int i = elements.start(0, row); i < elements.end(0, row); i++) {
                if (removed.get(i) == 0) {
                    kept.add(i);
                }
            }
            kept.endRow();
        }
        return kept.build(input.resultType());
    }
}
