package dev.penstock.internal.base.dynamic;

import dev.penstock.internal.base.type.Type;
import java.util.Comparator;

/**
 * A path of a JSON column whose values of one type have a column of their own in a part.
 *
 * @param column the index of the JSON column among the part's fields
 * @param type is bare, and no container
 */
public record ShreddedPath(int column, String path, Type type) {
    /** The paths of one column come in the order in which a bucket has them. */
    public static final Comparator<ShreddedPath> ORDER =
            Comparator.comparingInt(ShreddedPath::column).thenComparing(ShreddedPath::path);
}
