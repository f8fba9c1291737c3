package dev.penstock.internal.sql.function.url;

import static dev.penstock.internal.sql.plan.Kernels.slice;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.Ascii;

/** Finds the protocol, path, query and fragment of a URL. The URL is a range of bytes, and each part a slice of it. */
final class UrlParts {
    static final long NONE = slice(0, 0);

    private UrlParts() {}

    /** ClickHouse wants at least three bytes after the colon. */
    static long protocol(byte[] url, int from, int to) {
        int end = from;
        while (end < to && UrlHosts.isInScheme(url[end])) {
            end++;
        }
        return end + 3 < to && url[end] == ':' && Ascii.isLetter(url[from]) ? slice(from, end) : NONE;
    }

    static long path(byte[] url, int from, int to) {
        int start = pathStart(url, from, to);
        return slice(start, Ascii.find(url, start, to, '?', '#'));
    }

    static long pathFull(byte[] url, int from, int to) {
        return slice(pathStart(url, from, to), to);
    }

    /** The first slash, or the next one after it if the first is doubled. */
    private static int pathStart(byte[] url, int from, int to) {
        int slash = find(url, from, to, '/');
        return slash + 1 < to && url[slash + 1] == '/' ? find(url, slash + 2, to, '/') : slash;
    }

    static long queryString(byte[] url, int from, int to) {
        int start = after(url, from, to, '?');
        return slice(start, find(url, start, to, '#'));
    }

    static long fragment(byte[] url, int from, int to) {
        return slice(after(url, from, to, '#'), to);
    }

    /** Without a query, the fragment keeps its hash. */
    static long queryStringAndFragment(byte[] url, int from, int to) {
        int query = find(url, from, to, '?');
        return slice(query < to ? query + 1 : find(url, from, to, '#'), to);
    }

    static void cutQueryString(byte[] url, int from, int to, BytesColumn result) {
        int query = find(url, from, to, '?');
        result.write(url, from, query);
        result.write(url, find(url, query, to, '#'), to);
    }

    static long cutFragment(byte[] url, int from, int to) {
        return slice(from, find(url, from, to, '#'));
    }

    static long cutQueryStringAndFragment(byte[] url, int from, int to) {
        int query = find(url, from, to, '?');
        return query < to ? slice(from, query) : cutFragment(url, from, to);
    }

    /** The end of the range if it lacks the character. */
    static int find(byte[] url, int from, int to, char character) {
        return Ascii.find(url, from, to, character, character);
    }

    private static int after(byte[] url, int from, int to, char character) {
        return Math.min(to, find(url, from, to, character) + 1);
    }

    static boolean startsWith(byte[] url, int from, int to, String ascii) {
        if (to - from < ascii.length()) {
            return false;
        }
        for (int i = 0; i < ascii.length(); i++) {
            if (url[from + i] != ascii.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
