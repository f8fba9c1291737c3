package dev.penstock.server.http;

import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;

/** A text response that is not the result of a statement, such as the metrics or a file of the console. */
public record TextResponse(int status, Map<String, String> headers, String text) {
    public static TextResponse of(int status, String contentType, String text) {
        return new TextResponse(status, Map.of(HttpHeader.CONTENT_TYPE.asString(), contentType), text);
    }
}
