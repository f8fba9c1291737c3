package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.ErrorCode;

/**
 * A read position in text, which may be only the buffered part of a longer stream. Looking at the end of such a buffer
 * throws {@link NeedsMoreInput}, so a reader never mistakes the end of the buffer for the end of a value.
 *
 * <p>It also holds the token read last: a range of the text itself, or of a copy where escapes had to be undone.
 */
public class TextCursor {
    public static final int END = -1;

    /** Thrown at the end of the buffer. The caller reads more of the stream and retries the current row. */
    public static final class NeedsMoreInput extends RuntimeException {
        private static final long serialVersionUID = 1;

        private NeedsMoreInput() {
            super(null, null, false, false);
        }
    }

    private final BytesColumn copy = new BytesColumn();
    private byte[] bytes = Bytes.EMPTY.array();
    private int position;
    private int end;
    private boolean complete;
    private boolean copied;
    private int tokenFrom;
    private int tokenTo;

    /** Starts on new text, which is complete if nothing follows it. */
    public final void reset(byte[] bytes, int from, int to, boolean complete) {
        // Messages mostly share an array, and storing a reference costs a barrier of the garbage collector.
        if (this.bytes != bytes) {
            this.bytes = bytes;
        }
        this.position = from;
        this.end = to;
        this.complete = complete;
    }

    public final byte[] bytes() {
        return bytes;
    }

    public final int position() {
        return position;
    }

    public final int end() {
        return end;
    }

    public final boolean isComplete() {
        return complete;
    }

    public final void moveTo(int position) {
        this.position = position;
    }

    public final void advance() {
        position++;
    }

    /** The next byte, unsigned, or {@link #END}. */
    public final int peek() {
        return peekAt(position);
    }

    public final int peekAt(int at) {
        if (at < end) {
            return bytes[at] & 0xFF;
        }
        if (!complete) {
            throw new NeedsMoreInput();
        }
        return END;
    }

    /** Skips whitespace, and shows the byte after it. */
    public final int peekAfterWhitespace() {
        int next = peek();
        return next > ' ' ? next : skipWhitespace();
    }

    private int skipWhitespace() {
        while (Ascii.isSpace(peek())) {
            position++;
        }
        return peek();
    }

    /** Takes a character if it comes next. */
    public final boolean take(char character) {
        if (peek() != character) {
            return false;
        }
        position++;
        return true;
    }

    /** Takes a character if it comes next after whitespace. */
    public final boolean takeAfterWhitespace(char character) {
        if (peekAfterWhitespace() != character) {
            return false;
        }
        position++;
        return true;
    }

    public final void expect(char character) {
        if (!takeAfterWhitespace(character)) {
            throw expected("'" + character + "'");
        }
    }

    /** Takes a word, given in lower case, if it comes next in any case and is not the start of a longer one. */
    public final boolean takeWord(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (Ascii.lowerCase(peekAt(position + i)) != word.charAt(i)) {
                return false;
            }
        }
        if (isTokenCharacter(peekAt(position + word.length()))) {
            return false;
        }
        position += word.length();
        return true;
    }

    /** Moves to the first of two characters and shows it, or to the end. */
    public final int skipTo(char first, char second) {
        position = Ascii.find(bytes, position, end, first, second);
        return peek();
    }

    /** Moves past the next line feed, or to the end. */
    public final void skipLine() {
        if (skipTo('\n', '\n') != END) {
            position++;
        }
    }

    /** Reads a number or a word as the token, which is empty if neither comes next. */
    public final void readBareToken() {
        int from = position;
        while (isTokenCharacter(peek())) {
            position++;
        }
        setToken(from, position);
    }

    public static boolean isTokenCharacter(int next) {
        return Ascii.isDigit(next) || Ascii.isLetter(next) || next == '.' || next == '-' || next == '+' || next == '_';
    }

    public final void setToken(int from, int to) {
        copied = false;
        tokenFrom = from;
        tokenTo = to;
    }

    /**
     * Starts a token that differs from the input text, such as a string with escapes. Write it to the returned column,
     * then call {@link #endCopy}.
     */
    public final BytesColumn beginCopy() {
        copy.truncate(0);
        return copy;
    }

    public final void endCopy() {
        copy.endValue();
        copied = true;
        tokenFrom = 0;
        tokenTo = copy.end(0);
    }

    public final byte[] tokenBytes() {
        return copied ? copy.data() : bytes;
    }

    public final int tokenFrom() {
        return tokenFrom;
    }

    public final int tokenTo() {
        return tokenTo;
    }

    public final void parseToken(ValueParser parser, Column column) {
        parser.parse(tokenBytes(), tokenFrom, tokenTo, column);
    }

    public final String tokenText() {
        return new String(tokenBytes(), tokenFrom, tokenTo - tokenFrom, UTF_8);
    }

    public final String tokenExcerpt() {
        return Ascii.excerpt(tokenBytes(), tokenFrom, tokenTo);
    }

    public final DataException expected(String what) {
        return expected(CANNOT_PARSE_INPUT_ASSERTION_FAILED, what);
    }

    public final DataException expected(ErrorCode code, String what) {
        String found = peek() == END ? "the end of the data" : Ascii.excerpt(bytes, position, end);
        return new DataException(code, "Expected " + what + ", but found " + found);
    }
}
