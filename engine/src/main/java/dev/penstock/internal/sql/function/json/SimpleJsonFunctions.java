package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.json.JsonExtractFunctions.DOCUMENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code simpleJSON} functions. They do not parse the document, but read whatever follows the first {@code "key":}
 * in the text.
 */
final class SimpleJsonFunctions {
    private static final byte[] TRUE = Bytes.of("true").array();
    private static final long LARGEST_TENTH = Long.divideUnsigned(-1, 10);
    private static final Pattern FLOAT =
            Pattern.compile("(?i)([-+]?)(?:((?:\\d++\\.?\\d*+|\\.\\d++)(?:e[-+]?\\d++)?)|(inf)|nan)");

    /** Adds the value that starts the rest of a text. */
    private interface Reader {
        void read(byte[] text, int from, int to, Column results);
    }

    static final List<FunctionDefinition> ROWS = List.of(
            ofLongs("Has", UINT8, (text, from, to) -> 1),
            ofLongs(
                    "ExtractBool",
                    UINT8,
                    (text, from, to) ->
                            Arrays.equals(text, from, Math.min(to, from + TRUE.length), TRUE, 0, TRUE.length) ? 1 : 0),
            ofLongs("ExtractInt", INT64, (text, from, to) -> integer(true, text, unquoted(text, from, to), to)),
            ofLongs("ExtractUInt", UINT64, (text, from, to) -> integer(false, text, unquoted(text, from, to), to)),
            row(
                    "ExtractFloat",
                    FLOAT64,
                    (text, from, to, results) ->
                            ((DoubleColumn) results).add(floating(text, unquoted(text, from, to), to))),
            row("ExtractString", STRING, SimpleJsonFunctions::string),
            row(
                    "ExtractRaw",
                    STRING,
                    (text, from, to, results) -> ((BytesColumn) results).add(text, from, rawEnd(text, from, to))));

    private SimpleJsonFunctions() {}

    private static FunctionDefinition ofLongs(String suffix, Type result, Kernels.BytesToLong reader) {
        return row(
                suffix, result, (text, from, to, results) -> ((LongColumn) results).add(reader.apply(text, from, to)));
    }

    private static FunctionDefinition row(String suffix, Type result, Reader reader) {
        Object fallback = DefaultValues.of(result);
        return scalar("simpleJSON" + suffix, "visitParam" + suffix)
                .with(PROPAGATES_NULLS)
                .takes(DOCUMENT, TEXT)
                .by(arguments -> {
                    String key = new String(((Bytes) arguments.constant(arguments.get(1))).array(), ISO_8859_1);
                    Bytes label = new Bytes(('"' + key + "\":").getBytes(ISO_8859_1));
                    ColumnKernel kernel = input -> {
                        BytesColumn texts = input.strings(0);
                        Column results = input.newResult();
                        for (int row = 0; row < input.rowCount(); row++) {
                            int found = Ascii.indexOf(texts.data(), texts.start(row), texts.end(row), label);
                            if (found < 0) {
                                results.append(fallback);
                            } else {
                                reader.read(texts.data(), found + label.length(), texts.end(row), results);
                            }
                        }
                        return results;
                    };
                    return Terms.kernel(result, kernel, arguments.get(0));
                });
    }

    private static int unquoted(byte[] text, int from, int to) {
        return from < to && text[from] == '"' ? from + 1 : from;
    }

    /** Zero for a number that the type cannot hold. */
    private static long integer(boolean signed, byte[] text, int from, int to) {
        boolean negative = from < to && text[from] == '-';
        long size = 0;
        for (int at = negative || (from < to && text[from] == '+') ? from + 1 : from;
                at < to && Ascii.isDigit(text[at]);
                at++) {
            int digit = text[at] - '0';
            if (Long.compareUnsigned(size, digit > 5 ? LARGEST_TENTH - 1 : LARGEST_TENTH) > 0) {
                return 0;
            }
            size = size * 10 + digit;
        }
        if (negative) {
            return signed && -size < 0 ? -size : 0;
        }
        return signed && size < 0 ? 0 : size;
    }

    private static double floating(byte[] text, int from, int to) {
        int end = Ascii.find(text, from, to, ',', '}');
        int whole = Ascii.digitsEnd(text, from, end);
        if (whole > from && (whole == end || (text[whole] == '.' && Ascii.digitsEnd(text, whole + 1, end) == end))) {
            return JavaDoubleParser.parseDouble(text, from, end - from);
        }
        Matcher number = FLOAT.matcher(new String(text, from, end - from, ISO_8859_1));
        if (!number.lookingAt()) {
            return 0;
        }
        String word = number.group(3) == null ? "NaN" : "Infinity";
        return Double.parseDouble(number.group(1) + Objects.requireNonNullElse(number.group(2), word));
    }

    private static void string(byte[] text, int from, int to, Column results) {
        int end = from < to && text[from] == '"' ? JsonValue.closingQuote(text, from, to) : to;
        if (end < to && Ascii.find(text, from, end, '\\', '\\') == end) {
            ((BytesColumn) results).add(text, from + 1, end);
        } else {
            results.append(end < to ? JsonValue.unescape(text, from + 1, end) : Bytes.EMPTY);
        }
    }

    /** The comma or the brace that ends the member, or the start if none does. */
    private static int rawEnd(byte[] text, int from, int to) {
        StringBuilder closings = new StringBuilder(0);
        for (int i = from; i < to; i++) {
            if (text[i] == '"') {
                i = JsonValue.closingQuote(text, i, to);
            } else if (text[i] == '[' || text[i] == '{') {
                closings.append(text[i] == '[' ? ']' : '}');
            } else if (closings.isEmpty() && (text[i] == ',' || text[i] == '}')) {
                return i;
            } else if (!closings.isEmpty() && closings.charAt(closings.length() - 1) == text[i]) {
                closings.setLength(closings.length() - 1);
            }
        }
        return from;
    }
}
