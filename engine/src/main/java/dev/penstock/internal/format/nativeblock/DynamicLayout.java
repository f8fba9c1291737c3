package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;

/**
 * How Native lays out Variant, Dynamic and JSON. As with LowCardinality, the prefixes of a column's parts come before all its
 * values.
 *
 * <pre>
 *          prefix                                       values
 * Variant  a mode; its members' prefixes                a byte with each row's member; each member's values
 * Dynamic  a version; the types; a Variant's prefix     a Variant of those types and SharedVariant
 * JSON     a version; the paths; the prefixes of the    the typed paths; the listed paths, each a Dynamic; an array
 *          typed paths and of the listed ones           of the other paths with their values
 * </pre>
 *
 * SharedVariant and the other paths hold strings, each a Dynamic as RowBinary has it. The flattened version lists all types
 * and paths, and has neither. Its Dynamic has no mode, and numbers its rows' types as listed, with the next number for NULL.
 */
final class DynamicLayout {
    static final long BASIC_VARIANT = 0;

    /** It has a limit, which readers ignore, before the number of types or paths. */
    static final long DYNAMIC_V1 = 1;

    static final long JSON_V1 = 0;
    static final long JSON_AS_TEXT = 1;
    static final long V2 = 2;
    static final long FLATTENED = 3;

    /** It is sorted among the names of the types. */
    static final String SHARED_VARIANT = "SharedVariant";

    static final Type SHARED_PATHS = new MapType(SimpleType.STRING, SimpleType.STRING);

    private DynamicLayout() {}

    /** The bytes of the number that each row of a flattened Dynamic has. */
    static int flattenedWidth(int typeCount) {
        return typeCount <= 0xFF ? 1 : typeCount <= 0xFFFF ? 2 : Integer.BYTES;
    }
}
