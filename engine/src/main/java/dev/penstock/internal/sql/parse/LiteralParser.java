package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;

/** Reads numbers, strings and the words that are values. */
final class LiteralParser {
    private static final int LONGEST_INTEGER = 80;

    private LiteralParser() {}

    /** Takes a literal if one is next. A minus sign before a number is part of it. */
    static Optional<Literal> accept(TokenStream tokens) {
        SourcePosition place = tokens.place();
        boolean negative = tokens.at("-");
        int ahead = negative ? 1 : 0;
        Token token = tokens.peek(ahead);
        Object value;
        if (token.form() == Token.Form.NUMBER) {
            value = number(token.text().replace("_", "").toLowerCase(Locale.ROOT), negative, place);
        } else if (token.is("inf") || token.is("infinity") || token.is("nan")) {
            value = token.is("nan") ? Double.NaN : negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        } else if (!negative && token.form() == Token.Form.STRING) {
            value = token.value();
        } else if (!negative && (token.is("true") || token.is("false"))) {
            value = token.is("true");
        } else if (!negative && token.is("NULL")) {
            value = null;
        } else {
            return Optional.empty();
        }
        tokens.accept("-");
        tokens.next();
        return Optional.of(new Literal(value, place));
    }

    static Literal string(String text, SourcePosition place) {
        return new Literal(Bytes.of(text), place);
    }

    /** An integer beyond 64 bits is a Float64, as in ClickHouse. */
    private static Object number(String text, boolean negative, SourcePosition place) {
        int radix = text.startsWith("0x") ? 16 : text.startsWith("0b") ? 2 : 10;
        try {
            if (radix == 10 && (text.contains(".") || text.contains("e") || text.length() > LONGEST_INTEGER)) {
                return Double.parseDouble((negative ? "-" : "") + text);
            }
            if (text.length() > LONGEST_INTEGER) {
                throw place.error(SYNTAX_ERROR, "Syntax error: this number has too many digits");
            }
            BigInteger magnitude = new BigInteger(radix == 10 ? text : text.substring(2), radix);
            BigInteger number = negative ? magnitude.negate() : magnitude;
            return IntegerType.of(Long.SIZE, negative).holds(number) ? number : (Object) number.doubleValue();
        } catch (NumberFormatException e) {
            throw place.error(SYNTAX_ERROR, "Syntax error: this is not a number");
        }
    }
}
