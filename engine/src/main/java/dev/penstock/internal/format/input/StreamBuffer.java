package dev.penstock.internal.format.input;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.Cursor;
import java.io.IOException;
import java.io.InputStream;

/** The part of a stream that a cursor is on. It grows only to hold one long row. */
final class StreamBuffer {
    private static final int FIRST_BYTES = 4 << 10;
    private static final int USUAL_BYTES = 256 << 10;

    private final StepLimit limit;
    private byte[] bytes = Bytes.EMPTY.array();

    StreamBuffer(StepLimit limit) {
        this.limit = limit;
    }

    /** Keeps the text from a position on, reads more after it, and puts the cursor at what was kept. */
    void refill(InputStream stream, Cursor cursor, int keptFrom) throws IOException {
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
        int length = kept + stream.readNBytes(bytes, kept, bytes.length - kept);
        cursor.reset(bytes, 0, length, length < bytes.length);
    }
}
