package dev.penstock.internal.sql.function.url;

import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.STRINGS;

import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.string.KernelArguments;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes parts out of a URL, cuts them off, and encodes them. */
public final class UrlFunctions {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Pattern ENCODED = Pattern.compile("(?s)%(\\p{XDigit}{2})|%.{0,2}|\\+");

    /** ClickHouse's hierarchies take no scheme that has an a, a z, a 0 or a 9. */
    private static final Pattern SCHEME = Pattern.compile("[b-y1-8]+://");

    private static final Pattern PROTOCOL = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]*+):...");
    private static final Pattern LEVEL = Pattern.compile("[/?#]*+[^/?#]++[/?#]?");
    private static final String IS_HTTP = "(prefix({0}, 'https://') OR prefix({0}, 'http://'))";

    public static final List<FunctionDefinition> ROWS = List.of(
            text("protocol", UrlFunctions::protocol),
            path(
                    "path",
                    "/[^?#]*",
                    "CASE WHEN contains({0}, '#') THEN split_part(split_part({0}, '?', 1), '#', 1) ELSE split_part({0}, '?', 1) END"),
            path("pathFull", "/.*", "{0}"),
            part("queryString", "\\?([^#]*)"),
            part("fragment", "#(.*)"),
            scalar("queryStringAndFragment")
                    .takes(PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .sql(STRING, """
                    CASE WHEN contains({0}, '?') THEN regexp_extract({0}, '(?s)\\?(.*)', 1) \
                    ELSE regexp_extract({0}, '(?s)#.*') END"""),
            cut("cutQueryString", "\\?[^#]*"),
            cut("cutFragment", "#.*"),
            scalar("cutQueryStringAndFragment")
                    .takes(PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .sql(STRING, "split_part({0}, CASE WHEN contains({0}, '?') THEN '?' ELSE '#' END, 1)"),
            text("cutWWW", UrlFunctions::cutWww),
            scalar("domain").takes(PLAIN_STRING).with(PROPAGATES_NULLS).by(UrlFunctions::domain),
            text("domainWithoutWWW", UrlHosts::withoutWww),
            text("topLevelDomain", UrlHosts::topLevel),
            text("firstSignificantSubdomain", UrlHosts::firstSignificant),
            text("cutToFirstSignificantSubdomain", url -> UrlHosts.fromFirstSignificant(UrlHosts.withoutWww(url))),
            text("cutToFirstSignificantSubdomainWithWWW", url -> UrlHosts.fromFirstSignificant(UrlHosts.domain(url))),
            scalar("port").takes(PLAIN_STRING).optional(INTEGER).by(arguments -> {
                long whenAbsent = arguments.count() > 1 ? UINT16.wrap(arguments.constantLong(1)) : 0;
                return Terms.java(UINT16, StringTerms.unary(url -> UrlHosts.port(url, whenAbsent)), arguments.get(0));
            }),
            scalar("extractURLParameter")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .java(STRING, StringTerms.kernel(row -> UrlParameters.value(row.text(0), row.text(1)))),
            scalar("cutURLParameter")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .java(STRING, StringTerms.kernel(row -> UrlParameters.cut(row.text(0), row.text(1)))),
            scalar("cutURLParameter")
                    .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                    .java(STRING, StringTerms.kernel(UrlFunctions::cutParameters)),
            list("extractURLParameters", url -> UrlParameters.all(url, true)),
            list("extractURLParameterNames", url -> UrlParameters.all(url, false)),
            list("URLHierarchy", url -> hierarchy(url, true)),
            list("URLPathHierarchy", url -> hierarchy(url, false)),
            text("encodeURLComponent", raw -> encode(raw, "%20")),
            text("encodeURLFormComponent", raw -> encode(raw, "+")),
            text("decodeURLComponent", raw -> decode(raw, "+")),
            text("decodeURLFormComponent", raw -> decode(raw, " ")));

    private UrlFunctions() {}

    /** A URL that starts with its path needs no pattern. The one for HTTP leaves RE2 no choices to go back to, which is twice as fast. */
    private static FunctionDefinition path(String name, String pattern, String ofBarePath) {
        return scalar(name)
                .takes(PLAIN_STRING)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.sql(
                        STRING,
                        "CASE WHEN prefix({0}, '/') AND NOT prefix({0}, '//') THEN " + ofBarePath + " WHEN " + IS_HTTP
                                + " THEN regexp_extract({0}, {1}, 1) ELSE regexp_extract({0}, {2}, 1) END",
                        arguments.get(0),
                        Constant.of("(?s)^https?://[^/]*(" + pattern + ")"),
                        Constant.of("(?s)^[^/]*(?://[^/]*)?(" + pattern + ")?")));
    }

    private static Term domain(Arguments arguments) {
        Term url = arguments.get(0);
        return Terms.sql(
                STRING,
                "CASE WHEN " + IS_HTTP
                        + " AND regexp_full_match({1}, '[a-z0-9.-]*[.][a-z0-9-]+') THEN {1} ELSE {2} END",
                url,
                Terms.sql(STRING, "split_part({0}, '/', 3)", url),
                Terms.java(STRING, StringTerms.unary(UrlHosts::domain), url));
    }

    private static FunctionDefinition part(String name, String pattern) {
        return byPattern(name, "regexp_extract({0}, {1}, 1)", pattern);
    }

    private static FunctionDefinition cut(String name, String pattern) {
        return byPattern(name, "regexp_replace({0}, {1}, '')", pattern);
    }

    private static FunctionDefinition byPattern(String name, String sql, String pattern) {
        return scalar(name)
                .takes(PLAIN_STRING)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.sql(STRING, sql, arguments.get(0), Constant.of("(?s)" + pattern)));
    }

    private static FunctionDefinition text(String name, Function<String, Object> function) {
        return scalar(name).takes(PLAIN_STRING).java(STRING, StringTerms.unary(function));
    }

    private static FunctionDefinition list(String name, Function<String, Object> function) {
        return scalar(name).takes(PLAIN_STRING).java(STRINGS, StringTerms.unary(function));
    }

    private static String protocol(String url) {
        Matcher protocol = PROTOCOL.matcher(url);
        return protocol.lookingAt() ? protocol.group(1) : "";
    }

    private static String cutWww(String url) {
        int slash = url.indexOf('/');
        if (!url.startsWith("//", slash) || (slash > 0 && url.charAt(slash - 1) != ':')) {
            return url;
        }
        int start = Math.max(slash + 2, url.lastIndexOf('@', UrlParameters.indexOfAny(url, ":/?#", slash + 2)) + 1);
        return url.startsWith("www.", start) && start + 4 < url.length()
                ? url.substring(0, start) + url.substring(start + 4)
                : url;
    }

    private static String cutParameters(KernelArguments row) {
        String url = row.text(0);
        for (String name : row.texts(1)) {
            url = UrlParameters.cut(url, name);
        }
        return url;
    }

    /** The URL up to each of its slashes, question marks and hashes, with or without its scheme and host. */
    private static List<String> hierarchy(String url, boolean withHost) {
        Matcher scheme = SCHEME.matcher(url);
        if (!scheme.lookingAt() || scheme.end() == url.length()) {
            return withHost && !url.isEmpty() ? List.of(url) : List.of();
        }
        int hostEnd = UrlParameters.indexOfAny(url, "/?#", scheme.end());
        List<String> levels = new ArrayList<>();
        if (withHost) {
            levels.add(url.substring(0, Math.min(hostEnd + 1, url.length())));
        }
        Matcher level = LEVEL.matcher(url).region(hostEnd, url.length());
        long sizeBytes = 0;
        while (level.lookingAt()) {
            sizeBytes += level.end();
            StringTerms.checkSize(sizeBytes);
            levels.add(url.substring(withHost ? 0 : hostEnd, level.end()));
            level.region(level.end(), url.length());
        }
        return levels;
    }

    private static String encode(String raw, String space) {
        StringBuilder encoded = new StringBuilder();
        for (int i = 0; i < raw.length(); i++) {
            char unit = raw.charAt(i);
            if (Ascii.isLetter(unit) || Ascii.isDigit(unit) || "-_.~".indexOf(unit) >= 0) {
                encoded.append(unit);
            } else {
                encoded.append(unit == ' ' ? space : "%" + HEX.toHexDigits((byte) unit));
            }
        }
        return encoded.toString();
    }

    /** A percent sign that starts no escape stays as it is, and so do the two bytes after it. */
    private static String decode(String raw, String plus) {
        return ENCODED.matcher(raw).replaceAll(escape -> {
            String kept = escape.group().equals("+") ? plus : escape.group();
            return Matcher.quoteReplacement(
                    escape.group(1) == null ? kept : Character.toString(HexFormat.fromHexDigits(escape.group(1))));
        });
    }
}
