package dev.penstock.internal.base.type;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.util.function.UnaryOperator;

/** Helpers that apply to several kinds of {@link Type}. */
public final class Types {
    private Types() {}

    /** An array's element, or a map's entry. */
    public static Type element(Type container) {
        return container instanceof MapType map ? map.entry() : ((ArrayType) container).element();
    }

    /** The type of a column's values: without wrappers, and for an aggregate state its layout, also without wrappers. */
    public static Type valueType(Type type) {
        return type.storageType().bare();
    }

    /** Whether a column of the type has NULLs, as that of an aggregate state with a Nullable layout does. */
    public static boolean storesNulls(Type type) {
        return type.isNullable() || type.storageType().isNullable();
    }

    /** The digits after the point that a type stores as part of an integer. */
    public static int scale(Type type) {
        return type instanceof DecimalType decimal
                ? decimal.scale()
                : type instanceof ZonedType time ? time.scale() : 0;
    }

    /** Applies a change to every scalar type inside the arrays, maps and tuples of a type, at any depth. */
    public static Type mapLeafTypes(Type type, UnaryOperator<Type> change) {
        if (type.bare() instanceof ArrayType array) {
            return new ArrayType(mapLeafTypes(array.element(), change));
        }
        if (type.bare() instanceof MapType map) {
            return new MapType(mapLeafTypes(map.key(), change), mapLeafTypes(map.value(), change));
        }
        if (type.bare() instanceof TupleType tuple) {
            Type changed = new TupleType(
                    tuple.elements().stream()
                            .map(element -> mapLeafTypes(element, change))
                            .toList(),
                    tuple.names());
            return type.isNullable() ? changed.nullable() : changed;
        }
        return change.apply(type);
    }

    /** Whether a type is, or has at any depth, JSON, a Dynamic or a Variant. */
    public static boolean hasDynamicValues(Type type) {
        Type bare = type.bare();
        if (bare instanceof TupleType tuple) {
            return tuple.elements().stream().anyMatch(Types::hasDynamicValues);
        }
        return bare.isArrayOrMap() ? hasDynamicValues(element(bare)) : bare.isDynamic() || bare instanceof JsonType;
    }

    /** Refuses the types whose stored form does not sort as their values do. */
    public static void requireOrder(Type type, ErrorCode code) {
        if (hasDynamicValues(type)) {
            throw new PenstockException(
                    code,
                    "Values of " + type
                            + " have no order. Choose one type, as in doc.path.:Int64, or convert them with CAST");
        }
    }
}
