package dev.penstock.internal.format;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import java.util.List;

/**
 * A column that a decoder fills.
 *
 * @param hasDefault whether the column has a DEFAULT expression, so that the decoder must say where it was left out
 */
public record InputField(String name, Type type, boolean hasDefault) {
    /** Columns with no DEFAULT. */
    public static List<InputField> of(List<Field> fields) {
        return fields.stream()
                .map(field -> new InputField(field.name(), field.type(), false))
                .toList();
    }
}
