package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.parse.Token.Form;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits text into tokens, one at a time, so that the data after an INSERT is never read as SQL. */
public final class Lexer {
    private static final List<String> SYMBOLS = List.of(
            "<=>", "<=", ">=", "<>", "!=", "==", "||", "->", "::", "(", ")", "[", "]", "{", "}", ",", ".", ";", "*",
            "+", "-", "/", "%", "=", "<", ">", "?", ":", "^");

    /** Unicode's other spaces and invisible characters, which come with text that is copied from a page. */
    private static final List<String> WIDE_BLANKS =
            "\u0085\u00a0\u180e\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200c\u200d\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
                    .chars()
                    .mapToObj(blank -> new String(Character.toString(blank).getBytes(UTF_8), ISO_8859_1))
                    .toList();

    private static final String OPENING_QUOTE = "\u00e2\u0080\u0098";
    private static final String CLOSING_QUOTE = "\u00e2\u0080\u0099";
    private static final String OPENING_DOUBLE_QUOTE = "\u00e2\u0080\u009c";
    private static final String CLOSING_DOUBLE_QUOTE = "\u00e2\u0080\u009d";
    private static final Pattern HEREDOC_TAG = Pattern.compile("\\$\\w{0,64}\\$");

    private final Bytes text;
    private final byte[] bytes;
    private final boolean truncated;
    private @Nullable String characters;
    private int position;
    private boolean afterOperand;
    private boolean afterDot;

    /** @param truncated whether the request has more bytes than the text */
    public Lexer(Bytes text, boolean truncated) {
        this.text = text;
        this.bytes = text.array();
        this.truncated = truncated;
    }

    public Token next() {
        skipBlanks();
        Token token = read();
        afterOperand = (token.form() != Form.SYMBOL || token.is(")") || token.is("]")) && peek(0) == '.';
        afterDot = token.is(".");
        return token;
    }

    private Token read() {
        int start = position;
        int first = peek(0);
        if (first < 0) {
            return token(Form.END, start);
        }
        if (first == '\'') {
            return quoted(Form.STRING);
        }
        if (first == '`' || first == '"') {
            return quoted(Form.QUOTED_NAME);
        }
        if (isDigit(first) || (first == '.' && isDigit(peek(1)) && !afterOperand)) {
            return number();
        }
        if ("xXbB".indexOf(first) >= 0 && peek(1) == '\'') {
            return spelledBytes((first | 0x20) == 'x' ? 4 : 1);
        }
        Matcher tag = first == '$' ? HEREDOC_TAG.matcher(characters()).region(start, bytes.length) : null;
        if (tag != null && tag.lookingAt()) {
            position = tag.end();
            return verbatim(Form.STRING, start, tag.group());
        }
        if (skip(OPENING_QUOTE)) {
            return verbatim(Form.STRING, start, CLOSING_QUOTE);
        }
        if (skip(OPENING_DOUBLE_QUOTE)) {
            return verbatim(Form.QUOTED_NAME, start, CLOSING_DOUBLE_QUOTE);
        }
        if (isWordPart(first)) {
            skipWord();
            return token(Form.WORD, start);
        }
        for (String symbol : SYMBOLS) {
            if (skip(symbol)) {
                return token(Form.SYMBOL, start);
            }
        }
        throw error(start, "Unrecognized character. Put a name that holds it in backquotes");
    }

    /** After a dot, only digits are read, so that {@code t.1.2} is two tuple accesses and not the number 1.2. */
    private Token number() {
        int start = position;
        if (afterDot) {
            skipDigits();
        } else if (peek(0) == '0' && "xXbB".indexOf(peek(1)) >= 0) {
            skipWord();
        } else {
            skipDigits();
            if (skip(".")) {
                skipDigits();
            }
            int sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
            if ((peek(0) == 'e' || peek(0) == 'E') && isDigit(peek(1 + sign))) {
                position += 1 + sign;
                skipDigits();
            }
        }
        if (isWordPart(peek(0)) && isDigit(bytes[position - 1])) {
            skipWord();
            return token(Form.WORD, start);
        }
        return token(Form.NUMBER, start);
    }

    /** {@code x'4142'} or {@code b'01000001'}. The first byte may have fewer digits. */
    private Token spelledBytes(int bitsPerDigit) {
        int start = position++;
        String digits = quoted(Form.STRING).text();
        byte[] value = new byte[(digits.length() * bitsPerDigit + 7) / 8];
        for (int i = 0; i < digits.length(); i++) {
            int digit = Character.digit(digits.charAt(digits.length() - 1 - i), 1 << bitsPerDigit);
            if (digit < 0) {
                throw error(
                        start,
                        "This string may hold only " + (bitsPerDigit == 1 ? "binary" : "hexadecimal") + " digits");
            }
            int bit = i * bitsPerDigit;
            value[value.length - 1 - bit / 8] |= (byte) (digit << (bit % 8));
        }
        return new Token(Form.STRING, new Bytes(value), start, position);
    }

