package dev.penstock.internal.format.binary;

import java.util.List;

/**
 * A {@link ColumnSlot} with the rest of its dotted name, while that name is matched against the nested records of a schema.
 */
public record NestedFieldPath(String name, ColumnSlot slot) {
    public static List<NestedFieldPath> of(List<ColumnSlot> slots) {
        return slots.stream()
                .map(slot -> new NestedFieldPath(slot.name(), slot))
                .toList();
    }

    /** Without a name and the separator after it. */
    public NestedFieldPath after(String prefix) {
        return new NestedFieldPath(name.substring(prefix.length() + 1), slot);
    }

    /** The elements of an array, under the same name. */
    public NestedFieldPath element() {
        return new NestedFieldPath(name, slot.element());
    }
}
