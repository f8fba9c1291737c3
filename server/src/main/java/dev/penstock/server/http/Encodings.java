package dev.penstock.server.http;

import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.type.Quoting;
import dev.penstock.server.http.encoding.Compression;
import dev.penstock.server.http.encoding.ContentCoding;
import dev.penstock.server.http.encoding.MultipartForm;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;

/** Reads from a request how its body is compressed or packed, and which compression it accepts for the response. */
final class Encodings {
    private Encodings() {}

    static Compression takeForResponse(Parameters parameters, HttpFields headers) {
        boolean inBlocks = parameters.takeFlag("compress");
        List<String> accepted = parameters.takeFlag("enable_http_compression", true)
                ? headers.getQualityCSV(HttpHeader.ACCEPT_ENCODING)
                : List.of();
        return new Compression(inBlocks, ContentCoding.preferredAmong(accepted));
    }

    static Compression takeForRequest(Parameters parameters, HttpFields headers) {
        String codings = String.join(", ", headers.getCSV(HttpHeader.CONTENT_ENCODING, false));
        return new Compression(
                parameters.takeFlag("decompress"), codings.isEmpty() ? Optional.empty() : ContentCoding.named(codings));
    }

    /** Reads a body that is a form to its end, and adds its fields to the parameters. */
    static void unpackForm(InputStream body, Parameters parameters) throws IOException {
        String contentType =
                parameters.header(HttpHeader.CONTENT_TYPE.asString()).orElse("");
        if (!MultipartForm.isNamedBy(contentType)) {
            return;
        }
        for (MultipartForm.Field field : MultipartForm.read(contentType, body)) {
            if (!field.name().equals(Parameters.QUERY) && !field.name().startsWith("param_")) {
                throw new PenstockException(
                        ErrorCode.BAD_ARGUMENTS,
                        "A form can hold only query and param_ fields. Put " + Quoting.name(field.name())
                                + " in the URL");
            }
            parameters.add(field.name(), field.value());
        }
    }
}
