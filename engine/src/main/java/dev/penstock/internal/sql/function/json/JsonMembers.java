package dev.penstock.internal.sql.function.json;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.text.Ascii;
import java.util.Arrays;

/**
 * An index of the members of a JSON document's top-level object, recorded during validation to speed up look-ups by
 * key.
 */
final class JsonMembers {
    static final int ABSENT = -1;

    /** For each member: where its key starts, where that ends, and where its value starts. */
    private int[] positions = new int[24];

    private int size;
    private boolean hasEscapedKey;

    /** The key's range includes its quotes. */
    void add(byte[] text, int keyStart, int keyEnd, int valueStart) {
        if (size == positions.length) {
            positions = Arrays.copyOf(positions, 2 * size);
        }
        positions[size++] = keyStart;
        positions[size++] = keyEnd;
        positions[size++] = valueStart;
        hasEscapedKey |= Ascii.find(text, keyStart, keyEnd, '\\', '\\') < keyEnd;
    }

    /** Whether each key is spelled as it is. */
    boolean arePlain() {
        return !hasEscapedKey;
    }

    /** The first member that has the key, or {@link #ABSENT}. */
    int find(byte[] text, Bytes key) {
        for (int member = 0; member < size; member += 3) {
            int from = positions[member] + 1;
            int to = positions[member + 1] - 1;
            if (to - from == key.length() && Arrays.equals(text, from, to, key.array(), 0, key.length())) {
                return member;
            }
        }
        return ABSENT;
    }

    int keyStart(int member) {
        return positions[member];
    }

    int valueStart(int member) {
        return positions[member + 2];
    }
}
