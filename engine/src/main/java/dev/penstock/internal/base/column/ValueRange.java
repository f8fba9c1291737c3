package dev.penstock.internal.base.column;

import org.jspecify.annotations.Nullable;

/**
 * What is known of some values of one type. All that are not NULL lie between the bounds, in the {@link ValueOrder}. A range
 * that has bounds holds no nan.
 *
 * @param least null if nothing is known of the values, and then so is the greatest
 * @param mayHaveValues false if all are NULL
 */
public record ValueRange(
        @Nullable Object least, @Nullable Object greatest, boolean mayHaveNulls, boolean mayHaveValues) {
    public static final ValueRange UNKNOWN = new ValueRange(null, null, true, true);
    public static final ValueRange ONLY_NULLS = new ValueRange(null, null, true, false);

    /** A range without NULLs. Both bounds are included. */
    public static ValueRange between(Object least, Object greatest) {
        return isNan(least) || isNan(greatest) ? UNKNOWN : new ValueRange(least, greatest, false, true);
    }

    public static ValueRange of(@Nullable Object value) {
        return value == null ? ONLY_NULLS : between(value, value);
    }

    public ValueRange withNulls(boolean possible) {
        return new ValueRange(least, greatest, possible, mayHaveValues);
    }

    private static boolean isNan(Object value) {
        return value instanceof Double number && number.isNaN();
    }
}
