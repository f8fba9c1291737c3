package dev.penstock.internal.base.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and writes eight bytes of an array at once, as a little-endian {@code long}. */
public final class LittleEndianWords {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final VarHandle HALF_WORDS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private LittleEndianWords() {}

    public static long get(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }

    /** Reads four bytes. */
    public static int getInt(byte[] bytes, int at) {
        return (int) HALF_WORDS.get(bytes, at);
    }

    public static void setInt(byte[] bytes, int at, int half) {
        HALF_WORDS.set(bytes, at, half);
    }

    public static void set(byte[] bytes, int at, long word) {
        WORDS.set(bytes, at, word);
    }
}
