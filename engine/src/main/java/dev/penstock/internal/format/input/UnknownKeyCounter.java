package dev.penstock.internal.format.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.UnknownKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts the keys that a decoder skips because no column reads them. Keys that are read cost nothing here. Keys beyond
 * {@link UnknownKey#MAXIMUM_KEYS}, and very long ones, are not counted, so its memory is bounded.
 */
public final class UnknownKeyCounter {
    private static final int LONGEST_KEY_BYTES = 256;
    private static final int LONGEST_EXAMPLE_BYTES = 512;

    /** Stands for a longer value. It makes the key's type String, which holds any JSON. */
    private static final byte[] OMITTED_EXAMPLE = "\"…\"".getBytes(UTF_8);

    /** Only the first values of a key are looked at, and then one in many. */
    private static final int FIRST_VALUES = 16;

    private static final int VALUE_INTERVAL = 1024;

    private final List<Scope> scopes = new ArrayList<>();
    private final IdentityHashMap<List<UnknownKey>, long[]> rowsBySchema = new IdentityHashMap<>();
    private int keyCount;

    /**
     * Makes the counter for one kind of object.
     *
     * @param parent the column and the tuple elements that the objects are read into
     * @param prefix what a column's name would have before the key
     */
    public Scope scope(List<String> parent, String prefix) {
        Scope scope = new Scope(parent, prefix);
        scopes.add(scope);
        return scope;
    }

    /** Counts one row of a schema that has these unread fields. The caller keeps one list for each schema. */
    public void countRow(List<UnknownKey> unread) {
        if (!unread.isEmpty() && (rowsBySchema.size() < UnknownKey.MAXIMUM_KEYS || rowsBySchema.containsKey(unread))) {
            rowsBySchema.computeIfAbsent(unread, unused -> new long[1])[0]++;
        }
    }

    /** Returns what has been counted since the last call. A key can occur several times. */
    List<UnknownKey> take() {
        List<UnknownKey> taken = new ArrayList<>();
        scopes.forEach(scope -> scope.moveTo(taken));
        rowsBySchema.forEach((unread, rows) ->
                unread.stream().limit(UnknownKey.MAXIMUM_KEYS).forEach(key -> taken.add(key.withCount(rows[0]))));
        rowsBySchema.clear();
        keyCount = 0;
        return taken;
    }

    /** The occurrences of one key. */
    public static final class Tally {
        private final byte[] key;
        private final Map<Integer, Bytes> examples = new HashMap<>();
        private long count;

        /** The unknown key that came after this one last time. */
        private Tally follower = this;

        private Tally(byte[] key) {
            this.key = key;
        }

        /** Tells it the JSON value of the occurrence that was just counted. */
        public void offer(byte[] json, int from, int to) {
            if (count > FIRST_VALUES && count % VALUE_INTERVAL != 0) {
                return;
            }
            if (to - from > LONGEST_EXAMPLE_BYTES) {
                offer(OMITTED_EXAMPLE, 0, OMITTED_EXAMPLE.length);
                return;
            }
            int shape = UnknownKey.shapeOf(json, from, to);
            if (UnknownKey.isBetterExample(shape, to - from, examples)) {
                examples.put(shape, new Bytes(Arrays.copyOfRange(json, from, to)));
            }
        }
    }

    /** Producers keep their keys in one order, so the key that came next last time is tried before any lookup. */
    public final class Scope {
        private final List<String> parent;
        private final String prefix;
        private final Map<ByteBuffer, Tally> tallies = new LinkedHashMap<>();
        private @Nullable Tally last;

        private Scope(List<String> parent, String prefix) {
            this.parent = parent;
            this.prefix = prefix;
        }

        /** Counts the key if it is the unknown one that is expected next, and otherwise returns null. */
        public @Nullable Tally countIfExpected(byte[] bytes, int from, int to) {
            Tally next = last == null ? null : last.follower;
            if (next == null || !Arrays.equals(next.key, 0, next.key.length, bytes, from, to)) {
                return null;
            }
            last = next;
            next.count++;
            return next;
        }

        /** Returns null if the key is not counted. */
        public @Nullable Tally count(byte[] bytes, int from, int to) {
            Tally tally = find(bytes, from, to);
            if (tally != null) {
                if (last != null) {
                    last.follower = tally;
                }
                last = tally;
                tally.count++;
            }
            return tally;
        }

        private @Nullable Tally find(byte[] bytes, int from, int to) {
            if (from == to || to - from > LONGEST_KEY_BYTES) {
                return null;
            }
            Tally tally = tallies.get(ByteBuffer.wrap(bytes, from, to - from));
            if (tally == null && keyCount < UnknownKey.MAXIMUM_KEYS) {
                tally = new Tally(Arrays.copyOfRange(bytes, from, to));
                tallies.put(ByteBuffer.wrap(tally.key), tally);
                keyCount++;
            }
            return tally;
        }

        private void moveTo(List<UnknownKey> taken) {
            for (Tally tally : tallies.values()) {
                List<String> path = UnknownKey.pathOf(parent, prefix + new String(tally.key, UTF_8));
                taken.add(new UnknownKey(path, tally.count, null, tally.examples));
            }
            tallies.clear();
            last = null;
        }
    }
}
