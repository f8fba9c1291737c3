package dev.penstock.internal.sql.function.url;

import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.STRINGS;

import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Kernels.BytesToBytes;
import dev.penstock.internal.sql.plan.Kernels.BytesToLong;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/** Takes parts out of a URL, cuts them off, and encodes them. */
public final class UrlFunctions {
    private static final boolean[] UNRESERVED =
            StringTerms.byteSet(unit -> Ascii.isLetter(unit) || Ascii.isDigit(unit) || "-_.~".indexOf(unit) >= 0);
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    public static final List<FunctionDefinition> ROWS = List.of(
            part("protocol", UrlParts::protocol),
            part("path", UrlParts::path),
            part("pathFull", UrlParts::pathFull),
            part("queryString", UrlParts::queryString),
            part("fragment", UrlParts::fragment),
            part("queryStringAndFragment", UrlParts::queryStringAndFragment),
            text("cutQueryString", UrlParts::cutQueryString),
            part("cutFragment", UrlParts::cutFragment),
            part("cutQueryStringAndFragment", UrlParts::cutQueryStringAndFragment),
            text("cutWWW", UrlHosts::cutWww),
            part("domain", UrlHosts::domain),
            part("domainWithoutWWW", UrlHosts::withoutWww),
            part("topLevelDomain", UrlHosts::topLevel),
            ofHost("firstSignificantSubdomain", UrlHosts::withoutWww, UrlHosts::firstSignificant),
            ofHost("cutToFirstSignificantSubdomain", UrlHosts::withoutWww, UrlHosts::fromFirstSignificant),
            ofHost("cutToFirstSignificantSubdomainWithWWW", UrlHosts::domain, UrlHosts::fromFirstSignificant),
            scalar("port").takes(PLAIN_STRING).optional(INTEGER).by(arguments -> {
                long whenAbsent = arguments.count() > 1 ? UINT16.wrap(arguments.constantLong(1)) : 0;
                return Terms.kernel(
                        UINT16,
                        Kernels.bytesToLong((url, from, to) -> UrlHosts.port(url, from, to, whenAbsent)),
                        arguments.get(0));
            }),
            scalar("extractURLParameter").takes(PLAIN_STRING, PLAIN_STRING).kernel(STRING, UrlParameters::value),
            scalar("cutURLParameter").takes(PLAIN_STRING, PLAIN_STRING).kernel(STRING, UrlParameters::cut),
            scalar("cutURLParameter")
                    .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                    .kernel(STRING, UrlParameters::cut),
            scalar("extractURLParameters").takes(PLAIN_STRING).kernel(STRINGS, UrlParameters.all(true)),
            scalar("extractURLParameterNames").takes(PLAIN_STRING).kernel(STRINGS, UrlParameters.all(false)),
            list("URLHierarchy", hierarchy(true)),
            list("URLPathHierarchy", hierarchy(false)),
            text("encodeURLComponent", encoding("%20")),
            text("encodeURLFormComponent", encoding("+")),
            text("decodeURLComponent", decoding('+')),
            text("decodeURLFormComponent", decoding(' ')));

    private UrlFunctions() {}

    private static FunctionDefinition part(String name, BytesToLong slice) {
        return scalar(name).takes(PLAIN_STRING).kernel(STRING, Kernels.bytesToSlice(slice));
    }

    private static FunctionDefinition text(String name, BytesToBytes function) {
        return scalar(name).takes(PLAIN_STRING).kernel(STRING, Kernels.bytesToBytes(function));
    }

    /** The list of public suffixes is slow to search, and URLs have few distinct hosts as a rule. */
    private static FunctionDefinition ofHost(String name, BytesToLong host, Function<String, Object> function) {
        return scalar(name)
                .takes(PLAIN_STRING)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.kernel(
                        STRING,
                        Kernels.perDistinctValue(Kernels.rowByRow(StringTerms.unary(function))),
                        Terms.kernel(STRING, Kernels.bytesToSlice(host), arguments.get(0))));
    }

    private static FunctionDefinition list(String name, BytesToBytes function) {
        return scalar(name).takes(PLAIN_STRING).kernel(STRINGS, Kernels.bytesToArray(function));
    }

    /** The URL up to each of its slashes, question marks and hashes, with or without its scheme and host. */
    private static BytesToBytes hierarchy(boolean withHost) {
        return (url, from, to, levels) -> {
            int schemeEnd = from;
            // ClickHouse's hierarchies take no scheme that has an a, a z, a 0 or a 9.
            while (schemeEnd < to
                    && ((url[schemeEnd] > 'a' && url[schemeEnd] < 'z')
                            || (url[schemeEnd] > '0' && url[schemeEnd] < '9'))) {
                schemeEnd++;
            }
            int hostStart = schemeEnd + "://".length();
            if (schemeEnd == from || hostStart >= to || !UrlParts.startsWith(url, schemeEnd, to, "://")) {
                if (withHost && from < to) {
                    levels.add(url, from, to);
                }
                return;
            }
            int hostEnd = skip(url, hostStart, to, false);
            if (withHost) {
                levels.add(url, from, Math.min(hostEnd + 1, to));
            }
            long sizeBytes = 0;
            for (int start = skip(url, hostEnd, to, true); start < to; ) {
                int end = Math.min(skip(url, start, to, false) + 1, to);
                sizeBytes += end - from;
                StringTerms.checkSize(sizeBytes);
                levels.add(url, withHost ? from : hostEnd, end);
                start = skip(url, end, to, true);
            }
        };
    }

    /** Passes over the separators of a hierarchy's levels, or else over all other bytes. */
    private static int skip(byte[] url, int from, int to, boolean separators) {
        int at = from;
        while (at < to && (url[at] == '/' || url[at] == '?' || url[at] == '#') == separators) {
            at++;
        }
        return at;
    }

    private static BytesToBytes encoding(String space) {
        return (text, from, to, result) -> {
            for (int at = from; at < to; at++) {
                byte unit = text[at];
                if (UNRESERVED[unit & 0xFF]) {
                    result.write(unit);
                } else if (unit == ' ') {
                    result.writeAscii(space);
                } else {
                    result.write((byte) '%');
                    result.write((byte) HEX.toHighHexDigit(unit));
                    result.write((byte) HEX.toLowHexDigit(unit));
                }
            }
        };
    }

    /** A percent sign that starts no escape stays as it is, and so do the two bytes after it. */
    private static BytesToBytes decoding(char plus) {
        return (text, from, to, result) -> {
            int copied = from;
            for (int at = Ascii.find(text, from, to, '%', '+'); at < to; ) {
                int end = Math.min(to, at + (text[at] == '+' ? 1 : 3));
                int escaped = end - at == 3 ? Ascii.hexDigit(text[at + 1]) << 4 | Ascii.hexDigit(text[at + 2]) : -1;
                if (escaped >= 0 || text[at] == '+') {
                    result.write(text, copied, at);
                    result.write((byte) (escaped >= 0 ? escaped : plus));
                    copied = end;
                }
                at = Ascii.find(text, end, to, '%', '+');
            }
            result.write(text, copied, to);
        };
    }
}
