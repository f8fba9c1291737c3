package dev.penstock.internal.format.nativeblock;

import java.util.List;

/** Writes a column of a Native block, or a nested column such as an array's elements. */
interface NativeWriter {
    /**
     * Writes the prefix for a range of rows, and returns what writes their values. The two are apart because all the prefixes
     * of a column come before its first value.
     */
    Runnable begin(int from, int to);

    static Runnable inOrder(List<Runnable> steps) {
        return () -> steps.forEach(Runnable::run);
    }
}
