package dev.penstock.internal.sql.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a rule of a TTL clause does with expired rows. */
public sealed interface TtlAction {
    default boolean changesRows() {
        return this instanceof Delete || this instanceof RollUp;
    }

    record Delete(@Nullable Expression where) implements TtlAction {}

    /** {@code GROUP BY keys SET column = aggregate, ...}: the expired rows of each group become one row. */
    record RollUp(List<Expression> keys, Map<String, Expression> values) implements TtlAction {}

    /** It has no effect, since all parts are compressed alike. */
    record Recompress(List<Expression> codecs) implements TtlAction {}

    /** It has no effect, since there is one disk. A lenient move has IF EXISTS. */
    record Move(Destination destination, String name, boolean lenient) implements TtlAction {}

    enum Destination {
        DISK,
        VOLUME
    }
}
