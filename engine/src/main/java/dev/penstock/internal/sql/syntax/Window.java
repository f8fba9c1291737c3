package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.sql.syntax.Query.Ordering;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a window function sees.
 *
 * @param base the window from the WINDOW clause that this one adds to
 */
public record Window(
        @Nullable String base,
        List<Expression> partitionBy,
        List<Ordering> orderBy,
        @Nullable Frame frame) {
    /** ROWS if it counts rows. Otherwise RANGE, whose bounds are differences in the value of the ORDER BY key. */
    public record Frame(boolean countsRows, Bound start, Bound end) {}

    public enum Direction {
        PRECEDING,
        CURRENT,
        FOLLOWING
    }

    /** Without an offset it is the current row, or unbounded. */
    public record Bound(Direction direction, @Nullable Expression offset) {
        public static final Bound FIRST = new Bound(Direction.PRECEDING, null);
        public static final Bound CURRENT_ROW = new Bound(Direction.CURRENT, null);
        public static final Bound LAST = new Bound(Direction.FOLLOWING, null);

        /** As SQL spells it. */
        public String spell(Function<Expression, String> offsets) {
            return direction == Direction.CURRENT
                    ? "CURRENT ROW"
                    : (offset == null ? "UNBOUNDED" : offsets.apply(offset)) + " " + direction;
        }
    }

    public boolean isOnlyName() {
        return base != null && partitionBy.isEmpty() && orderBy.isEmpty() && frame == null;
    }
}
