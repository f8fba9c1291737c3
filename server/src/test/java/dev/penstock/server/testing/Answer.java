package dev.penstock.server.testing;

import java.net.http.HttpHeaders;
import java.util.regex.Pattern;

/** An HTTP response. */
public record Answer(int status, HttpHeaders headers, String text) {
    private static final Pattern ERROR_NAME = Pattern.compile("\\(([A-Z][A-Z0-9_]{3,})\\)");

    public boolean succeeded() {
        return status == 200;
    }

    public String header(String name) {
        return headers.firstValue(name).orElse(null);
    }

    /** Such as UNKNOWN_TABLE; the whole text if it names no error. */
    public String errorName() {
        return ERROR_NAME
                .matcher(text)
                .results()
                .reduce((earlier, later) -> later)
                .map(match -> match.group(1))
                .orElse(text.strip());
    }
}
