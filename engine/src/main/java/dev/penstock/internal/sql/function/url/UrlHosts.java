package dev.penstock.internal.sql.function.url;

import com.google.common.net.InternetDomainName;
import dev.penstock.internal.format.text.Ascii;
import java.util.Locale;

/** Finds the host in a URL's raw text, and the parts of that host. */
final class UrlHosts {
    private static final String FORBIDDEN = " \t<>%{}|\\^~[];=&";
    private static final String AFTER_HOST = ":/?#";
    private static final int LONGEST_SCHEME_AND_SLASHES = 16;

    private record Span(int start, int end) {
        static final Span NONE = new Span(0, 0);
    }

    private UrlHosts() {}

    /** A host needs a dot, with something after it. */
    static String domain(String url) {
        Span host = find(url);
        return url.substring(host.start(), host.end());
    }

    static String withoutWww(String url) {
        String domain = domain(url);
        return domain.startsWith("www.") ? domain.substring("www.".length()) : domain;
    }

    static long port(String url, long whenAbsent) {
        Span host = find(url);
        if (host.equals(Span.NONE) || !url.startsWith(":", host.end())) {
            return whenAbsent;
        }
        long port = 0;
        for (int i = host.end() + 1; i < url.length() && url.charAt(i) != '/'; i++) {
            port = port * 10 + url.charAt(i) - '0';
            if (!Ascii.isDigit(url.charAt(i)) || port > 0xFFFF) {
                return whenAbsent;
            }
        }
        return port;
    }

    /** An IPv4 address has none. */
    static String topLevel(String url) {
        String domain = domain(url);
        int dot = domain.lastIndexOf('.');
        return dot < 0 || Ascii.isDigit(domain.charAt(dot + 1)) ? "" : domain.substring(dot + 1);
    }

    static String firstSignificant(String url) {
        String rest = fromFirstSignificant(withoutWww(url));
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

    private static Span find(String url) {
        int start = afterScheme(url);
        if (start < 0) {
            return Span.NONE;
        }
        int dot = -1;
        int end = start;
        for (; end < url.length() && AFTER_HOST.indexOf(url.charAt(end)) < 0; end++) {
            char character = url.charAt(end);
            if (character == '.') {
                dot = end;
            } else if (character == '@') {
                start = end + 1;
            } else if (FORBIDDEN.indexOf(character) >= 0) {
                return Span.NONE;
            }
        }
        return dot < 0 || start >= end || dot + 1 == end ? Span.NONE : new Span(start, end);
    }

    /** 0 if there is no scheme, and -1 if this cannot be a URL. */
    private static int afterScheme(String url) {
        if (url.startsWith("//")) {
            return 2;
        }
        int limit = Math.min(url.length(), LONGEST_SCHEME_AND_SLASHES);
        int at = 1;
        while (at < limit && isInScheme(url.charAt(at))) {
            at++;
        }
        if (at < limit && FORBIDDEN.indexOf(url.charAt(at)) >= 0) {
            return -1;
        }
        return limit - at > 2 && url.startsWith("://", at) ? at + 3 : 0;
    }

    private static boolean isInScheme(char character) {
        return Ascii.isLetter(character) || Ascii.isDigit(character) || ".-+".indexOf(character) >= 0;
    }
}
