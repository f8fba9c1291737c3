package dev.penstock.internal.sql.function.string;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Walks over any bytes as ClickHouse's lexer would, for {@link QueryNormalizer}. Unlike the parser's lexer, it copies and
 * decodes nothing, gives blanks as tokens, and takes a mistake for the end.
 */
final class QueryTokens {
    enum Kind {
        /** White space and comments, as many as follow each other. */
        BLANKS,
        LITERAL,
        NAME,
        /** A word right before a parenthesis. */
        FUNCTION,
        SYMBOL,
        END
    }

    private static final String SYMBOLS = "()[]{},;.*+-/%=<>?:^|@";
    private static final List<String> LONG_SYMBOLS = List.of("!=", "->", "\\G");
    private static final List<String> LINE_COMMENTS = List.of("--", "//", "# ", "#!");

    // Characters beyond ASCII, as their bytes.
    private static final List<String> WIDE_SPACES = List.of("\u00c2\u00a0", "\u00ef\u00bb\u00bf");
    private static final String OPENING_QUOTE = "\u00e2\u0080\u0098";
    private static final String CLOSING_QUOTE = "\u00e2\u0080\u0099";
    private static final String OPENING_DOUBLE_QUOTE = "\u00e2\u0080\u009c";
    private static final String CLOSING_DOUBLE_QUOTE = "\u00e2\u0080\u009d";

    private final byte[] data;
    private final int textStart;
    private final int limit;
    private int start;
    private int end;
    private Kind kind = Kind.BLANKS;

    /** Whether a dot here would take an element of what came before, and not begin a fraction. */
    private boolean afterOperand;

    private boolean afterDot;

    /** It stands at the first token. */
    QueryTokens(byte[] data, int from, int to) {
        this.data = data;
        this.textStart = from;
        this.limit = to;
        this.end = from;
        advance();
    }

