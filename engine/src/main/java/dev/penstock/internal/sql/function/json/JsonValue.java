package dev.penstock.internal.sql.function.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.format.text.Ascii;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value within a document that is known to be valid. Nothing of it is decoded until it is asked for. */
final class JsonValue {
    /** The elements of the Enum that {@code JSONType} gives. */
    enum Form {
        NULL("Null", 0),
        STRING("String", '"'),
        ARRAY("Array", '['),
        BOOL("Bool", 'b'),
        DOUBLE("Double", 'd'),
        INT64("Int64", 'i'),
        UINT64("UInt64", 'u'),
        OBJECT("Object", '{');

        private final String spelling;
        private final int number;

        Form(String spelling, int number) {
            this.spelling = spelling;
            this.number = number;
        }

        EnumType.Element element() {
            return new EnumType.Element(spelling, number);
        }
    }

    static final int NO_KEY = -1;

    /** An integer of up to this many digits always fits an Int64. */
    private static final int SAFE_DIGITS = 18;

    /** In UTF-8, the line and paragraph separators start with it. */
    private static final byte SEPARATORS_FIRST_BYTE = (byte) 0xE2;

    private static final byte[] LEAST_INT64 = Long.toString(Long.MIN_VALUE).getBytes(UTF_8);
    private static final byte[] GREATEST_UINT64 = Long.toUnsignedString(-1).getBytes(UTF_8);

    private final byte[] text;
    private final int start;
    private final int keyStart;

    JsonValue(byte[] text, int start, int keyStart) {
        this.text = text;
        this.start = start;
        this.keyStart = keyStart;
    }

    Form form() {
        return switch (text[start]) {
            case '"' -> Form.STRING;
            case '{' -> Form.OBJECT;
            case '[' -> Form.ARRAY;
            case 't', 'f' -> Form.BOOL;
            case 'n' -> Form.NULL;
            default -> {
                int whole = Ascii.digitsEnd(text, start + 1, text.length);
                if (whole < text.length && !endsLiteral(text[whole])) {
                    yield Form.DOUBLE;
                }
                if (whole - start > SAFE_DIGITS && wideInteger() != null) {
                    yield Form.DOUBLE;
                }
                yield text[start] != '-' && whole - start > SAFE_DIGITS && integer() < 0 ? Form.UINT64 : Form.INT64;
            }
        };
    }

    boolean isContainer() {
        return text[start] == '{' || text[start] == '[';
    }

    boolean isTrue() {
        return text[start] == 't';
    }

    /** An Int64, or the bits of a UInt64. */
    long integer() {
        boolean negative = text[start] == '-';
        long value = 0;
        for (int i = negative ? start + 1 : start; i < text.length && Ascii.isDigit(text[i]); i++) {
            value = value * 10 + (text[i] - '0');
        }
        return negative ? -value : value;
    }

    /** The text of an integer that does not fit 64 bits, whose form is DOUBLE. Null for any other number. */
    @Nullable
    String wideInteger() {
        int whole = Ascii.digitsEnd(text, start + 1, text.length);
        if (whole - start <= SAFE_DIGITS || (whole < text.length && !endsLiteral(text[whole]))) {
            return null;
        }
        boolean negative = text[start] == '-';
        byte[] limit = negative ? LEAST_INT64 : GREATEST_UINT64;
        boolean wide = whole - start == limit.length
                ? Arrays.compare(text, start, whole, limit, 0, limit.length) > 0
                : whole - start > limit.length;
        return wide ? new String(text, start, whole - start, UTF_8) : null;
    }

    /** Any number. */
    double floating() {
        return JavaDoubleParser.parseDouble(text, start, end(start) - start);
    }

    Bytes string() {
        return stringAt(start);
    }

    /** As {@link #string}, but as a piece of a column's current value. */
    void writeString(BytesColumn result) {
        int stop = Ascii.find(text, start + 1, text.length, '"', '\\');
        if (text[stop] == '"') {
            result.write(text, start + 1, stop);
        } else {
            result.write(string());
        }
    }

    /** The key that this value has in its object, or nothing. */
    Bytes key() {
        return keyStart == NO_KEY ? Bytes.EMPTY : stringAt(keyStart);
    }

    /**
     * The value's own text if every {@link JsonMinifier} would write just that: it has no spaces between tokens, no escapes,
     * no Unicode separators, and no numbers but short integers. Otherwise null.
     */
    @Nullable
    Bytes plainText() {
        int depth = 0;
        int at = start;
        do {
            switch (text[at]) {
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                case ',', ':' -> {}
                case 't', 'n' -> at += "true".length() - 1;
                case 'f' -> at += "false".length() - 1;
                case '"' -> {
                    at = Ascii.plainEnd(text, at + 1, text.length);
                    while (text[at] != '"' && text[at] != '\\' && text[at] != SEPARATORS_FIRST_BYTE) {
                        at++;
                    }
                    if (text[at] != '"') {
                        return null;
                    }
                }
                default -> {
                    int end = Ascii.digitsEnd(text, at + 1, text.length);
                    boolean isShortInteger = end - at <= SAFE_DIGITS && (end == text.length || endsLiteral(text[end]));
                    if (text[at] <= ' ' || !isShortInteger || (text[at] == '-' && text[at + 1] == '0')) {
                        return null;
                    }
                    at = end - 1;
                }
            }
            at++;
        } while (depth > 0);
        return new Bytes(Arrays.copyOfRange(text, start, at));
    }

