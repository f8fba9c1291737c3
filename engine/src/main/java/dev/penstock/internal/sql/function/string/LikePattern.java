package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pattern of LIKE or ILIKE. One that is only a literal, with or without {@code %} around it, needs no regexp. */
final class LikePattern {
    private static final String SPECIAL = "\\^$.[]|()?*+{}";

    private final boolean openStart;
    private final boolean openEnd;
    private final String literal;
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
        literal = plain.toString();
        String anchored = (ignoresCase ? "(?i)" : "") + (openStart ? "" : "^") + expression + (openEnd ? "" : "$");
        regexp = hasWildcard || ignoresCase ? Regexp.compile(StringTerms.bytes(anchored)) : null;
    }

    boolean matches(Bytes text) {
        if (regexp != null) {
            return regexp.isFoundIn(text);
        }
        String raw = StringTerms.raw(text);
        if (openStart) {
            return openEnd ? raw.contains(literal) : raw.endsWith(literal);
        }
        return openEnd ? raw.startsWith(literal) : raw.equals(literal);
    }

    Term test(Term text) {
        if (regexp != null) {
            return Terms.condition("regexp_matches({0}, {1})", text, regexp.operand());
        }
        String atStart = openEnd ? "prefix({0}, {1})" : "{0} = {1}";
        String anywhere = openEnd ? "contains({0}, {1})" : "suffix({0}, {1})";
        Term needle = new Constant(STRING, StringTerms.bytes(literal));
        return StringTerms.ifValidUtf8(
                List.of(needle),
                Terms.condition(openStart ? anywhere : atStart, text, needle),
                StringTerms.java(UINT8, List.of(text), row -> matches(row.bytes(0))));
    }
}
