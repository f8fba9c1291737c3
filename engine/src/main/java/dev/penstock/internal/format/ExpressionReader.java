package dev.penstock.internal.format;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Type;
import org.jspecify.annotations.Nullable;

/** Reads the SQL that data may hold: expressions in place of literals in Values, and the names of types in Native. */
public interface ExpressionReader {
    /** The expression's value, converted to the type and boxed as {@link Column} describes. NULL stays null. */
    @Nullable
    Object evaluate(Bytes expression, Type type);

    Type type(String name);
}
