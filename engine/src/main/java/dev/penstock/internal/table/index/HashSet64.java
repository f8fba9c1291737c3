package dev.penstock.internal.table.index;

import java.util.Arrays;
import java.util.function.LongConsumer;

/** A set of well-mixed hashes, with no object for each. */
final class HashSet64 {
    /** The most that the set takes for each hash, while it is at least half as full as it gets. */
    static final int BYTES_EACH = 2 * Long.BYTES;

    /** Open addressing, in which 0 marks a free slot. */
    private long[] slots = new long[256];

    private boolean hasZero;
    private int size;

    /** Returns whether the hash is new. */
    boolean add(long hash) {
        boolean isNew = hash == 0 ? !hasZero : insert(slots, hash);
        hasZero |= hash == 0;
        if (isNew && ++size > slots.length / 2) {
            long[] larger = new long[2 * slots.length];
            Arrays.stream(slots).filter(held -> held != 0).forEach(held -> insert(larger, held));
            slots = larger;
        }
        return isNew;
    }

    private static boolean insert(long[] table, long hash) {
        int mask = table.length - 1;
        int slot = (int) hash & mask;
        while (table[slot] != hash) {
            if (table[slot] == 0) {
                table[slot] = hash;
                return true;
            }
            slot = (slot + 1) & mask;
        }
        return false;
    }

    int size() {
        return size;
    }

    void forEach(LongConsumer action) {
        if (hasZero) {
            action.accept(0);
        }
        for (long hash : slots) {
            if (hash != 0) {
                action.accept(hash);
            }
        }
    }

    void clear() {
        Arrays.fill(slots, 0);
        hasZero = false;
        size = 0;
    }
}