    /** The values in an array or an object. */
    List<JsonValue> children() {
        List<JsonValue> children = new ArrayList<>();
        for (JsonValue child = first(); child != null; child = child.next()) {
            children.add(child);
        }
        return children;
    }

    /** The first value in an object that has a key. */
    @Nullable
    JsonValue member(Bytes key) {
        JsonValue child = text[start] == '{' ? first() : null;
        while (child != null && !child.hasKey(key)) {
            child = child.next();
        }
        return child;
    }

    /** As {@link #member}, but ASCII letters match in either case. */
    @Nullable
    JsonValue memberInAnyCase(Bytes key) {
        byte[] wanted = lowerCase(key);
        JsonValue child = text[start] == '{' ? first() : null;
        while (child != null && !Arrays.equals(lowerCase(child.key()), wanted)) {
            child = child.next();
        }
        return child;
    }

    private static byte[] lowerCase(Bytes key) {
        return Ascii.withCaseFlipped(key.array(), key.length(), 'A');
    }

    /** Counts from 1, or from the end if negative. */
    @Nullable
    JsonValue child(long position) {
        long index = position > 0 ? position - 1 : children().size() + position;
        JsonValue child = index < 0 ? null : first();
        for (long i = 0; i < index && child != null; i++) {
            child = child.next();
        }
        return child;
    }

    /** Decodes what lies between the quotes of a string. An unknown escape stands for its letter. */
    static Bytes unescape(byte[] text, int from, int to) {
        ByteArrayOutputStream output = new ByteArrayOutputStream(to - from);
        for (int i = from; i < to; ) {
            int unit = JsonValidator.codeUnit(text, i);
            if (unit >= 0) {
                StringBuilder units = new StringBuilder();
                for (; unit >= 0; unit = JsonValidator.codeUnit(text, i)) {
                    units.append((char) unit);
                    i += 6;
                }
                output.writeBytes(units.toString().getBytes(UTF_8));
            } else if (text[i] == '\\') {
                int control = "bfnrt".indexOf(text[i + 1]);
                output.write(control < 0 ? text[i + 1] : "\b\f\n\r\t".charAt(control));
                i += 2;
            } else {
                output.write(text[i++]);
            }
        }
        return new Bytes(output.toByteArray());
    }

    /** Where the string that starts at a position has its closing quote, or else where the text ends. */
    static int closingQuote(byte[] text, int from, int to) {
        int next = Ascii.find(text, from + 1, to, '"', '\\');
        while (next < to && text[next] == '\\') {
            next = Ascii.find(text, Math.min(next + 2, to), to, '"', '\\');
        }
        return next;
    }

    private boolean hasKey(Bytes key) {
        int stop = Ascii.find(text, keyStart + 1, text.length, '"', '\\');
        return text[stop] == '"'
                ? Arrays.equals(text, keyStart + 1, stop, key.array(), 0, key.length())
                : key().equals(key);
    }

    private Bytes stringAt(int from) {
        int stop = Ascii.find(text, from + 1, text.length, '"', '\\');
        return text[stop] == '"'
                ? new Bytes(Arrays.copyOfRange(text, from + 1, stop))
                : unescape(text, from + 1, closingQuote(text, from, text.length));
    }

    /** The first value in an array or an object. */
    @Nullable
    JsonValue first() {
        if (!isContainer()) {
            return null;
        }
        int inside = JsonValidator.skipSpace(text, start + 1);
        return text[inside] == '}' || text[inside] == ']' ? null : item(inside, text[start] == '{');
    }

    /** The next value in the same array or object. */
    @Nullable
    JsonValue next() {
        int after = JsonValidator.skipSpace(text, end(start));
        return text[after] == ',' ? item(JsonValidator.skipSpace(text, after + 1), keyStart != NO_KEY) : null;
    }

    private JsonValue item(int from, boolean hasKey) {
        if (!hasKey) {
            return new JsonValue(text, from, NO_KEY);
        }
        int colon = JsonValidator.skipSpace(text, end(from));
        return new JsonValue(text, JsonValidator.skipSpace(text, colon + 1), from);
    }

    private int end(int from) {
        int depth = 0;
        int next = from;
        do {
            switch (text[next]) {
                case '"' -> next = closingQuote(text, next, text.length);
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                default -> {
                    while (depth == 0 && next + 1 < text.length && !endsLiteral(text[next + 1])) {
                        next++;
                    }
                }
            }
            next++;
        } while (depth > 0);
        return next;
    }

    private static boolean endsLiteral(byte character) {
        return character == ',' || character == '}' || character == ']' || character <= ' ';
    }
}
