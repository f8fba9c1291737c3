package dev.penstock.server.produce;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Turns a stream into one message for each line, whatever its encoding. */
public final class Lines {
    /** With its framing, a message of this size still fits a broker's default limit. */
    private static final int LONGEST_LINE_BYTES = 1_000_000;

    private Lines() {}

    /** A line ends with LF or CRLF, which is not part of the message. The last one may lack it. */
    public static void copy(InputStream input, TopicWriter writer) throws IOException {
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
