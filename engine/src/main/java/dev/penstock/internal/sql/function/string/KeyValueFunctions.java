package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads pairs such as {@code a:1, b:"two words"} out of noisy text. */
public final class KeyValueFunctions {
    private static final MapType PAIRS = new MapType(STRING, STRING);
    private static final int MOST_PAIRS = 1000;

    public static final List<FunctionDefinition> ROWS =
            List.of(scalar("extractKeyValuePairs", "str_to_map", "mapFromString")
                    .takes(TEXT)
                    .optional(TEXT, TEXT, TEXT)
                    .with(ANY_CASE)
                    .by(KeyValueFunctions::extract));

    private record Syntax(char afterKey, String betweenPairs, char quote) {}

    private KeyValueFunctions() {}

    private static Term extract(Arguments arguments) {
        String afterKey = option(arguments, 1, ":");
        String betweenPairs = option(arguments, 2, " ,;");
        String quote = option(arguments, 3, "\"");
        if (afterKey.length() != 1
                || quote.length() != 1
                || afterKey.equals(quote)
                || betweenPairs.contains(afterKey)
                || betweenPairs.contains(quote)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The key's delimiter and the quote must be two different bytes, neither among the pairs' delimiters");
        }
        Syntax syntax = new Syntax(afterKey.charAt(0), betweenPairs, quote.charAt(0));
        return Terms.java(PAIRS, StringTerms.unary(raw -> new Reader(raw, syntax).pairs()), arguments.get(0));
    }

    private static String option(Arguments arguments, int index, String whenAbsent) {
        return index < arguments.count() ? StringTerms.raw(arguments.constant(arguments.get(index))) : whenAbsent;
    }

    private static final class Reader {
        private final String raw;
        private final Syntax syntax;
        private int at;

        Reader(String raw, Syntax syntax) {
            this.raw = raw;
            this.syntax = syntax;
        }

        List<List<String>> pairs() {
            List<List<String>> pairs = new ArrayList<>();
            while (at < raw.length()) {
                String key = key();
                if (!key.isEmpty()) {
                    value().ifPresent(value -> pairs.add(List.of(key, value)));
                }
            }
            if (pairs.size() > MOST_PAIRS) {
                throw new DataException(LIMIT_EXCEEDED, "A string has more than " + MOST_PAIRS + " pairs");
            }
            return pairs;
        }

        /** Reads through the key's delimiter. It gives nothing for noise, which it passes over. */
        private String key() {
            String key = until(syntax.betweenPairs() + syntax.afterKey() + syntax.quote());
            if (accept(syntax.quote())) {
                return quoted().filter(unused -> accept(syntax.afterKey())).orElse("");
            }
            if (accept(syntax.afterKey())) {
                return key;
            }
            at++;
            return "";
        }

        /** A quoted value drops what is around it. */
        private Optional<String> value() {
            String value = until(syntax.betweenPairs() + syntax.quote());
            if (!accept(syntax.quote())) {
                return Optional.of(value);
            }
            Optional<String> quoted = quoted();
            until(syntax.betweenPairs());
            return quoted;
        }

        private Optional<String> quoted() {
            String text = until(String.valueOf(syntax.quote()));
            return accept(syntax.quote()) ? Optional.of(text) : Optional.empty();
        }

        private String until(String stops) {
            int start = at;
            while (at < raw.length() && stops.indexOf(raw.charAt(at)) < 0) {
                at++;
            }
            return raw.substring(start, at);
        }

        private boolean accept(char expected) {
            boolean found = at < raw.length() && raw.charAt(at) == expected;
            at += found ? 1 : 0;
            return found;
        }
    }
}
