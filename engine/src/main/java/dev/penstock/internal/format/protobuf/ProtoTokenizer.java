package dev.penstock.internal.format.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits the text of a {@code .proto} file into tokens, by protoc's rules, and gives the values of its literals. */
final class ProtoTokenizer {
    enum Kind {
        IDENTIFIER,
        INTEGER,
        FLOAT,
        STRING,
        SYMBOL,
        END
    }

    private static final int LONGEST_INTEGER = 400;
    private static final int LONGEST_EXCERPT = 40;

    private static final CharMatcher SPACE = CharMatcher.anyOf(" \t\n\r\f\u000B");
    private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_]\\w*+");

    /** All that looks like one number. It is then held against the two spellings below. */
    private static final Pattern NUMBER = Pattern.compile("0[xX]\\w*+|\\.?\\d[\\d.]*+(?:[eE][+-]?)?\\w*+");

    private static final Pattern INTEGER = Pattern.compile("0[xX]\\p{XDigit}++|0[0-7]*+|[1-9]\\d*+");
    private static final Pattern FLOAT =
            Pattern.compile("(?:(?:0|[1-9]\\d*+)(?:\\.\\d*+)?|\\.\\d++)(?:[eE][+-]?\\d++)?");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:(?<octal>[0-7]{1,3})|[xX](?<hex>\\p{XDigit}{1,2})"
            + "|u[dD][89abAB]\\p{XDigit}{2}\\\\u[dD][c-fC-F]\\p{XDigit}{2}"
            + "|u\\p{XDigit}{4}|U00(?:0\\p{XDigit}|10)\\p{XDigit}{4}|(?<letter>[abfnrtv\\\\?'\"]))");
    private static final String ESCAPE_LETTERS = "abfnrtv\\?'\"";
    private static final String ESCAPED = "\u0007\b\f\n\r\t\u000B\\?'\"";

    private final String fileName;
    private final String text;
    private final Matcher matcher;
    private final ByteArrayOutputStream literal = new ByteArrayOutputStream();

    /** The token that comes next. */
    private Kind kind = Kind.END;

    private int start;
    private int end;

    ProtoTokenizer(String fileName, String text) {
        this.fileName = fileName;
        this.text = text;
        matcher = IDENTIFIER.matcher(text);
        end = text.startsWith("\uFEFF") ? 1 : 0;
        advance();
    }

    Kind kind() {
        return kind;
    }

    /** Whether a keyword or a symbol comes next. */
    boolean isAt(String token) {
        return end - start == token.length() && text.startsWith(token, start);
    }

    boolean accept(String token) {
        boolean found = isAt(token);
        if (found) {
            advance();
        }
        return found;
    }

    void expect(String token) {
        if (!accept(token)) {
            throw expected("'" + token + "'");
        }
    }

    /** Takes the next token as it is written. */
    String take(Kind wanted, String description) {
        if (kind != wanted) {
            throw expected(description);
        }
        String token = text.substring(start, end);
        advance();
        return token;
    }

    String identifier() {
        return take(Kind.IDENTIFIER, "a name");
    }

    /** An integer without a sign. A zero in front makes it octal. */
    BigInteger integer() {
        if (kind == Kind.INTEGER && end - start > LONGEST_INTEGER) {
            throw error("the number has more than " + LONGEST_INTEGER + " digits");
        }
        String digits = take(Kind.INTEGER, "an integer");
        return digits.startsWith("0x") || digits.startsWith("0X")
                ? new BigInteger(digits.substring(2), 16)
                : new BigInteger(digits, digits.startsWith("0") ? 8 : 10);
    }

    /** The bytes of a string, joined with those of the strings that follow it directly. */
    Bytes string() {
        if (kind != Kind.STRING) {
            throw expected("a string");
        }
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        while (kind == Kind.STRING) {
            joined.writeBytes(literal.toByteArray());
            advance();
        }
        return new Bytes(joined.toByteArray());
    }

    void advance() {
        start = afterSpaceAndComments(end);
        if (start == text.length()) {
            kind = Kind.END;
            end = start;
        } else if (matches(IDENTIFIER, start)) {
            kind = Kind.IDENTIFIER;
            end = matcher.end();
        } else if (matches(NUMBER, start)) {
            end = matcher.end();
            kind = numberKind(text.substring(start, end));
        } else if (text.charAt(start) == '"' || text.charAt(start) == '\'') {
            kind = Kind.STRING;
            end = readLiteral(text.charAt(start));
        } else if (text.charAt(start) > ' ' && text.charAt(start) <= '~') {
            kind = Kind.SYMBOL;
            end = start + 1;
        } else {
            throw error("the character U+%04X can only be in a string or a comment".formatted(text.codePointAt(start)));
        }
    }

    private Kind numberKind(String number) {
        if (INTEGER.matcher(number).matches()) {
            return Kind.INTEGER;
        }
        if (FLOAT.matcher(number).matches()) {
            return Kind.FLOAT;
        }
        throw error(excerpt() + " is no number. One that starts with a zero is octal");
    }

    private boolean matches(Pattern pattern, int from) {
        return matcher.usePattern(pattern).region(from, text.length()).lookingAt();
    }

    private int afterSpaceAndComments(int from) {
        int at = from;
        while (at < text.length()) {
            if (SPACE.matches(text.charAt(at))) {
                at++;
            } else if (text.startsWith("//", at)) {
                int lineEnd = text.indexOf('\n', at);
                at = lineEnd < 0 ? text.length() : lineEnd;
            } else if (text.startsWith("/*", at)) {
                int close = text.indexOf("*/", at + 2);
                if (close < 0) {
                    throw error(at, "the comment does not end");
                }
                at = close + 2;
            } else {
                break;
            }
        }
        return at;
    }

    /** Returns the position after the closing quote. */
    private int readLiteral(char quote) {
        literal.reset();
        int plainFrom = start + 1;
        for (int at = plainFrom; at < text.length() && text.charAt(at) != '\n'; ) {
            char next = text.charAt(at);
            if (next != quote && next != '\\') {
                at++;
                continue;
            }
            literal.writeBytes(text.substring(plainFrom, at).getBytes(UTF_8));
            if (next == quote) {
                return at + 1;
            }
            at = readEscape(at);
            plainFrom = at;
        }
        throw error("the string does not end on its line");
    }

    /** An octal or hexadecimal escape is one byte, and a Unicode escape is a character in UTF-8. */
    private int readEscape(int from) {
        if (!matches(ESCAPE, from)) {
            throw error(from, "the string has an invalid escape");
        }
        String escape = matcher.group();
        if (matcher.group("octal") != null) {
            literal.write(Integer.parseInt(escape.substring(1), 8));
        } else if (matcher.group("hex") != null) {
            literal.write(Integer.parseInt(escape.substring(2), 16));
        } else if (matcher.group("letter") != null) {
            literal.write(ESCAPED.charAt(ESCAPE_LETTERS.indexOf(escape.charAt(1))));
        } else {
            StringBuilder character = new StringBuilder();
            for (String unit : escape.substring(2).split("\\\\u", -1)) {
                character.appendCodePoint(Integer.parseInt(unit, 16));
            }
            literal.writeBytes(character.toString().getBytes(UTF_8));
        }
        return matcher.end();
    }

    PenstockException expected(String description) {
        return error("expected " + description + ", and found " + (kind == Kind.END ? "the end" : excerpt()));
    }

    private String excerpt() {
        return SqlQuoting.string(text.substring(start, Math.min(end, start + LONGEST_EXCERPT)));
    }

    /** An error at the token that comes next. */
    PenstockException error(String complaint) {
        return error(start, complaint);
    }

    private PenstockException error(int at, String complaint) {
        int line = 1 + CharMatcher.is('\n').countIn(text.substring(0, at));
        int column = at - text.lastIndexOf('\n', at - 1);
        return ProtoFileWithImports.broken("%s, line %d, column %d: %s".formatted(fileName, line, column, complaint));
    }
}
