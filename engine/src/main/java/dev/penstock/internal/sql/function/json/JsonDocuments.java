package dev.penstock.internal.sql.function.json;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A column of documents that have been validated, with an index of the members of each top-level object. */
final class JsonDocuments {
    /** Several functions mostly take the same documents apart, one after another, and comparing is quicker than validating. */
    private static final ThreadLocal<@Nullable JsonDocuments> LAST = new ThreadLocal<>();

    private static final int MOST_REMEMBERED_BYTES = 2 << 20;

    /** The documents, each followed by a zero byte. JSON allows that nowhere, so no reader needs to know their ends. */
    private final byte[] text;

    private final int[] starts;
    /** Where the value of each document starts, or {@link JsonValidator#INVALID}. */
    private final int[] roots;

    private final JsonMembers members = new JsonMembers();
    private final int[] firstMembers;

    private JsonDocuments(BytesColumn column) {
        int count = column.size();
        text = new byte[Math.addExact(column.start(count), count)];
        starts = new int[count + 1];
        roots = new int[count];
        firstMembers = new int[count + 1];
        for (int row = 0; row < count; row++) {
            System.arraycopy(column.data(), column.start(row), text, starts[row], column.length(row));
            starts[row + 1] = starts[row] + column.length(row) + 1;
        }
        for (int row = 0; row < count; row++) {
            roots[row] = JsonValidator.start(text, starts[row], starts[row + 1] - 1, members);
            firstMembers[row + 1] = members.end();
        }
    }

    static JsonDocuments of(BytesColumn column) {
        JsonDocuments last = LAST.get();
        if (last != null && last.holds(column)) {
            return last;
        }
        JsonDocuments documents = new JsonDocuments(column);
        LAST.set(documents.text.length <= MOST_REMEMBERED_BYTES ? documents : null);
        return documents;
    }

    private boolean holds(BytesColumn column) {
        if (column.size() != roots.length) {
            return false;
        }
        for (int row = 0; row < roots.length; row++) {
            if (!Arrays.equals(
                    text, starts[row], starts[row + 1] - 1, column.data(), column.start(row), column.end(row))) {
                return false;
            }
        }
        return true;
    }

    /** The value of a whole document, or null if it is not valid. */
    @Nullable
    JsonValue root(int row) {
        return roots[row] == JsonValidator.INVALID ? null : new JsonValue(text, roots[row], JsonValue.NO_KEY);
    }

    /** The first value in a document's top-level object that has a key. */
    @Nullable
    JsonValue member(int row, Bytes key) {
        if (roots[row] == JsonValidator.INVALID) {
            return null;
        }
        int found = members.find(text, firstMembers[row], firstMembers[row + 1], key);
        return found == JsonMembers.ABSENT
                ? null
                : new JsonValue(text, members.valueStart(found), members.keyStart(found));
    }
}
