package dev.penstock.internal.format;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.type.Type;
import org.jspecify.annotations.Nullable;

/** Computes the SQL expressions that the Values format allows in place of literals. */
public interface ExpressionReader {
    /** The expression's value, converted to the type and boxed as {@link Column} describes. NULL stays null. */
    @Nullable
    Object evaluate(Bytes expression, Type type);
}
