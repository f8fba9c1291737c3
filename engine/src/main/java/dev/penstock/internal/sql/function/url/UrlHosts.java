package dev.penstock.internal.sql.function.url;

import static dev.penstock.internal.sql.function.url.UrlParts.NONE;
import static dev.penstock.internal.sql.function.url.UrlParts.startsWith;
import static dev.penstock.internal.sql.plan.Kernels.slice;
import static dev.penstock.internal.sql.plan.Kernels.sliceEnd;
import static dev.penstock.internal.sql.plan.Kernels.sliceStart;

import com.google.common.net.InternetDomainName;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.Ascii;
import java.util.Locale;

/** Finds the host in a URL, and the parts of that host. The URL is a range of bytes, and each part a slice of it. */
final class UrlHosts {
    private static final String WWW = "www.";
    private static final int LONGEST_SCHEME_AND_SLASHES = 16;

    private static final byte PLAIN = 0;
    private static final byte FORBIDDEN = 1;
    private static final byte AFTER_HOST = 2;
    private static final byte END_OF_USER = 3;
    /** What each byte means in a host. */
    private static final byte[] ROLES = new byte[256];

    static {
        " \t<>%{}|\\^~[];=&".chars().forEach(character -> ROLES[character] = FORBIDDEN);
        ":/?#".chars().forEach(character -> ROLES[character] = AFTER_HOST);
        ROLES['@'] = END_OF_USER;
    }

    private UrlHosts() {}

    /** A host needs a dot, with something after it. */
    static long domain(byte[] url, int from, int to) {
        int first = afterScheme(url, from, to);
        if (first < 0) {
            return NONE;
        }
        int start = first;
        int end = first;
        for (; end < to; end++) {
            byte role = ROLES[url[end] & 0xFF];
            if (role == PLAIN) {
                continue;
            }
            if (role == AFTER_HOST) {
                break;
            }
            if (role == FORBIDDEN) {
                return NONE;
            }
            start = end + 1;
        }
        return start >= end || url[end - 1] == '.' || UrlParts.find(url, first, end, '.') == end
                ? NONE
                : slice(start, end);
    }

    static long withoutWww(byte[] url, int from, int to) {
        long host = domain(url, from, to);
        return startsWith(url, sliceStart(host), sliceEnd(host), WWW)
                ? slice(sliceStart(host) + WWW.length(), sliceEnd(host))
                : host;
    }

    static void cutWww(byte[] url, int from, int to, BytesColumn result) {
        int slash = UrlParts.find(url, from, to, '/');
        int kept = from;
        if (startsWith(url, slash, to, "//") && (slash <= from + 1 || url[slash - 1] == ':')) {
            int start = slash + 2;
            for (int at = start; at < to && ROLES[url[at] & 0xFF] != AFTER_HOST; at++) {
                start = url[at] == '@' ? at + 1 : start;
            }
            if (startsWith(url, start, to - 1, WWW)) {
                result.write(url, from, start);
                kept = start + WWW.length();
            }
        }
        result.write(url, kept, to);
    }

    static long port(byte[] url, int from, int to, long whenAbsent) {
        long host = domain(url, from, to);
        if (host == NONE || !startsWith(url, sliceEnd(host), to, ":")) {
            return whenAbsent;
        }
        long port = 0;
        for (int at = sliceEnd(host) + 1; at < to && url[at] != '/'; at++) {
            port = port * 10 + url[at] - '0';
            if (!Ascii.isDigit(url[at]) || port > 0xFFFF) {
                return whenAbsent;
            }
        }
        return port;
    }

    /** An IPv4 address has none. */
    static long topLevel(byte[] url, int from, int to) {
        long host = domain(url, from, to);
        int label = sliceEnd(host);
        while (label > sliceStart(host) && url[label - 1] != '.') {
            label--;
        }
        return label == sliceStart(host) || Ascii.isDigit(url[label]) ? NONE : slice(label, sliceEnd(host));
    }

    static String firstSignificant(String domain) {
        String rest = fromFirstSignificant(domain);
        int dot = rest.indexOf('.');
        return dot < 0 ? rest : rest.substring(0, dot);
    }

    /** Starts at the last label but one, or at the one before if the last two are a public suffix, as "co.uk" is. */
    static String fromFirstSignificant(String domain) {
        int dot = domain.lastIndexOf('.', domain.lastIndexOf('.') - 1);
        if (dot >= 0 && isListedSuffix(domain.substring(dot + 1))) {
            dot = domain.lastIndexOf('.', dot - 1);
        }
        return domain.startsWith(".", dot + 1) ? "" : domain.substring(dot + 1);
    }

    /** ClickHouse minds case, and ignores the list's wildcards, which a made-up label shows. */
    private static boolean isListedSuffix(String labels) {
        return labels.equals(labels.toLowerCase(Locale.ROOT))
                && isPublicSuffix(labels)
                && !isPublicSuffix("unlisted" + labels.substring(labels.indexOf('.')));
    }

    private static boolean isPublicSuffix(String labels) {
        return InternetDomainName.isValid(labels)
                && InternetDomainName.from(labels).isPublicSuffix();
    }

    /** The start of the URL if it has no scheme, and -1 if this cannot be a URL. */
    private static int afterScheme(byte[] url, int from, int to) {
        if (startsWith(url, from, to, "//")) {
            return from + 2;
        }
        int limit = from + Math.min(to - from, LONGEST_SCHEME_AND_SLASHES);
        int at = from + 1;
        while (at < limit && isInScheme(url[at])) {
            at++;
        }
        if (at < limit && ROLES[url[at] & 0xFF] == FORBIDDEN) {
            return -1;
        }
        return startsWith(url, at, limit, "://") ? at + 3 : from;
    }

    static boolean isInScheme(int character) {
        return Ascii.isLetter(character)
                || Ascii.isDigit(character)
                || character == '.'
                || character == '-'
                || character == '+';
    }
}
