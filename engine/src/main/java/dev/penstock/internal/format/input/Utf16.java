package dev.penstock.internal.format.input;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.error.DataException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.io.input.ReaderInputStream;

/** Converts text that starts with a UTF-16 byte order mark, as Excel and PowerShell save it, to UTF-8 without one. */
public final class Utf16 {
    private Utf16() {}

    public static boolean isMarked(byte[] bytes, int from, int to) {
        return to - from >= 2
                && ((bytes[from] == (byte) 0xFF && bytes[from + 1] == (byte) 0xFE)
                        || (bytes[from] == (byte) 0xFE && bytes[from + 1] == (byte) 0xFF));
    }

    public static byte[] toUtf8(byte[] bytes, int from, int to) {
        try {
            return UTF_16.newDecoder()
                    .decode(ByteBuffer.wrap(bytes, from, to - from))
                    .toString()
                    .getBytes(UTF_8);
        } catch (CharacterCodingException e) {
            throw malformed();
        }
    }

    /** Reading throws a {@link CharacterCodingException} where the text is {@link #malformed}. */
    public static InputStream toUtf8(InputStream text) throws IOException {
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(text, UTF_16.newDecoder()))
                .setCharset(UTF_8)
                .get();
    }

    public static DataException malformed() {
        return new DataException(
                INCORRECT_DATA,
                "The text starts with the byte order mark of UTF-16, but is damaged or is not UTF-16. Save it again as UTF-8");
    }
}
