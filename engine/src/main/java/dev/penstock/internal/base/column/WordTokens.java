package dev.penstock.internal.base.column;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The tokens of a string are its longest runs of ASCII letters, digits and bytes beyond ASCII, as for {@code hasToken}. */
public final class WordTokens {
    private static final boolean[] IN_TOKEN = new boolean[256];

    static {
        for (int unit = 0; unit < IN_TOKEN.length; unit++) {
            IN_TOKEN[unit] = unit >= 0x80 || Character.isLetterOrDigit(unit);
        }
    }

    private WordTokens() {}

    /** Where the next token starts, or the end of the text. */
    public static int start(byte[] text, int from, int to) {
        int at = from;
        while (at < to && !IN_TOKEN[text[at] & 0xFF]) {
            at++;
        }
        return at;
    }

    /** Where the token that starts at a position ends. */
    public static int end(byte[] text, int from, int to) {
        int at = from;
        while (at < to && IN_TOKEN[text[at] & 0xFF]) {
            at++;
        }
        return at;
    }

    public static List<Bytes> of(Bytes text) {
        byte[] bytes = text.array();
        List<Bytes> tokens = new ArrayList<>();
        for (int start = start(bytes, 0, bytes.length); start < bytes.length; ) {
            int end = end(bytes, start, bytes.length);
            tokens.add(new Bytes(Arrays.copyOfRange(bytes, start, end)));
            start = start(bytes, end, bytes.length);
        }
        return tokens;
    }
}
