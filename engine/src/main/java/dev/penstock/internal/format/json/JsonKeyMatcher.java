package dev.penstock.internal.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.format.input.UnknownKeyCounter;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Matches the keys of objects to names. Producers keep their keys in one order, so the key that came next last time is
 * tried first, by comparing whole words of the text with its spelling.
 */
final class JsonKeyMatcher {
    private static final int COMPARED_BYTES = 2 * Long.BYTES;

    /** A name in its quotes, with its colon. The words hold its first bytes, and the masks say which bytes those are. */
    static final class Key {
        private final int index;
        private final byte[] bytes;
        private final long firstWord;
        private final long firstMask;
        private final long secondWord;
        private final long secondMask;
        private final boolean exact;
        private Key follower = this;

        /** The first other spelling that the name was found in. It stands for all of them. */
        private @Nullable Key variant;

        private Key(int index, String name, boolean exact) {
            this.exact = exact;
            this.index = index;
            bytes = ('"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + "\":").getBytes(UTF_8);
            byte[] padded = Arrays.copyOf(bytes, COMPARED_BYTES);
            byte[] mask = new byte[COMPARED_BYTES];
            Arrays.fill(mask, 0, Math.min(bytes.length, COMPARED_BYTES), (byte) -1);
            firstWord = LittleEndianWords.get(padded, 0);
            firstMask = LittleEndianWords.get(mask, 0);
            secondWord = LittleEndianWords.get(padded, Long.BYTES);
            secondMask = LittleEndianWords.get(mask, Long.BYTES);
        }

        /** The position of its name. */
        int index() {
            return index;
        }

        /** Whether it is spelled as its name is. */
        boolean isExact() {
            return exact;
        }

        int length() {
            return bytes.length;
        }

        /** The known key that came after this one last time. */
        Key follower() {
            return follower;
        }

        boolean isAt(byte[] text, int at, int end) {
            if (bytes.length > end - at) {
                return false;
            }
            if (bytes.length > COMPARED_BYTES || at > text.length - COMPARED_BYTES) {
                return Arrays.equals(bytes, 0, bytes.length, text, at, at + bytes.length);
            }
            return (LittleEndianWords.get(text, at) & firstMask) == firstWord
                    && (LittleEndianWords.get(text, at + Long.BYTES) & secondMask) == secondWord;
        }
    }

    private final JsonSyntax syntax;
    private final UnknownKeyCounter.Scope unknown;
    private final List<String> names;
    private final NameIndex index;
    private final boolean takesInexact;
    private final List<Key> keys;
    private final Key start = new Key(NameIndex.ABSENT, "", true);

    /** The last key that was read, if it is unknown and has already been counted. */
    private UnknownKeyCounter.@Nullable Tally counted;

    /** @param takesInexact whether a key may be in another case, and have spaces around it and for underscores */
    JsonKeyMatcher(List<String> names, boolean takesInexact, JsonSyntax syntax, UnknownKeyCounter.Scope unknown) {
        this.syntax = syntax;
        this.unknown = unknown;
        this.takesInexact = takesInexact;
        this.names = names;
        index = new NameIndex(names);
        keys = IntStream.range(0, names.size())
                .mapToObj(i -> new Key(i, names.get(i), true))
                .toList();
        Key previous = start;
        for (Key key : keys) {
            previous.follower = key;
            previous = key;
        }
    }

    List<String> names() {
        return names;
    }

    /** What comes before the first key of an object. */
    Key start() {
        return start;
    }

    /**
     * Reads a key and its colon. An unknown key gives null, and is left as the token.
     *
     * @param previous the known key that came last in this object
     */
    @Nullable
    Key read(TextCursor input, Key previous) {
        input.peekAfterWhitespace();
        Key expected = previous.follower;
        if (expected.isAt(input.bytes(), input.position(), input.end())) {
            input.moveTo(input.position() + expected.length());
            return expected;
        }
        syntax.readString(input);
        input.expect(':');
        // Recognizing an unknown key spares the lookups, which pays for counting it.
        counted = unknown.countIfExpected(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        if (counted != null) {
            return null;
        }
        int found = index.find(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        Key key = found != NameIndex.ABSENT ? keys.get(found) : takesInexact ? variant(input) : null;
        if (key != null) {
            previous.follower = key;
        }
        return key;
    }

    /** Counts the unknown key that {@link #read} has left as the token, and moves past its value. */
    void skipUnknown(TextCursor input) {
        UnknownKeyCounter.Tally tally =
                counted != null ? counted : unknown.count(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        input.peekAfterWhitespace();
        int from = input.position();
        JsonSyntax.skipValue(input);
        if (tally != null) {
            tally.offer(input.bytes(), from, input.position());
        }
    }

    private @Nullable Key variant(TextCursor input) {
        int found = findInexact(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        if (found == NameIndex.ABSENT) {
            return null;
        }
        Key key = keys.get(found);
        if (key.variant == null) {
            key.variant = new Key(found, input.tokenText(), false);
        }
        return key.variant;
    }

    private int findInexact(byte[] bytes, int from, int to) {
        int found = index.findInAnyCase(bytes, from, to);
        if (found != NameIndex.ABSENT || Ascii.find(bytes, from, to, ' ', ' ') == to) {
            return found;
        }
        byte[] joined = new String(bytes, from, to - from, UTF_8)
                .strip()
                .replace(' ', '_')
                .getBytes(UTF_8);
        return index.findInAnyCase(joined, 0, joined.length);
    }
}
