package dev.penstock.internal.table.query;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.operator.ComparedConstants;
import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** A comparison of a bare column with one value of its own type. It needs no statement, which would cost as much as a small query. */
record PlainRange(Type type, String comparison, Object value) {
    static Optional<PlainRange> of(ColumnPredicate restriction, Type type) {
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
                : ComparedConstants.of(type, given)
                        .map(Constant::value)
                        .filter(value -> !(value instanceof Bytes text)
                                || InvalidUtf8Escapes.isAscii(text.array(), 0, text.length()))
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
