package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.NO_COMMON_TYPE;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the narrowest type that holds every value of several types, as {@code if}, arrays and unions need. */
public final class Supertypes {
    private Supertypes() {}

    public static Type of(List<Type> types) {
        return find(types)
                .orElseThrow(() -> new PenstockException(
                        NO_COMMON_TYPE,
                        "There is no supertype for types "
                                + types.stream().map(Type::toString).collect(joining(", "))
                                + ". Convert them to one type with CAST"));
    }

    public static Optional<Type> find(List<Type> given) {
        List<Type> types = given.stream()
                .filter(type -> type != SimpleType.NOTHING)
                .distinct()
                .toList();
        if (types.size() <= 1) {
            return Optional.of(types.isEmpty() ? SimpleType.NOTHING : types.get(0));
        }
        if (any(types, TypeKind.DYNAMIC)) {
            return types.stream()
                    .filter(DynamicType.class::isInstance)
                    .max(Comparator.comparingInt(type -> ((DynamicType) type).maxTypes()));
        }
        if (any(types, TypeKind.VARIANT)) {
            return Optional.of(new VariantType(types.stream()
                    .flatMap(type ->
                            type instanceof VariantType variant ? variant.members().stream() : Stream.of(type.bare()))
                    .toList()));
        }
        if (types.get(0) instanceof AggregateFunctionType state) {
            // A legacy state may be converted to today's layout, but never the other way.
            return types.stream().allMatch(state::isInterchangeableWith)
                    ? types.stream().min(Comparator.comparing(LegacyLayouts::areIn))
                    : Optional.empty();
        }
        if (any(types, TypeKind.LOW_CARDINALITY) || any(types, TypeKind.SIMPLE_AGGREGATE)) {
            return find(map(types, Type::withoutLowCardinality))
                    .map(type -> all(types, TypeKind.LOW_CARDINALITY) && LowCardinalityType.canWrap(type)
                            ? new LowCardinalityType(type)
                            : type);
        }
        if (any(types, TypeKind.NULLABLE)) {
            return find(map(types, Type::bare))
                    .filter(type -> !type.isArrayOrMap())
                    .map(Type::nullable);
        }
        if (all(types, TypeKind.ARRAY)) {
            return find(map(types, type -> ((ArrayType) type).element())).map(ArrayType::new);
        }
        if (all(types, TypeKind.MAP)) {
            return find(map(types, type -> ((MapType) type).key()))
                    .flatMap(key ->
                            find(map(types, type -> ((MapType) type).value())).map(value -> new MapType(key, value)));
        }
        if (all(types, TypeKind.TUPLE)) {
            return ofTuples(types.stream().map(TupleType.class::cast).toList());
        }
        if (all(types, TypeKind.INTERVAL)) {
            List<IntervalType> units =
                    types.stream().map(IntervalType.class::cast).toList();
            // A month has no fixed number of days.
            return units.stream().map(IntervalType::countsMonths).distinct().count() == 1
                    ? Optional.of(Collections.min(units))
                    : Optional.empty();
        }
        if (types.stream().anyMatch(Type::isText)
                && types.stream().allMatch(type -> type.isText() || type.kind() == TypeKind.ENUM)) {
            return Optional.of(SimpleType.STRING);
        }
        if (types.stream().allMatch(type -> type.isDate() || type.isDateTime())) {
            return Optional.of(ofTimes(types));
        }
        if (types.stream().allMatch(type -> type.kind() == TypeKind.IPV4 || type.kind() == TypeKind.IPV6)) {
            return Optional.of(SimpleType.IPV6);
        }
        List<Type> numbers = map(types, type -> type instanceof EnumType enumType ? enumType.storage() : type);
        if (any(numbers, TypeKind.WIDE_INTEGER)) {
            return ofWideIntegers(numbers);
        }
        if (!numbers.stream().allMatch(type -> type.isNumber() || type.isDecimal())) {
            return Optional.empty();
        }
        return numbers.stream().anyMatch(Type::isDecimal) ? ofDecimals(numbers) : ofNumbers(numbers);
    }

