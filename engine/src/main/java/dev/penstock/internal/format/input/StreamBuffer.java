package dev.penstock.internal.format.input;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Buffers an input stream for a cursor. It grows only when one row does not fit. */
final class StreamBuffer {
    private static final int FIRST_BYTES = 4 << 10;
    private static final int USUAL_BYTES = 256 << 10;

    private final BufferedInputLimit limit;
    private byte[] bytes = Bytes.EMPTY.array();

    /** The start of a stream in UTF-16, until the next refill reads it again. */
    private byte @Nullable [] unconverted;

    private @Nullable InputStream converted;

    StreamBuffer(BufferedInputLimit limit) {
        this.limit = limit;
    }

    /** Puts the cursor at the start of a new stream. */
    void start(InputStream stream, TextCursor cursor) throws IOException {
        unconverted = null;
        converted = null;
        cursor.reset(Bytes.EMPTY.array(), 0, 0, false);
        refill(stream, cursor, 0);
    }

    /** Takes back the text that the cursor is on. Refills give it and the rest of the stream as UTF-8. */
    void convertFromUtf16(TextCursor cursor) {
        unconverted = Arrays.copyOfRange(cursor.bytes(), cursor.position(), cursor.end());
        cursor.reset(Bytes.EMPTY.array(), 0, 0, false);
    }

    /** Keeps the text from a position on, reads more after it, and puts the cursor at what was kept. */
    void refill(InputStream stream, TextCursor cursor, int keptFrom) throws IOException {
        int kept = cursor.end() - keptFrom;
        if (kept == limit.bytes()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The %s that starts with %s is longer than the limit of %d MiB. %s"
                            .formatted(
                                    limit.unit(),
                                    Ascii.excerpt(bytes, keptFrom, cursor.end()),
                                    limit.mebibytes(),
                                    limit.advice()));
        }
        if (bytes.length < USUAL_BYTES || (kept > bytes.length / 2 && bytes.length < limit.bytes())) {
            bytes = new byte[Math.max(FIRST_BYTES, 2 * bytes.length)];
        }
        System.arraycopy(cursor.bytes(), keptFrom, bytes, 0, kept);
        int length = kept + read(stream, kept);
        cursor.reset(bytes, 0, length, length < bytes.length);
    }

    private int read(InputStream stream, int from) throws IOException {
        if (unconverted != null) {
            PushbackInputStream whole = new PushbackInputStream(stream, unconverted.length);
            whole.unread(unconverted);
            converted = Utf16.toUtf8(whole);
            unconverted = null;
        }
        try {
            return (converted == null ? stream : converted).readNBytes(bytes, from, bytes.length - from);
        } catch (CharacterCodingException e) {
            throw Utf16.malformed();
        }
    }
}
