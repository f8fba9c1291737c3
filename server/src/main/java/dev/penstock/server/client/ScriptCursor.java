package dev.penstock.server.client;

import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import java.io.IOException;
import java.io.InputStream;

/** Moves through a script's bytes and collects the current statement. It reads no further ahead than it is asked to. */
final class ScriptCursor {
    static final int END = -1;
    static final int LONGEST_LOOKAHEAD = 256;

    private static final int LONGEST_STATEMENT_BYTES = 256 << 20;

    private final InputStream script;
    private final byte[] window = new byte[64 << 10];
    private final StringBuilder taken = new StringBuilder();
    private int position;
    private int limit;
    private boolean exhausted;
    private int line = 1;

    ScriptCursor(InputStream script) {
        this.script = script;
    }

    int peek() throws IOException {
        return peek(0);
    }

    int peek(int ahead) throws IOException {
        while (position + ahead >= limit && !exhausted) {
            System.arraycopy(window, position, window, 0, limit - position);
            limit -= position;
            position = 0;
            int count = script.read(window, limit, window.length - limit);
            exhausted = count < 0;
            limit += Math.max(0, count);
        }
        return position + ahead < limit ? Byte.toUnsignedInt(window[position + ahead]) : END;
    }

    boolean isAt(String bytes) throws IOException {
        for (int i = 0; i < bytes.length(); i++) {
            if (peek(i) != bytes.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Passes over the bytes if they come next, leaving them out of the statement. */
    boolean skip(String bytes) throws IOException {
        boolean seen = isAt(bytes);
        for (int i = 0; seen && i < bytes.length(); i++) {
            advance();
        }
        return seen;
    }

    /** Adds the bytes to the statement if they come next. */
    boolean take(String bytes) throws IOException {
        boolean seen = isAt(bytes);
        for (int i = 0; seen && i < bytes.length(); i++) {
            take();
        }
        return seen;
    }

    /** Adds the next byte to the statement. */
    int take() throws IOException {
        if (taken.length() >= LONGEST_STATEMENT_BYTES) {
            throw new PenstockException(
                    LIMIT_EXCEEDED,
                    "The statement at line %d exceeds 256 MiB. Give the INSERT with -q, and its rows on standard input"
                            .formatted(line));
        }
        int next = advance();
        if (next != END) {
            taken.append((char) next);
        }
        return next;
    }

    /** Takes a quoted text from its opening quote on. A doubled quote reads as two texts, to the same effect. */
    void takeQuoted(boolean backslashEscapes) throws IOException {
        int quote = take();
        for (int next = take(); next != quote && next != END; next = take()) {
            if (backslashEscapes && next == '\\') {
                take();
            }
        }
    }

    /** Returns what has been taken, and starts afresh. */
    String takeStatement() {
        String statement = taken.toString();
        taken.setLength(0);
        return statement;
    }

    int line() {
        return line;
    }

    private int advance() throws IOException {
        int next = peek();
        if (next != END) {
            position++;
            line += next == '\n' ? 1 : 0;
        }
        return next;
    }
}