    private static Optional<Type> ofTuples(List<TupleType> tuples) {
        TupleType first = tuples.get(0);
        if (tuples.stream()
                .anyMatch(tuple -> tuple.elements().size() != first.elements().size())) {
            return Optional.empty();
        }
        List<Type> elements = IntStream.range(0, first.elements().size())
                .mapToObj(i -> find(
                        tuples.stream().map(tuple -> tuple.elements().get(i)).toList()))
                .flatMap(Optional::stream)
                .toList();
        boolean sameNames = tuples.stream().allMatch(tuple -> tuple.names().equals(first.names()));
        return elements.size() < first.elements().size()
                ? Optional.empty()
                : Optional.of(new TupleType(elements, sameNames ? first.names() : List.of()));
    }

    private static Type ofTimes(List<Type> types) {
        Optional<ZonedType> finest = types.stream()
                .filter(Type::isDateTime)
                .map(ZonedType.class::cast)
                .max(Comparator.comparing((ZonedType type) -> type instanceof DateTime64Type)
                        .thenComparing(ZonedType::scale));
        if (finest.isEmpty()) {
            return SimpleType.DATE32;
        }
        ZonedType time = finest.get();
        return any(types, TypeKind.DATE32) ? new DateTime64Type(time.scale(), time.declaredZone()) : (Type) time;
    }

    private static Optional<Type> ofDecimals(List<Type> types) {
        if (any(types, TypeKind.FLOAT)) {
            return Optional.empty();
        }
        int scale = 0;
        int precision = 0;
        int wholeDigits = 0;
        for (Type type : types) {
            if (type instanceof DecimalType decimal) {
                scale = Math.max(scale, decimal.scale());
                precision = Math.max(precision, decimal.storagePrecision());
            } else {
                wholeDigits = Math.max(
                        wholeDigits, IntegerType.of(type).maximum().toString().length());
            }
        }
        int needed = Math.max(precision, wholeDigits + scale);
        return needed > DecimalType.WIDE_PRECISION
                ? Optional.empty()
                : Optional.of(new DecimalType(new DecimalType(needed, scale).storagePrecision(), scale));
    }

    private static Optional<Type> ofWideIntegers(List<Type> types) {
        if (!types.stream().allMatch(type -> type.isInteger() || type instanceof WideIntegerType)) {
            return Optional.empty();
        }
        boolean signed = types.stream().anyMatch(WideIntegerType::isSigned);
        int bits = types.stream()
                .mapToInt(type -> WideIntegerType.bitsOf(type) + (signed == WideIntegerType.isSigned(type) ? 0 : 1))
                .max()
                .orElseThrow();
        return Optional.<Type>of(WideIntegerType.of(bits, signed)).filter(type -> WideIntegerType.bitsOf(type) >= bits);
    }

    private static Optional<Type> ofNumbers(List<Type> types) {
        if (Set.copyOf(types).equals(Set.of(SimpleType.BOOL, IntegerType.UINT8))) {
            return Optional.of(types.get(0));
        }
        List<IntegerType> integers =
                types.stream().filter(Type::isInteger).map(IntegerType::of).toList();
        if (any(types, TypeKind.FLOAT)) {
            int bits = integers.stream().mapToInt(IntegerType::bits).max().orElse(0);
            boolean single = bits <= Short.SIZE && !types.contains(FloatType.FLOAT64);
            return bits > Integer.SIZE ? Optional.empty() : Optional.of(single ? FloatType.FLOAT32 : FloatType.FLOAT64);
        }
        return Arrays.stream(IntegerType.values())
                .filter(candidate -> integers.stream().allMatch(candidate::holds))
                .min(Comparator.comparingInt(IntegerType::bits))
                .map(Type.class::cast);
    }

    private static boolean any(List<Type> types, TypeKind kind) {
        return types.stream().anyMatch(type -> type.kind() == kind);
    }

    private static boolean all(List<Type> types, TypeKind kind) {
        return types.stream().allMatch(type -> type.kind() == kind);
    }

    private static List<Type> map(List<Type> types, UnaryOperator<Type> change) {
        return types.stream().map(change).toList();
    }
}
