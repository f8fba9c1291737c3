package dev.penstock.internal.format;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import java.util.List;

/** How CSV spreads a tuple over several cells, as its header shows them. */
public final class TupleCells {
    private TupleCells() {}

    /** The field itself, or for a tuple a field for each element, named as in {@code point.x} or {@code pair.1}. */
    public static List<Field> of(Field field) {
        if (!(field.type().bare() instanceof TupleType tuple)) {
            return List.of(field);
        }
        return tuple.fields().stream()
                .map(element -> new Field(field.name() + "." + element.name(), element.type()))
                .flatMap(element -> of(element).stream())
                .toList();
    }
}
