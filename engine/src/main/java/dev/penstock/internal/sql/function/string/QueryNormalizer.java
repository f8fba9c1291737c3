package dev.penstock.internal.sql.function.string;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.hash.SipHash;

/**
 * Reduces SQL text to what similar queries have in common, by ClickHouse's rules: a literal or a list of them becomes a
 * placeholder, and so does a name that looks generated. The result ends where the text stops being tokens.
 */
public final class QueryNormalizer {
    /** The length of a UUID. */
    private static final int GENERATED_NAME_BYTES = 36;

    private static final int GENERATED_NAME_DIGITS = 3;

    /** The text for people, or the bytes that are hashed, which have no blanks. */
    private enum Form {
        TEXT("?", "..", "`?`", " "),
        HASHED("\0", "\0", "\1", "");

        private final String literal;
        private final String moreLiterals;
        private final String name;
        private final String blank;

        Form(String literal, String moreLiterals, String name, String blank) {
            this.literal = literal;
            this.moreLiterals = moreLiterals;
            this.name = name;
            this.blank = blank;
        }
    }

    private final QueryTokens tokens;
    private final Form form;
    private final boolean keepsNames;
    private final BytesColumn result;

    private QueryNormalizer(QueryTokens tokens, Form form, boolean keepsNames, BytesColumn result) {
        this.tokens = tokens;
        this.form = form;
        this.keepsNames = keepsNames;
        this.result = result;
    }

    static void normalize(byte[] data, int from, int to, boolean keepsNames, BytesColumn result) {
        new QueryNormalizer(new QueryTokens(data, from, to), Form.TEXT, keepsNames, result).writeAll();
    }

    public static long hash(byte[] data, int from, int to, boolean keepsNames) {
        BytesColumn hashed = BytesColumn.withCapacity(1, to - from);
        new QueryNormalizer(new QueryTokens(data, from, to), Form.HASHED, keepsNames, hashed).writeAll();
        hashed.endValue();
        return SipHash.of(hashed.data(), hashed.start(0), hashed.end(0));
    }

    private void writeAll() {
        if (tokens.kind() == QueryTokens.Kind.BLANKS) {
            tokens.advance();
        }
        while (tokens.kind() != QueryTokens.Kind.END) {
            if (tokens.kind() == QueryTokens.Kind.LITERAL) {
                writeLiterals();
            } else {
                writeToken();
                tokens.advance();
            }
        }
    }

    private void writeToken() {
        if (tokens.kind() == QueryTokens.Kind.BLANKS) {
            result.writeAscii(form.blank);
        } else if (tokens.kind() == QueryTokens.Kind.NAME && !keepsNames && looksGenerated()) {
            result.writeAscii(form.name);
        } else {
            result.write(tokens.data(), tokens.start(), tokens.end());
        }
    }

    /** Takes literals, with the commas and blanks between them and after them. */
    private void writeLiterals() {
        int count = 0;
        boolean endsWithComma = false;
        boolean endsWithBlank = false;
        for (; ; tokens.advance()) {
            if (tokens.kind() == QueryTokens.Kind.LITERAL) {
                count++;
                endsWithComma = false;
                endsWithBlank = false;
            } else if (tokens.kind() == QueryTokens.Kind.BLANKS) {
                endsWithBlank = true;
            } else if (tokens.isSymbol(',')) {
                endsWithComma = true;
            } else if (!(form == Form.TEXT && endsWithComma && (tokens.isSymbol('-') || tokens.isSymbol('+')))) {
                break;
            }
        }
        result.writeAscii(form.literal
                + (count > 1 ? form.moreLiterals : "")
                + (endsWithComma ? "," : "")
                + (endsWithBlank ? form.blank : ""));
    }

    private boolean looksGenerated() {
        int digits = 0;
        for (int at = tokens.start(); at < tokens.end(); at++) {
            if (QueryTokens.isSpace(tokens.data()[at])) {
                return true;
            }
            digits += QueryTokens.isDigit(tokens.data()[at]) ? 1 : 0;
        }
        return digits >= GENERATED_NAME_DIGITS || tokens.end() - tokens.start() >= GENERATED_NAME_BYTES;
    }
}
