package dev.penstock.internal.format.infer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.input.Utf16;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The start of a file, as much as the settings let inference read. */
final class FileSample {

    private static final int STEP_BYTES = 64 << 10;

    private final byte[] bytes;
    private final boolean isWhole;

    /** A text that has the byte order mark of UTF-16 is converted. */
    FileSample(InputStream file, Settings settings) throws IOException {
        PushbackInputStream data = new PushbackInputStream(file, 2);
        byte[] mark = data.readNBytes(2);
        data.unread(mark);
        InputStream text = Utf16.isMarked(mark, 0, mark.length) ? Utf16.toUtf8(data) : data;
        long mostBytes = Math.min(settings.get(FileSettings.SAMPLE_BYTES), MemoryBudget.FILE_SAMPLE.bytes());
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        byte[] piece;
        long lines = 0;
        do {
            piece = text.readNBytes(STEP_BYTES);
            start.writeBytes(piece);
            for (byte each : piece) {
                lines += each == '\n' ? 1 : 0;
            }
        } while (piece.length == STEP_BYTES
                && start.size() < mostBytes
                && lines < settings.get(FileSettings.SAMPLE_ROWS));
        bytes = start.toByteArray();
        isWhole = piece.length < STEP_BYTES;
    }

    /** Each character of the prefix stands for a byte. */
    boolean startsWith(String prefix) {
        return new String(bytes, 0, Math.min(bytes.length, prefix.length()), ISO_8859_1).equals(prefix);
    }

    /** Without a byte order mark. It may end anywhere. */
    Bytes text() {
        return upTo(bytes.length);
    }

    /** The same, up to the last line that is whole. In CSV, a line end between quotes does not count, if another does. */
    Bytes lines(boolean csv) {
        int lastEnd = 0;
        int lastUnquotedEnd = 0;
        boolean isQuoted = false;
        for (int i = 0; i < bytes.length; i++) {
            isQuoted ^= csv && bytes[i] == '"';
            if (bytes[i] == '\n' || bytes[i] == '\r') {
                lastEnd = i;
                lastUnquotedEnd = isQuoted ? lastUnquotedEnd : i;
            }
        }
        return upTo(isWhole ? bytes.length : lastUnquotedEnd > 0 ? lastUnquotedEnd : lastEnd);
    }

    private Bytes upTo(int end) {
        return new Bytes(Arrays.copyOfRange(bytes, startsWith("\u00ef\u00bb\u00bf") ? Math.min(3, end) : 0, end));
    }

    /** Text may have a stray control character, as exports of fixed width leave them. Binary data has many. */
    boolean isText() {
        int length = Math.min(bytes.length, 1024);
        return 10
                        * IntStream.range(0, length)
                                .filter(i -> bytes[i] >= 0 && bytes[i] < '\t')
                                .count()
                <= length;
    }
}
