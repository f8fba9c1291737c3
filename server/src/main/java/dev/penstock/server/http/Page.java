package dev.penstock.server.http;

import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;

/** An answer to GET that is no statement's result. */
public record Page(int status, Map<String, String> headers, String text) {
    public static Page of(int status, String contentType, String text) {
        return new Page(status, Map.of(HttpHeader.CONTENT_TYPE.asString(), contentType), text);
    }
}
