package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Kernels;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Other forms of the same text: Unicode's normal forms, and the escapes of XML. */
public final class TextFormFunctions {
    private static final String RESERVED = "<>&\"'";
    private static final List<String> ENTITIES = List.of("&lt;", "&gt;", "&amp;", "&quot;", "&apos;");
    private static final List<byte[]> ENTITY_BYTES =
            ENTITIES.stream().map(entity -> entity.getBytes(UTF_8)).toList();

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Arrays.stream(Normalizer.Form.values())
                            .map(form -> row(
                                    "normalizeUTF8" + form,
                                    (data, from, to, result) -> normalize(form, data, from, to, result))),
                    Stream.of(
                            row("encodeXMLComponent", TextFormFunctions::encodeXml),
                            row("decodeXMLComponent", TextFormFunctions::decodeXml)))
            .toList();

    private TextFormFunctions() {}

    private static FunctionDefinition row(String name, Kernels.BytesToBytes function) {
        return scalar(name).takes(TEXT).kernel(STRING, Kernels.bytesToBytes(function));
    }

    private static void normalize(Normalizer.Form form, byte[] data, int from, int to, BytesColumn result) {
        if (InvalidUtf8Escapes.isAscii(data, from, to)) {
            result.write(data, from, to);
        } else if (Utf8.isWellFormed(data, from, to - from)) {
            result.write(Bytes.of(Normalizer.normalize(new String(data, from, to - from, UTF_8), form)));
        } else {
            throw new DataException(
                    INCORRECT_DATA, Ascii.excerpt(data, from, to) + " is not valid UTF-8. Put toValidUTF8 around it");
        }
    }

    private static void encodeXml(byte[] data, int from, int to, BytesColumn result) {
        for (int at = from; at < to; at++) {
            int reserved = RESERVED.indexOf(data[at]);
            if (reserved < 0) {
                result.write(data[at]);
            } else {
                result.writeAscii(ENTITIES.get(reserved));
            }
        }
    }

    /** An ampersand that starts no reference stays as it is. */
    private static void decodeXml(byte[] data, int from, int to, BytesColumn result) {
        int at = from;
        while (at < to) {
            int end = data[at] == '&' ? Ascii.find(data, at + 1, to, ';', '&') : to;
            int character = end < to && data[end] == ';' ? referenced(data, at, end) : -1;
            if (character < 0) {
                result.write(data[at++]);
            } else {
                if (character < 0x80) {
                    result.write((byte) character);
                } else {
                    result.write(Bytes.of(Character.toString(character)));
                }
                at = end + 1;
            }
        }
    }

    /** The code point of the reference between an ampersand and a semicolon, or -1. */
    private static int referenced(byte[] data, int ampersand, int semicolon) {
        for (int i = 0; i < ENTITY_BYTES.size(); i++) {
            if (Arrays.equals(data, ampersand, semicolon + 1, ENTITY_BYTES.get(i), 0, ENTITY_BYTES.get(i).length)) {
                return RESERVED.charAt(i);
            }
        }
        if (data[ampersand + 1] != '#') {
            return -1;
        }
        int radix = Ascii.lowerCase(data[ampersand + 2]) == 'x' ? 16 : 10;
        int first = ampersand + (radix == 16 ? 3 : 2);
        int character = 0;
        for (int at = first; at < semicolon; at++) {
            int digit = Character.digit(data[at], radix);
            character = character * radix + digit;
            if (digit < 0 || character > Character.MAX_CODE_POINT) {
                return -1;
            }
        }
        return first < semicolon && Character.getType(character) != Character.SURROGATE ? character : -1;
    }
}
