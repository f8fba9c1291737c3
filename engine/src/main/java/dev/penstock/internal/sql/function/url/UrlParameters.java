package dev.penstock.internal.sql.function.url;

import java.util.ArrayList;
import java.util.List;

/** The parameters in a URL's raw text. Those in the fragment count too, and nothing is decoded. */
final class UrlParameters {
    private UrlParameters() {}

    static String value(String url, String name) {
        int start = find(url, name + "=");
        if (start < 0) {
            return "";
        }
        int value = start + name.length() + 1;
        return url.substring(value, indexOfAny(url, "&#", value));
    }

    /** Removes the first parameter of that name, with one of the ampersands around it. */
    static String cut(String url, String name) {
        String prefix = name.contains("=") ? name : name + "=";
        int start = find(url, prefix);
        if (start < 0) {
            return url;
        }
        int end = indexOfAny(url, "&#", start + prefix.length());
        if (url.startsWith("&", end)) {
            end++;
        } else if (url.charAt(start - 1) == '&') {
            start--;
        }
        return url.substring(0, start) + url.substring(end);
    }

    /** Each parameter's name, or its name with its value. */
    static List<String> all(String url, boolean withValues) {
        List<String> parameters = new ArrayList<>();
        int start = indexOfAny(url, "?#", 0) + 1;
        while (start < url.length()) {
            int nameEnd = indexOfAny(url, "=&#?", start);
            if (url.startsWith("?", nameEnd)) {
                start = nameEnd + 1;
                continue;
            }
            int end = indexOfAny(url, "&#", nameEnd);
            if (nameEnd < url.length()) {
                parameters.add(url.substring(start, withValues ? end : nameEnd));
            }
            start = end + 1;
        }
        return parameters;
    }

    private static int find(String url, String prefix) {
        int start = url.indexOf(prefix, indexOfAny(url, "?#", 0) + 1);
        while (start >= 0 && "?#&".indexOf(url.charAt(start - 1)) < 0) {
            start = url.indexOf(prefix, start + prefix.length());
        }
        return start;
    }

    /** The length of the URL if it has none of them. */
    static int indexOfAny(String url, String characters, int from) {
        int at = from;
        while (at < url.length() && characters.indexOf(url.charAt(at)) < 0) {
            at++;
        }
        return at;
    }
}
