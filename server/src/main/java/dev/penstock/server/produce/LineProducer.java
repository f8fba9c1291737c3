package dev.penstock.server.produce;

import dev.penstock.internal.format.input.Utf16;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;

/** Turns a stream into one message for each line. Its bytes go as they are, unless it is marked as UTF-16. */
public final class LineProducer {
    /** With its framing, a message of this size still fits a broker's default limit. */
    private static final int LONGEST_LINE_BYTES = 1_000_000;

    private LineProducer() {}

    /** A line ends with LF or CRLF, which is not part of the message. The last one may lack it. */
    public static void copy(InputStream input, RoundRobinProducer writer) throws IOException {
        PushbackInputStream whole = new PushbackInputStream(input, Character.BYTES);
        byte[] start = whole.readNBytes(Character.BYTES);
        whole.unread(start);
        try {
            copyBytes(Utf16.isMarked(start, 0, start.length) ? Utf16.toUtf8(whole) : whole, writer);
        } catch (CharacterCodingException e) {
            throw Utf16.malformed();
        }
    }

    private static void copyBytes(InputStream input, RoundRobinProducer writer) throws IOException {
        byte[] piece = new byte[64 << 10];
        byte[] line = new byte[LONGEST_LINE_BYTES];
        int length = 0;
        long number = 1;
        for (int count = input.read(piece); count >= 0; count = input.read(piece)) {
            for (int i = 0; i < count; i++) {
                if (piece[i] == '\n') {
                    writer.send(Arrays.copyOf(line, length > 0 && line[length - 1] == '\r' ? length - 1 : length));
                    length = 0;
                    number++;
                } else if (length < line.length) {
                    line[length++] = piece[i];
                } else {
                    writer.flush();
                    throw new IOException(
                            "Line %d is longer than %d bytes, which is the limit for a message. The lines before it were sent"
                                    .formatted(number, LONGEST_LINE_BYTES));
                }
            }
        }
        if (length > 0) {
            writer.send(Arrays.copyOf(line, length));
        }
        writer.flush();
    }
}
