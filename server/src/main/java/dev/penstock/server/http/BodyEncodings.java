package dev.penstock.server.http;

import dev.penstock.PenstockException;
import dev.penstock.server.http.encoding.BodyCompression;
import dev.penstock.server.http.encoding.ContentCoding;
import dev.penstock.server.http.encoding.MultipartForm;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;

/** Reads from a request how its body is compressed or packed, and which compression it accepts for the response. */
final class BodyEncodings {
    private BodyEncodings() {}

    static BodyCompression takeForResponse(RequestParameters parameters, HttpFields headers) {
        boolean inBlocks = parameters.takeFlag("compress");
        List<String> accepted = parameters.takeFlag("enable_http_compression", true)
                ? headers.getQualityCSV(HttpHeader.ACCEPT_ENCODING)
                : List.of();
        return new BodyCompression(inBlocks, ContentCoding.preferredAmong(accepted));
    }

    static BodyCompression takeForRequest(RequestParameters parameters, HttpFields headers) {
        String codings = String.join(", ", headers.getCSV(HttpHeader.CONTENT_ENCODING, false));
        return new BodyCompression(
                parameters.takeFlag("decompress"), codings.isEmpty() ? Optional.empty() : ContentCoding.named(codings));
    }

    /** Reads a body that is a form to its end, and adds its fields to the parameters. */
    static void unpackForm(InputStream body, RequestParameters parameters) throws IOException {
        String contentType =
                parameters.header(HttpHeader.CONTENT_TYPE.asString()).orElse("");
        if (!MultipartForm.isNamedBy(contentType)) {
            return;
        }
        for (MultipartForm.Field field : MultipartForm.read(contentType, body)) {
            if (!field.name().equals(RequestParameters.QUERY) && !field.name().startsWith("param_")) {
                throw new PenstockException(
                        ErrorCode.BAD_ARGUMENTS,
                        "A form can hold only query and param_ fields. Put " + SqlQuoting.name(field.name())
                                + " in the URL");
            }
            parameters.add(field.name(), field.value());
        }
    }
}
