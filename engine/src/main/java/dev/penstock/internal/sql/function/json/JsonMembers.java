package dev.penstock.internal.sql.function.json;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.text.Ascii;
import java.util.Arrays;

/** The members of top-level objects, which are recorded during validation to speed up look-ups by key. */
final class JsonMembers {
    static final int ABSENT = -1;

    private static final int ESCAPED = -1;

    /** For each member: where its key starts, where that ends or else {@link #ESCAPED}, and where its value starts. */
    private int[] positions = new int[24];

    private int size;

    /** The key's range includes its quotes. */
    void add(byte[] text, int keyStart, int keyEnd, int valueStart) {
        if (size == positions.length) {
            positions = Arrays.copyOf(positions, 2 * size);
        }
        positions[size++] = keyStart;
        positions[size++] = Ascii.find(text, keyStart, keyEnd, '\\', '\\') < keyEnd ? ESCAPED : keyEnd;
        positions[size++] = valueStart;
    }

    /** The member that will be added next. */
    int end() {
        return size;
    }

    /** The first member of a range that has the key, or {@link #ABSENT}. */
    int find(byte[] text, int first, int end, Bytes key) {
        for (int member = first; member < end; member += 3) {
            int from = positions[member] + 1;
            int to = positions[member + 1] - 1;
            boolean isEqual = positions[member + 1] == ESCAPED
                    ? JsonValue.unescape(text, from, JsonValue.closingQuote(text, from - 1, text.length))
                            .equals(key)
                    : to - from == key.length() && Arrays.equals(text, from, to, key.array(), 0, key.length());
            if (isEqual) {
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
