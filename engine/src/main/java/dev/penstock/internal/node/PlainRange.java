package dev.penstock.internal.node;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.StrayBytes;
import dev.penstock.internal.function.operator.Counterparts;
import dev.penstock.internal.plan.Restriction;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.type.DateTimeType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** A comparison of a bare column with one value of its own type. It needs no statement, which would cost as much as a small query. */
record PlainRange(Type type, String comparison, Object value) {
    static Optional<PlainRange> of(Restriction restriction, Type type) {
        if (!(restriction.key() instanceof Identifier)
                || Set.of("in", "notEquals").contains(restriction.comparison())) {
            return Optional.empty();
        }
        Constant given = restriction.values().get(0);
        Type source = given.type().bare();
        boolean isPlain = source.equals(type)
                || (type instanceof IntegerType && source instanceof IntegerType)
                || (type instanceof DateTimeType && source == SimpleType.STRING);
        // Beyond ASCII, the order of bytes is not the one that queries see.
        return !isPlain
                ? Optional.empty()
                : Counterparts.of(type, given)
                        .map(Constant::value)
                        .filter(value ->
                                !(value instanceof Bytes text) || StrayBytes.isAscii(text.array(), 0, text.length()))
                        .map(value -> new PlainRange(type, restriction.comparison(), value));
    }

    /** Whether any value between the two can pass. */
    boolean meets(Object least, Object greatest) {
        return switch (comparison) {
            case "less" -> compare(least) < 0;
            case "lessOrEquals" -> compare(least) <= 0;
            case "greater" -> compare(greatest) > 0;
            case "greaterOrEquals" -> compare(greatest) >= 0;
            default -> compare(least) <= 0 && compare(greatest) >= 0;
        };
    }

    private int compare(Object bound) {
        if (bound instanceof Bytes text) {
            return Arrays.compareUnsigned(text.array(), ((Bytes) value).array());
        }
        return type == IntegerType.UINT64
                ? Long.compareUnsigned((Long) bound, (Long) value)
                : Long.compare((Long) bound, (Long) value);
    }
}
