package dev.penstock.internal.sql.function.search;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import org.jspecify.annotations.Nullable;

/** A pattern of LIKE or ILIKE. One that is only a literal, with or without {@code %} around it, needs no regexp. */
final class LikePattern {
    private static final String SPECIAL = "\\^$.[]|()?*+{}";

    private final boolean openStart;
    private final boolean openEnd;
    private final Bytes literal;
    private final @Nullable Regexp regexp;

    LikePattern(Bytes pattern, boolean ignoresCase) {
        String raw = StringTerms.raw(pattern);
        StringBuilder plain = new StringBuilder();
        StringBuilder expression = new StringBuilder();
        boolean hasWildcard = false;
        boolean afterPercent = false;
        for (int i = 0; i < raw.length(); i++) {
            char character = raw.charAt(i);
            if (character == '%') {
                afterPercent = true;
                continue;
            }
            if (afterPercent && !expression.isEmpty()) {
                expression.append(".*");
                hasWildcard = true;
            }
            afterPercent = false;
            if (character == '_') {
                expression.append('.');
                hasWildcard = true;
                continue;
            }
            if (character == '\\' && i + 1 == raw.length()) {
                throw new DataException(
                        CANNOT_PARSE_ESCAPE_SEQUENCE, "A LIKE pattern cannot end in a lone backslash. Double it");
            }
            if (character == '\\' && "%_\\".indexOf(raw.charAt(i + 1)) >= 0) {
                character = raw.charAt(++i);
            }
            plain.append(character);
            expression.append(SPECIAL.indexOf(character) >= 0 ? "\\" : "").append(character);
        }
        openStart = raw.startsWith("%");
        openEnd = afterPercent;
        literal = StringTerms.bytes(plain.toString());
        String anchored = (ignoresCase ? "(?i)" : "") + (openStart ? "" : "^") + expression + (openEnd ? "" : "$");
        regexp = hasWildcard || ignoresCase ? Regexp.compile(StringTerms.bytes(anchored)) : null;
    }

    boolean matches(Bytes text) {
        return regexp == null ? hasLiteral(text.array(), 0, text.length()) : regexp.isFoundIn(text);
    }

    private boolean hasLiteral(byte[] text, int from, int to) {
        int length = literal.length();
        if (length > to - from || (!openStart && !openEnd && length < to - from)) {
            return false;
        }
        return Ascii.indexOf(text, openStart && !openEnd ? to - length : from, openStart ? to : from + length, literal)
                >= 0;
    }

    Term test(Term text) {
        if (regexp != null) {
            return Terms.condition("regexp_matches({0}, {1})", text, regexp.operand());
        }
        String atStart = openEnd ? "prefix({0}, {1})" : "{0} = {1}";
        String anywhere = openEnd ? "contains({0}, {1})" : "suffix({0}, {1})";
        Term needle = new Constant(STRING, literal);
        Term general =
                Terms.kernel(UINT8, Kernels.bytesToLong((data, from, to) -> hasLiteral(data, from, to) ? 1 : 0), text);
        return StringTerms.isValidUtf8(literal)
                ? Terms.withKernel(Terms.condition(openStart ? anywhere : atStart, text, needle), general)
                : general;
    }
}
