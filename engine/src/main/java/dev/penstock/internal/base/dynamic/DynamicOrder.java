package dev.penstock.internal.base.dynamic;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ClickHouse's order of a Dynamic or a Variant: by the name of the type, and then by the value. A document goes by each of its
 * paths and that path's value in turn.
 */
public final class DynamicOrder {
    private static final HexFormat HEX = HexFormat.of();

    // Both sort before every hex digit, so a shorter string or array comes first.
    private static final char END = ' ';
    private static final char VALUE = '+';

    private static final char NULL = '~';

    private DynamicOrder() {}

    /** ASCII text that sorts as the value does, which is not NULL. */
    public static Bytes key(Type type, Object value) {
        StringBuilder key = new StringBuilder();
        append(type, value, key);
        return Bytes.of(key.toString());
    }

    private static void append(Type type, @Nullable Object value, StringBuilder key) {
        if (value == null || (type.isDynamic() && value.equals(DynamicValues.NULL))) {
            key.append(NULL);
            return;
        }
        key.append(VALUE);
        if (type.isDynamic()) {
            Type own = DynamicValues.typeOf((Bytes) value);
            append(SimpleType.STRING, Bytes.of(own.toString()), key);
            append(own, DynamicValues.unpack(own, (Bytes) value).get(0), key);
        } else if (type instanceof JsonType json) {
            Column document = Column.of(json);
            document.append(value);
            JsonBuckets.allPaths(json, document, 0).forEach((path, member) -> {
                append(SimpleType.STRING, InvalidUtf8Escapes.fromText(path), key);
                append(DynamicType.DYNAMIC, member, key);
            });
            key.append(END);
        } else if (value instanceof List<?> elements) {
            for (int i = 0; i < elements.size(); i++) {
                append(DynamicValues.elementType(type.storageType(), i), elements.get(i), key);
            }
            key.append(END);
        } else if (value instanceof Bytes text) {
            key.append(HEX.formatHex(text.array())).append(END);
        } else if (value instanceof Double number) {
            long bits = Double.doubleToLongBits(number + 0.0);
            key.append(HEX.toHexDigits(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE));
        } else if (value instanceof BigInteger number) {
            long high = number.shiftRight(Long.SIZE).longValue() ^ (type.isDecimal() ? Long.MIN_VALUE : 0);
            long low = number.longValue();
            // A UUID goes by its second half first.
            key.append(HEX.toHexDigits(type == SimpleType.UUID ? low : high))
                    .append(HEX.toHexDigits(type == SimpleType.UUID ? high : low));
        } else {
            key.append(HEX.toHexDigits((Long) value ^ (type == IntegerType.UINT64 ? 0 : Long.MIN_VALUE)));
        }
    }
}
