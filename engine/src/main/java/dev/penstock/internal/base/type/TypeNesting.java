package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.PenstockException;
import java.util.List;

/**
 * Limits how deeply arrays, maps and tuples may nest. Arrow, which carries every value to and from DuckDB, stops at 64
 * levels.
 */
final class TypeNesting {
    private static final int MAXIMUM_DEPTH = 30;

    private TypeNesting() {}

    static void checkCanNest(List<Type> elements) {
        if (depth(elements) >= MAXIMUM_DEPTH) {
            throw new PenstockException(
                    TOO_DEEP_RECURSION, "A type nests more than " + MAXIMUM_DEPTH + " arrays, maps and tuples");
        }
    }

    private static int depth(List<Type> types) {
        int deepest = 0;
        for (Type type : types) {
            if (type instanceof ArrayType array) {
                deepest = Math.max(deepest, 1 + depth(List.of(array.element())));
            } else if (type.bare() instanceof TupleType tuple) {
                deepest = Math.max(deepest, 1 + depth(tuple.elements()));
            } else if (type instanceof MapType map) {
                deepest = Math.max(deepest, 2 + depth(List.of(map.key(), map.value())));
            }
        }
        return deepest;
    }
}
