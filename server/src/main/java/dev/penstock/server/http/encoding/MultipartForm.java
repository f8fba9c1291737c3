package dev.penstock.server.http.encoding;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;

/** The fields of a {@code multipart/form-data} body, which clients send when parameters are too long for a URL. */
public final class MultipartForm {
    private static final int MAXIMUM_MEBIBYTES = 16;
    private static final int MAXIMUM_FIELDS = 100_000;

    /** The value has one character for each byte, because it need not be valid UTF-8. */
    public record Field(String name, String value) {}

    private MultipartForm() {}

    public static boolean isNamedBy(String contentType) {
        return contentType.toLowerCase(Locale.ROOT).startsWith("multipart/");
    }

    public static List<Field> read(String contentType, InputStream body) throws IOException {
        String boundary = MultiPart.extractBoundary(contentType);
        if (boundary == null || boundary.isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "The Content-Type of the multipart body names no boundary");
        }
        byte[] form = body.readNBytes(MAXIMUM_MEBIBYTES << 20);
        if (body.read() >= 0) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The multipart body exceeds the limit of %d MiB. Insert the data into a table"
                            .formatted(MAXIMUM_MEBIBYTES));
        }
        Collector collector = new Collector();
        MultiPart.Parser parser = new MultiPart.Parser(boundary, collector);
        parser.setMaxParts(MAXIMUM_FIELDS);
        parser.parse(Content.Chunk.from(ByteBuffer.wrap(form), true));
        return collector.fields();
    }

    /** Jetty swallows what a listener throws, so a refusal waits for the end. */
    private static final class Collector extends MultiPart.AbstractPartsListener {
        private final List<Field> fields = new ArrayList<>();
        private final ByteArrayOutputStream value = new ByteArrayOutputStream();
        private @Nullable PenstockException refusal;
        private boolean complete;

        @Override
        public void onPartContent(Content.Chunk chunk) {
            value.writeBytes(BufferUtil.toArray(chunk.getByteBuffer().slice()));
        }

        @Override
        public void onPart(@Nullable String name, @Nullable String fileName, HttpFields headers) {
            if (fileName != null) {
                refusal = new PenstockException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "External data, as in the file part %s, is not supported. Insert it into a table"
                                .formatted(name));
            }
            fields.add(new Field(Objects.requireNonNullElse(name, ""), value.toString(ISO_8859_1)));
            value.reset();
        }

        @Override
        public void onComplete() {
            complete = true;
        }

        List<Field> fields() {
            if (refusal != null) {
                throw refusal;
            }
            if (!complete) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "The multipart body is malformed, is cut short, or has more than %d fields"
                                .formatted(MAXIMUM_FIELDS));
            }
            return fields;
        }
    }
}
