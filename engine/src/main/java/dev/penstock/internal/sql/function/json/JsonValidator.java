package dev.penstock.internal.sql.function.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.format.text.Ascii;
import org.jspecify.annotations.Nullable;

/**
 * Accepts strict JSON in UTF-8 whose numbers fit a Float64. ClickHouse also refuses an integer beyond 64 bits.
 * Each method takes the position where something starts, and gives that where it ends.
 */
final class JsonValidator {
    static final int INVALID = -1;

    private static final int MAXIMUM_DEPTH = 1024;

    /** A number of this many characters, with no exponent, fits its type. */
    private static final int SAFE_LENGTH = 18;

    private JsonValidator() {}

    /** Where the value of a document starts. If that is an object, its members are noted. A zero byte must follow the range. */
    static int start(byte[] text, int from, int to, JsonMembers members) {
        boolean hasOrderMark = at(text, from) == 0xEF && at(text, from + 1) == 0xBB && at(text, from + 2) == 0xBF;
        int start = skipSpace(text, hasOrderMark ? from + 3 : from);
        int end = at(text, start) == '{' ? container(text, start, '}', 1, members) : value(text, start, 1);
        return end != INVALID && skipSpace(text, end) == to ? start : INVALID;
    }

    static int skipSpace(byte[] text, int from) {
        int next = from;
        while (next < text.length
                && (text[next] == ' ' || text[next] == '\n' || text[next] == '\r' || text[next] == '\t')) {
            next++;
        }
        return next;
    }

    /** The value of the Unicode escape at a position, or a negative number if none is there. */
    static int codeUnit(byte[] text, int from) {
        int unit = at(text, from) == '\\' && at(text, from + 1) == 'u' ? 0 : INVALID;
        for (int i = 2; i < 6; i++) {
            unit = unit << 4 | Ascii.hexDigit(at(text, from + i));
        }
        return unit;
    }

    private static int value(byte[] text, int from, int depth) {
        return switch (at(text, from)) {
            case '"' -> string(text, from);
            case '{' -> container(text, from, '}', depth, null);
            case '[' -> container(text, from, ']', depth, null);
            case 't' -> word(text, from, "true");
            case 'f' -> word(text, from, "false");
            case 'n' -> word(text, from, "null");
            default -> number(text, from);
        };
    }

    private static int container(byte[] text, int from, char closing, int depth, @Nullable JsonMembers members) {
        int next = skipSpace(text, from + 1);
        if (at(text, next) == closing) {
            return next + 1;
        }
        while (depth < MAXIMUM_DEPTH) {
            next = closing == '}' ? key(text, next, members) : next;
            next = next == INVALID ? INVALID : value(text, next, depth + 1);
            if (next == INVALID) {
                return INVALID;
            }
            next = skipSpace(text, next);
            if (at(text, next) != ',') {
                return at(text, next) == closing ? next + 1 : INVALID;
            }
            next = skipSpace(text, next + 1);
        }
        return INVALID;
    }

    private static int key(byte[] text, int from, @Nullable JsonMembers members) {
        int end = at(text, from) == '"' ? string(text, from) : INVALID;
        if (end == INVALID) {
            return INVALID;
        }
        int colon = skipSpace(text, end);
        if (at(text, colon) != ':') {
            return INVALID;
        }
        int value = skipSpace(text, colon + 1);
        if (members != null) {
            members.add(text, from, end, value);
        }
        return value;
    }

    private static int string(byte[] text, int from) {
        int next = from + 1;
        while (next != INVALID && next < text.length) {
            next = Ascii.plainEnd(text, next, text.length - 1);
            byte character = text[next];
            if (character == '"') {
                return next + 1;
            }
            if (character == '\\') {
                next = escape(text, next);
            } else {
                next = character >= ' ' ? next + 1 : wideCharacter(text, next);
            }
        }
        return INVALID;
    }

    private static int escape(byte[] text, int from) {
        if (at(text, from + 1) != 'u') {
            return "\"\\/bfnrt".indexOf(at(text, from + 1)) >= 0 ? from + 2 : INVALID;
        }
        int unit = codeUnit(text, from);
        if (unit < 0 || Character.isLowSurrogate((char) unit)) {
            return INVALID;
        }
        if (!Character.isHighSurrogate((char) unit)) {
            return from + 6;
        }
        int low = codeUnit(text, from + 6);
        return low >= 0 && Character.isLowSurrogate((char) low) ? from + 12 : INVALID;
    }

    private static int wideCharacter(byte[] text, int from) {
        int length = InvalidUtf8Escapes.validLength(text, from, text.length);
        return length > 0 ? from + length : INVALID;
    }

    private static int word(byte[] text, int from, String word) {
        for (int i = 1; i < word.length(); i++) {
            if (at(text, from + i) != word.charAt(i)) {
                return INVALID;
            }
        }
        return from + word.length();
    }

    private static int number(byte[] text, int from) {
        int first = at(text, from) == '-' ? from + 1 : from;
        int whole = at(text, first) == '0' ? first + 1 : digits(text, first);
        int fraction = whole != INVALID && at(text, whole) == '.' ? digits(text, whole + 1) : whole;
        int end = fraction;
        if (fraction != INVALID && Ascii.lowerCase(at(text, fraction)) == 'e') {
            int sign = at(text, fraction + 1);
            end = digits(text, fraction + (sign == '+' || sign == '-' ? 2 : 1));
        }
        if (end == INVALID || (end == fraction && whole - from <= SAFE_LENGTH)) {
            return end;
        }
        return Double.isFinite(Double.parseDouble(new String(text, from, end - from, US_ASCII))) ? end : INVALID;
    }

    private static int digits(byte[] text, int from) {
        int end = Ascii.digitsEnd(text, from, text.length);
        return end > from ? end : INVALID;
    }

    /** Beyond the end is a zero, which JSON allows nowhere. */
    private static int at(byte[] text, int position) {
        return position < text.length ? text[position] & 0xFF : 0;
    }
}
