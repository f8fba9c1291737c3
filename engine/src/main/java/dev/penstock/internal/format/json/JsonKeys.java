package dev.penstock.internal.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.Cursor;
import dev.penstock.internal.text.NameIndex;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Matches the keys of objects to names. Producers keep their keys in one order, so the key that came next last time is
 * tried first, by comparing whole words of the text with its spelling.
 */
final class JsonKeys {
    /** What comes before the first key of an object. */
    static final int START = -1;

    private static final int COMPARED_BYTES = 2 * Long.BYTES;

    /** A key with its quotes and colon. The words hold its first bytes, and the masks say which bytes those are. */
    private static final class Spelling {
        final byte[] bytes;
        final long firstWord;
        final long firstMask;
        final long secondWord;
        final long secondMask;

        Spelling(String name) {
            bytes = ('"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + "\":").getBytes(UTF_8);
            byte[] padded = Arrays.copyOf(bytes, COMPARED_BYTES);
            byte[] mask = new byte[COMPARED_BYTES];
            Arrays.fill(mask, 0, Math.min(bytes.length, COMPARED_BYTES), (byte) -1);
            firstWord = Ascii.word(padded, 0);
            firstMask = Ascii.word(mask, 0);
            secondWord = Ascii.word(padded, Long.BYTES);
            secondMask = Ascii.word(mask, Long.BYTES);
        }

        boolean isAt(byte[] text, int at, int end) {
            if (bytes.length > end - at) {
                return false;
            }
            if (bytes.length > COMPARED_BYTES || at > text.length - COMPARED_BYTES) {
                return Arrays.equals(bytes, 0, bytes.length, text, at, at + bytes.length);
            }
            return (Ascii.word(text, at) & firstMask) == firstWord
                    && (Ascii.word(text, at + Long.BYTES) & secondMask) == secondWord;
        }
    }

    private final JsonSyntax syntax;
    private final NameIndex index;
    private final boolean anyCase;
    private final Spelling[] spellings;
    private final int[] followers;

    JsonKeys(List<String> names, boolean anyCase, JsonSyntax syntax) {
        this.syntax = syntax;
        this.anyCase = anyCase;
        index = new NameIndex(names);
        spellings = names.stream().map(Spelling::new).toArray(Spelling[]::new);
        followers = IntStream.rangeClosed(0, names.size())
                .map(next -> next % names.size())
                .toArray();
    }

    /**
     * Reads a key and its colon. An unknown key gives {@link NameIndex#ABSENT}, and is left as the token.
     *
     * @param previous the known key that came last in this object, or {@link #START}
     */
    int read(Cursor input, int previous) {
        input.peekVisible();
        int expected = followers[previous + 1];
        Spelling spelling = spellings[expected];
        int at = input.position();
        if (spelling.isAt(input.bytes(), at, input.end())) {
            input.moveTo(at + spelling.bytes.length);
            return expected;
        }
        return lookUp(input, previous);
    }

    private int lookUp(Cursor input, int previous) {
        syntax.readString(input);
        input.expect(':');
        int key = anyCase
                ? index.findInAnyCase(input.tokenBytes(), input.tokenFrom(), input.tokenTo())
                : index.find(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        if (key != NameIndex.ABSENT) {
            followers[previous + 1] = key;
        }
        return key;
    }
}
