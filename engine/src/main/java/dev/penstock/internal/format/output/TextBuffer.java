package dev.penstock.internal.format.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.BytesColumn;
import java.io.IOException;
import java.io.OutputStream;

/** Buffers the text of an encoder, and writes it to the output stream in pieces of about 64 KiB. */
final class TextBuffer {
    private static final int PIECE_BYTES = 64 << 10;

    private final BytesColumn text = new BytesColumn();
    private final OutputStream output;

    TextBuffer(OutputStream output) {
        this.output = output;
    }

    /** Where printers write. */
    BytesColumn text() {
        return text;
    }

    void write(byte[] bytes) {
        text.write(bytes, 0, bytes.length);
    }

    void write(String string) {
        write(string.getBytes(UTF_8));
    }

    void drainIfFull() throws IOException {
        if (text.sizeBytes() >= PIECE_BYTES) {
            drain();
        }
    }

    void drain() throws IOException {
        text.endValue();
        output.write(text.data(), 0, text.end(0));
        text.truncate(0);
    }
}
