package dev.penstock.internal.base.column;

import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The default value of each type, such as 0, the empty string or NULL, for a value that the input omits. */
public final class DefaultValues {
    private DefaultValues() {}

    /** Boxed as {@link Column} describes. */
    public static @Nullable Object of(Type type) {
        return switch (type.kind()) {
            case NOTHING, BOOL, INTEGER, IPV4, DATE, DATE32, DATE_TIME, DATE_TIME64, INTERVAL -> 0L;
            case ENUM -> (long) ((EnumType) type).elements().get(0).value();
            case FLOAT -> 0.0;
            case DECIMAL, UUID, IPV6 -> BigInteger.ZERO;
            case WIDE_INTEGER, WIDE_DECIMAL -> UnscaledValues.box(type, BigInteger.ZERO);
            case STRING -> Bytes.EMPTY;
            case FIXED_STRING -> new Bytes(new byte[((FixedStringType) type).length()]);
            case NULLABLE -> null;
            case LOW_CARDINALITY, SIMPLE_AGGREGATE -> of(type.withoutLowCardinality());
            case AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT -> of(type.storageType());
            case ARRAY, MAP -> List.of();
            case TUPLE ->
                ((TupleType) type).elements().stream().map(DefaultValues::of).toList();
        };
    }
}
