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

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code simpleJSON} functions. They do not parse the document, but read whatever follows the first {@code "key":}
 * in the text.
 */
final class SimpleJsonFunctions {
    private static final Pattern INTEGER = Pattern.compile("\"?([-+]?)0*(\\d{1,21})");
    private static final Pattern FLOAT =
            Pattern.compile("(?i)\"?([-+]?)(?:((?:\\d++\\.?\\d*+|\\.\\d++)(?:e[-+]?\\d++)?)|(inf)|nan)");

    static final List<FunctionDefinition> ROWS = List.of(
            row("Has", UINT8, rest -> 1L),
            row("ExtractBool", UINT8, rest -> rest.startsWith("true") ? 1L : 0L),
            row("ExtractInt", INT64, rest -> integer(INT64, rest)),
            row("ExtractUInt", UINT64, rest -> integer(UINT64, rest)),
            row("ExtractFloat", FLOAT64, SimpleJsonFunctions::floating),
            row("ExtractString", STRING, SimpleJsonFunctions::string),
            row("ExtractRaw", STRING, SimpleJsonFunctions::raw));

    private SimpleJsonFunctions() {}

    /** The reader gets the rest of the text, with a character for each byte. */
    private static FunctionDefinition row(String suffix, Type result, Function<String, Object> reader) {
        return scalar("simpleJSON" + suffix, "visitParam" + suffix)
                .with(PROPAGATES_NULLS)
                .takes(DOCUMENT, TEXT)
                .by(arguments -> {
                    String label = '"' + latin1(arguments.constant(arguments.get(1))) + "\":";
                    Kernel kernel = values -> {
                        String text = latin1(values[0]);
                        int found = text.indexOf(label);
                        return found < 0
                                ? DefaultValues.of(result)
                                : reader.apply(text.substring(found + label.length()));
                    };
                    return Terms.java(result, kernel, arguments.get(0));
                });
    }

    private static String latin1(Object bytes) {
        return new String(((Bytes) bytes).array(), ISO_8859_1);
    }

    private static long integer(IntegerType type, String rest) {
        Matcher number = INTEGER.matcher(rest);
        BigInteger value = number.lookingAt() ? new BigInteger(number.group(1) + number.group(2)) : BigInteger.ZERO;
        return type.holds(value) ? value.longValue() : 0;
    }

    private static double floating(String rest) {
        Matcher number = FLOAT.matcher(rest);
        if (!number.lookingAt()) {
            return 0;
        }
        String word = number.group(3) == null ? "NaN" : "Infinity";
        return Double.parseDouble(number.group(1) + Objects.requireNonNullElse(number.group(2), word));
    }

    private static Bytes string(String rest) {
        byte[] text = rest.getBytes(ISO_8859_1);
        int end = rest.startsWith("\"") ? JsonValue.closingQuote(text, 0) : text.length;
        return end < text.length ? JsonValue.unescape(text, 1, end) : Bytes.EMPTY;
    }

    /** Runs to the comma or the brace that ends the member, and is empty if none does. */
    private static Bytes raw(String rest) {
        byte[] text = rest.getBytes(ISO_8859_1);
        Deque<Byte> closings = new ArrayDeque<>();
        for (int i = 0; i < text.length; i++) {
            if (text[i] == '"') {
                i = JsonValue.closingQuote(text, i);
            } else if (text[i] == '[' || text[i] == '{') {
                closings.push((byte) (text[i] == '[' ? ']' : '}'));
            } else if (closings.isEmpty() && (text[i] == ',' || text[i] == '}')) {
                return new Bytes(Arrays.copyOf(text, i));
            } else if (!closings.isEmpty() && closings.peek() == text[i]) {
                closings.pop();
            }
        }
        return Bytes.EMPTY;
    }
}
