package dev.penstock.internal.format.binary;

import java.util.List;

/**
 * A {@link Slot} with the rest of its dotted name, while that name is matched against the nested records of a schema.
 */
public record Member(String name, Slot slot) {
    public static List<Member> of(List<Slot> slots) {
        return slots.stream().map(slot -> new Member(slot.name(), slot)).toList();
    }

    /** Without a name and the separator after it. */
    public Member after(String prefix) {
        return new Member(name.substring(prefix.length() + 1), slot);
    }

    /** The elements of an array, under the same name. */
    public Member element() {
        return new Member(name, slot.element());
    }
}
