package dev.penstock.internal.base.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One String value. ClickHouse's strings are bytes, and need not be UTF-8. */
public final class Bytes {
    public static final Bytes EMPTY = new Bytes(new byte[0]);

    private final byte[] array;

    /** Takes the array over: nobody may change it afterwards. */
    public Bytes(byte[] array) {
        this.array = array;
    }

    /** What remains in a buffer on the heap. Empty for none. */
    public static Bytes copyOf(@Nullable ByteBuffer view) {
        return view == null
                ? EMPTY
                : new Bytes(Arrays.copyOfRange(
                        view.array(), view.arrayOffset() + view.position(), view.arrayOffset() + view.limit()));
    }

    public static Bytes of(String text) {
        return new Bytes(text.getBytes(UTF_8));
    }

    /** The bytes themselves, not a copy. */
    public byte[] array() {
        return array;
    }

    public int length() {
        return array.length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && Arrays.equals(array, bytes.array);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(array);
    }

    /** The bytes read as UTF-8. */
    @Override
    public String toString() {
        return new String(array, UTF_8);
    }
}