    byte[] data() {
        return data;
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    Kind kind() {
        return kind;
    }

    boolean isSymbol(char symbol) {
        return kind == Kind.SYMBOL && end - start == 1 && data[start] == symbol;
    }

    void advance() {
        start = end;
        kind = read();
        if (kind != Kind.BLANKS) {
            boolean isNumber = kind == Kind.LITERAL && (isDigit(data[start]) || data[start] == '.');
            afterOperand = isNumber || kind == Kind.NAME || isSymbol(')') || isSymbol(']');
            afterDot = isSymbol('.');
        }
    }

    private Kind read() {
        skipBlanks();
        int first = peek(0);
        if (end > start || first < 0) {
            return end > start ? Kind.BLANKS : Kind.END;
        }
        if (first == '\'' || first == '"' || first == '`') {
            return quoted(first == '\'' ? Kind.LITERAL : Kind.NAME);
        }
        if (isDigit(first) || (first == '.' && (start == textStart || (isDigit(peek(1)) && !afterOperand)))) {
            return number();
        }
        if ("xXbB".indexOf(first) >= 0 && peek(1) == '\'') {
            end += 2;
            skipWhile((first | 0x20) == 'x' ? HexFormat::isHexDigit : digit -> digit == '0' || digit == '1');
            return skip("'") ? Kind.LITERAL : Kind.END;
        }
        if (first == '$' && skipHeredoc()) {
            return Kind.LITERAL;
        }
        if (isWordPart(first)) {
            return word();
        }
        if (skip(OPENING_QUOTE)) {
            return skipPast(CLOSING_QUOTE) ? Kind.LITERAL : Kind.END;
        }
        if (skip(OPENING_DOUBLE_QUOTE)) {
            return skipPast(CLOSING_DOUBLE_QUOTE) ? Kind.NAME : Kind.END;
        }
        if (skipAny(LONG_SYMBOLS)) {
            return Kind.SYMBOL;
        }
        boolean opensComment = first == '/' && peek(1) == '*';
        end++;
        return SYMBOLS.indexOf(first) >= 0 && !opensComment ? Kind.SYMBOL : Kind.END;
    }

    private void skipBlanks() {
        while (true) {
            if (isSpace(peek(0))) {
                end++;
            } else if (skipAny(LINE_COMMENTS)) {
                skipWhile(character -> character != '\n');
            } else if (!skipAny(WIDE_SPACES) && !skipComment()) {
                return;
            }
        }
    }

    /** Comments nest. One that is never closed is not skipped. */
    private boolean skipComment() {
        int opening = end;
        for (int depth = skip("/*") ? 1 : 0; depth > 0; ) {
            if (end == limit) {
                end = opening;
                break;
            } else if (skip("/*")) {
                depth++;
            } else if (skip("*/")) {
                depth--;
            } else {
                end++;
            }
        }
        return end > opening;
    }

    private Kind quoted(Kind closed) {
        int quote = data[end++];
        while (end < limit) {
            boolean isEscape = peek(0) == '\\' || (peek(0) == quote && peek(1) == quote);
            if (!isEscape && peek(0) == quote) {
                end++;
                return closed;
            }
            end += isEscape ? 2 : 1;
        }
        return Kind.END;
    }

    private boolean skipHeredoc() {
        end++;
        skipWhile(character -> character != '$' && isWordPart(character));
        if (skip("$") && skipPast(new String(data, start, end - start, ISO_8859_1))) {
            return true;
        }
        end = start;
        return false;
    }

    private Kind number() {
        boolean isHex = !afterDot && peek(0) == '0' && (peek(1) | 0x20) == 'x' && HexFormat.isHexDigit(peek(2));
        boolean isBinary = !afterDot && peek(0) == '0' && (peek(1) | 0x20) == 'b' && (peek(2) | 1) == '1';
        IntPredicate digits = isHex ? HexFormat::isHexDigit : QueryTokens::isDigit;
        end += isHex || isBinary ? 2 : 0;
        skipDigits(digits);
        if (!afterDot || data[start] == '.') {
            if (skip(".")) {
                skipDigits(digits);
            }
            if ((peek(0) | 0x20) == (isHex ? 'p' : 'e') && peek(1) >= 0) {
                end += (peek(1) == '+' || peek(1) == '-') && peek(2) >= 0 ? 2 : 1;
                skipDigits(QueryTokens::isDigit);
            }
        }
        if (!isWordPart(peek(0)) || peek(0) == '$' || data[start] == '.') {
            return Kind.LITERAL;
        }
        // A name may begin with digits, but has no dot and no sign.
        int numberEnd = end;
        end = start;
        Kind name = word();
        return end > numberEnd ? name : Kind.END;
    }

    private void skipDigits(IntPredicate digits) {
        while (digits.test(peek(0)) || (peek(0) == '_' && digits.test(peek(1)) && digits.test(data[end - 1]))) {
            end++;
        }
    }

    private Kind word() {
        skipWhile(QueryTokens::isWordPart);
        return peek(0) == '(' ? Kind.FUNCTION : Kind.NAME;
    }

    private void skipWhile(IntPredicate test) {
        while (end < limit && test.test(peek(0))) {
            end++;
        }
    }

    private boolean skipPast(String closing) {
        for (; end < limit; end++) {
            if (skip(closing)) {
                return true;
            }
        }
        return false;
    }

    private boolean skipAny(List<String> spellings) {
        for (String spelling : spellings) {
            if (skip(spelling)) {
                return true;
            }
        }
        return false;
    }

    private boolean skip(String spelling) {
        for (int i = 0; i < spelling.length(); i++) {
            if (peek(i) != spelling.charAt(i)) {
                return false;
            }
        }
        end += spelling.length();
        return true;
    }

    private int peek(int ahead) {
        return end + ahead < limit ? data[end + ahead] & 0xFF : -1;
    }

    static boolean isSpace(int character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    private static boolean isWordPart(int character) {
        return isDigit(character)
                || character == '_'
                || character == '$'
                || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
    }
}