    /** The rest of a heredoc, or of text in typographic quotes. Neither has escapes. */
    private Token verbatim(Form form, int start, String closing) {
        int first = position;
        int end = characters().indexOf(closing, first);
        if (end < 0) {
            throw error(start, "This " + new String(bytes, start, first - start, UTF_8) + " is never closed");
        }
        position = end + closing.length();
        return new Token(form, new Bytes(Arrays.copyOfRange(bytes, first, end)), start, position);
    }

    /** The text, with one character for each byte so that offsets stay the same. */
    private String characters() {
        characters = characters == null ? new String(bytes, ISO_8859_1) : characters;
        return characters;
    }

    private Token quoted(Form form) {
        int start = position;
        int quote = bytes[position++];
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        while (true) {
            int next = peek(0);
            if (next < 0) {
                throw error(start, "This quote is never closed");
            }
            position++;
            if (next == '\\' && peek(0) >= 0) {
                unescape(value);
            } else if (next != quote) {
                value.write(next);
            } else if (peek(0) == quote) {
                value.write(bytes[position++]);
            } else {
                return new Token(form, new Bytes(value.toByteArray()), start, position);
            }
        }
    }

    /** An unknown escape keeps its backslash, which patterns such as {@code '\d'} rely on. */
    private void unescape(ByteArrayOutputStream value) {
        int escaped = peek(0);
        position++;
        int control = "abefnrtv0".indexOf(escaped);
        if (control >= 0) {
            value.write("\007\b\033\f\n\r\t\013\0".charAt(control));
        } else if (escaped == 'x' && HexFormat.isHexDigit(peek(0)) && HexFormat.isHexDigit(peek(1))) {
            value.write(HexFormat.fromHexDigit(peek(0)) << 4 | HexFormat.fromHexDigit(peek(1)));
            position += 2;
        } else if (escaped != 'N') {
            if ("\\'\"`/=".indexOf(escaped) < 0 && escaped >= ' ') {
                value.write('\\');
            }
            value.write(escaped);
        }
    }

    private void skipBlanks() {
        while (true) {
            int start = position;
            if (peek(0) == ' ' || (peek(0) >= '\t' && peek(0) <= '\r')) {
                position++;
            } else if (skip("--") || skip("//") || skip("# ") || skip("#!")) {
                while (peek(0) >= 0 && peek(0) != '\n') {
                    position++;
                }
            } else if (skip("/*")) {
                skipComment(start);
            } else if (peek(0) < 0x80 || WIDE_BLANKS.stream().noneMatch(this::skip)) {
                return;
            }
        }
    }

    private void skipComment(int start) {
        for (int depth = 1; depth > 0; ) {
            if (peek(0) < 0) {
                throw error(start, "This comment is never closed");
            } else if (skip("/*")) {
                depth++;
            } else if (skip("*/")) {
                depth--;
            } else {
                position++;
            }
        }
    }

    private void skipDigits() {
        while (isDigit(peek(0)) || (peek(0) == '_' && isDigit(peek(1)))) {
            position++;
        }
    }

    private void skipWord() {
        while (isWordPart(peek(0))) {
            position++;
        }
    }

    /** Each character of the spelling stands for one byte. */
    private boolean skip(String spelling) {
        for (int i = 0; i < spelling.length(); i++) {
            if (peek(i) != spelling.charAt(i)) {
                return false;
            }
        }
        position += spelling.length();
        return true;
    }

    private int peek(int ahead) {
        if (position + ahead < bytes.length) {
            return bytes[position + ahead] & 0xFF;
        }
        if (truncated) {
            throw new PenstockException(
                    SYNTAX_ERROR,
                    "Max query size exceeded: a statement may have %d bytes, not counting the data of an INSERT"
                            .formatted(bytes.length));
        }
        return -1;
    }

    private Token token(Form form, int start) {
        return new Token(form, new Bytes(Arrays.copyOfRange(bytes, start, position)), start, position);
    }

    private PenstockException error(int offset, String message) {
        return new SourcePosition(text, offset).error(SYNTAX_ERROR, "Syntax error: " + message);
    }

    private static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    private static boolean isWordPart(int character) {
        return isDigit(character)
                || character == '_'
                || character == '$'
                || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
    }
}
