package dev.penstock.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/** Finds the position of a name from its bytes, with no object for each look-up. */
public final class NameIndex {
    public static final int ABSENT = -1;

    private final byte[][] names;
    private final int[] slots;

    public NameIndex(List<String> names) {
        this.names = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
        slots = new int[4 * Integer.highestOneBit(names.size() + 1)];
        Arrays.fill(slots, ABSENT);
        for (int index = 0; index < this.names.length; index++) {
            int slot = firstSlot(this.names[index], 0, this.names[index].length);
            while (slots[slot] != ABSENT) {
                slot = nextSlot(slot);
            }
            slots[slot] = index;
        }
    }

    public int find(byte[] bytes, int from, int to) {
        for (int slot = firstSlot(bytes, from, to); slots[slot] != ABSENT; slot = nextSlot(slot)) {
            byte[] name = names[slots[slot]];
            if (Arrays.equals(name, 0, name.length, bytes, from, to)) {
                return slots[slot];
            }
        }
        return ABSENT;
    }

    /** The name spelled exactly so, or else the first that differs only in case. */
    public int findInAnyCase(byte[] bytes, int from, int to) {
        int similar = ABSENT;
        for (int slot = firstSlot(bytes, from, to); slots[slot] != ABSENT; slot = nextSlot(slot)) {
            byte[] name = names[slots[slot]];
            if (name.length == to - from) {
                if (Arrays.equals(name, 0, name.length, bytes, from, to)) {
                    return slots[slot];
                }
                if (similar == ABSENT && differsOnlyInCase(name, bytes, from)) {
                    similar = slots[slot];
                }
            }
        }
        return similar;
    }

    private static boolean differsOnlyInCase(byte[] name, byte[] bytes, int from) {
        for (int i = 0; i < name.length; i++) {
            if (Ascii.lowerCase(name[i]) != Ascii.lowerCase(bytes[from + i])) {
                return false;
            }
        }
        return true;
    }

    /** The same for all spellings of a name that differ only in case. */
    private int firstSlot(byte[] bytes, int from, int to) {
        int hash = 0;
        for (int at = from; at < to; at++) {
            hash = 31 * hash + (bytes[at] | 0x20);
        }
        return (hash ^ (hash >>> 16)) & (slots.length - 1);
    }

    private int nextSlot(int slot) {
        return (slot + 1) & (slots.length - 1);
    }
}
