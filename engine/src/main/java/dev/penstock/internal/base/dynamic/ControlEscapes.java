package dev.penstock.internal.base.dynamic;

import dev.penstock.internal.base.column.BytesColumn;
import java.util.Arrays;

/** Keeps the bytes 1 and 2, which separate a bucket's paths and values, out of both. Bytes 1 to 3 become a 3 and their digit. */
final class ControlEscapes {
    private static final byte ESCAPE = 3;

    private ControlEscapes() {}

    /** Returns the array itself if it has nothing to escape. */
    static byte[] escape(byte[] bytes) {
        int count = 0;
        for (byte each : bytes) {
            count += each > 0 && each <= ESCAPE ? 1 : 0;
        }
        if (count == 0) {
            return bytes;
        }
        byte[] escaped = new byte[bytes.length + count];
        int length = 0;
        for (byte each : bytes) {
            boolean isControl = each > 0 && each <= ESCAPE;
            escaped[length++] = isControl ? ESCAPE : each;
            if (isControl) {
                escaped[length++] = (byte) ('0' + each);
            }
        }
        return escaped;
    }

    /** Does not end the value. */
    static void escape(byte[] bytes, int from, int to, BytesColumn output) {
        int pending = from;
        for (int at = from; at < to; at++) {
            if (bytes[at] > 0 && bytes[at] <= ESCAPE) {
                output.write(bytes, pending, at);
                output.write(ESCAPE);
                output.write((byte) ('0' + bytes[at]));
                pending = at + 1;
            }
        }
        output.write(bytes, pending, to);
    }

    static byte[] unescape(byte[] bytes, int from, int to) {
        byte[] plain = new byte[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            plain[length++] = bytes[at] == ESCAPE ? (byte) (bytes[++at] - '0') : bytes[at];
        }
        return length == plain.length ? plain : Arrays.copyOf(plain, length);
    }

    /** Adds one whole value. */
    static void unescape(byte[] bytes, int from, int to, BytesColumn output) {
        int pending = from;
        for (int at = from; at < to; at++) {
            if (bytes[at] == ESCAPE) {
                output.write(bytes, pending, at);
                output.write((byte) (bytes[++at] - '0'));
                pending = at + 1;
            }
        }
        output.add(bytes, pending, to);
    }
}
