package dev.penstock.server.http;

import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;

/** A text response that is not the result of a statement, such as the metrics or a file of the console. */
public record Page(int status, Map<String, String> headers, String text) {
    public static Page of(int status, String contentType, String text) {
        return new Page(status, Map.of(HttpHeader.CONTENT_TYPE.asString(), contentType), text);
    }
}
