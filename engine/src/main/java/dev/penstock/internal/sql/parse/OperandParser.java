package dev.penstock.internal.sql.parse;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads names, calls, brackets, and SQL's keyword forms such as CASE, which it turns into calls. */
final class OperandParser {
    private static final Map<String, String> EXTRACTORS = Map.ofEntries(
            Map.entry("YEAR", "toYear"),
            Map.entry("ISOYEAR", "toISOYear"),
            Map.entry("QUARTER", "toQuarter"),
            Map.entry("MONTH", "toMonth"),
            Map.entry("WEEK", "toISOWeek"),
            Map.entry("DAY", "toDayOfMonth"),
            Map.entry("DOY", "toDayOfYear"),
            Map.entry("ISODOW", "toDayOfWeek"),
            Map.entry("HOUR", "toHour"),
            Map.entry("MINUTE", "toMinute"),
            Map.entry("SECOND", "toSecond"),
            Map.entry("MILLISECOND", "toMillisecond"),
            Map.entry("EPOCH", "toUnixTimestamp"));
    private static final Map<String, String> TRIMS =
            Map.of("BOTH", "trimBoth", "LEADING", "trimLeft", "TRAILING", "trimRight");

    private final TokenStream tokens;
    private final ExpressionParser expressions;
    private final QueryParser queries;
    private final AsteriskParser asterisks;

    OperandParser(TokenStream tokens, ExpressionParser expressions, QueryParser queries) {
        this.tokens = tokens;
        this.expressions = expressions;
        this.queries = queries;
        this.asterisks = new AsteriskParser(tokens, expressions);
    }

    Expression operand() {
        SourcePosition place = tokens.place();
        if (tokens.at("(")) {
            return parenthesized(place);
        }
        if (tokens.accept("[")) {
            return new FunctionCall("array", List.of(), tokens.listUntil("]", expressions::aliased), place);
        }
        if (tokens.at("*") || tokens.at("COLUMNS (")) {
            return asterisks.asterisk(List.of(), place);
        }
        if (tokens.at("{")) {
            return QueryParameters.value(tokens);
        }
        if (!tokens.peek().isName() || tokens.at("SELECT") || queries.atFromClause()) {
            throw tokens.expected("an expression");
        }
        if (tokens.accept("CASE")) {
            return caseExpression(place);
        }
        if (tokens.at("INTERVAL") && startsInterval(tokens.peek(1))) {
            tokens.next();
            return interval(place);
        }
        if (tokens.peek(1).form() == Token.Form.STRING && (tokens.at("DATE") || tokens.at("TIMESTAMP"))) {
            String function = tokens.next().is("DATE") ? "toDate" : "toDateTime";
            return FunctionCall.of(function, place, LiteralParser.string(tokens.string(), place));
        }
        return tokens.peek(1).is("(") ? invocation(place) : identifier(place);
    }

    /** A type as it is spelled, in the string that CAST takes. */
    Literal typeName() {
        SourcePosition place = tokens.place();
        return new Literal(tokens.spelling(new TypeParser(tokens)::type), place);
    }

    private Expression parenthesized(SourcePosition place) {
        if (queries.atSubquery()) {
            return new Subquery(queries.parenthesized(), place);
        }
        tokens.expect("(");
        if (tokens.accept(")")) {
            return FunctionCall.of("tuple", place);
        }
        List<Expression> elements = new ArrayList<>(List.of(element()));
        if (elements.get(0) instanceof Subquery first && queries.atSetOperator()) {
            elements.set(0, new Subquery(queries.setOperations(first.query()), place));
        }
        if (!tokens.accept(",")) {
            tokens.expect(")");
            return elements.get(0);
        }
        elements.addAll(tokens.listUntil(")", this::element));
        return new FunctionCall("tuple", List.of(), List.copyOf(elements), place);
    }

    private Expression element() {
        Expression element = expressions.aliased();
        if (tokens.at("DESC")) {
            throw tokens.unsupported("DESC inside parentheses, as in a descending sorting key,");
        }
        return element;
    }

    private Expression identifier(SourcePosition place) {
        List<String> parts = new ArrayList<>(List.of(tokens.name()));
        while (atSubcolumnMark()
                || (tokens.at(".") && (tokens.peek(1).isName() || tokens.peek(1).is("*")))) {
            if (atSubcolumnMark()) {
                tokens.enterLevel();
                parts.add(markedSubcolumn());
                continue;
            }
            tokens.next();
            if (tokens.at("*") || tokens.at("COLUMNS (")) {
                return asterisks.asterisk(List.copyOf(parts), place);
            }
            tokens.enterLevel();
            parts.add(tokens.name());
        }
        return new Identifier(List.copyOf(parts), place);
    }

    private boolean atSubcolumnMark() {
        return tokens.at(". :") || tokens.at(". ^") || tokens.at("[ ]");
    }

    /** Reads {@code .:Type}, {@code .^path} or {@code []}, as the part that ClickHouse's name of the column has for it. */
    private String markedSubcolumn() {
        if (tokens.accept("[ ]")) {
            return ":`Array(JSON)`";
        }
        tokens.expect(".");
        String mark = tokens.next().text();
        return mark + "`" + tokens.name() + "`";
    }

    private Expression invocation(SourcePosition place) {
        String name = tokens.name();
        if (queries.atSubquery()) {
            return FunctionCall.of(
                    name.equalsIgnoreCase("exists") ? "exists" : name,
                    place,
                    new Subquery(queries.parenthesized(), place));
        }
        tokens.expect("(");
        Expression special = keywordForm(name.toUpperCase(Locale.ROOT), place);
        if (special != null) {
            tokens.expect(")");
            return special;
        }
        if (tokens.at("ALL")
                && tokens.peek(1).isName()
                && Stream.of(")", "(", ".").anyMatch(tokens.peek(2)::is)
                && !tokens.peek(1).is("AS")
                && !tokens.peek(1).is("IN")) {
            tokens.next();
        }
        boolean distinct = tokens.accept("DISTINCT");
        List<Expression> parameters = List.of();
        List<Expression> arguments = arguments(name);
        if (tokens.accept("(")) {
            parameters = arguments;
            distinct = tokens.accept("DISTINCT");
            arguments = arguments(name);
        }
        String spelled = name.matches("(?i)substring|position") ? name.toLowerCase(Locale.ROOT) : name;
        String function = distinct ? spelled + "Distinct" : spelled;
        if (tokens.accept("IGNORE NULLS")) {
            function = function.replaceFirst("_respect_nulls|RespectNulls", "")
                    .replace("stValue", "st_value")
                    .replace("anyValue", "any_value");
        } else if (tokens.accept("RESPECT NULLS")) {
            function = respectingNulls(function);
        }
        if (tokens.accept("FILTER ( WHERE")) {
            function += "If";
            arguments = Stream.concat(
                            arguments.stream()
                                    .filter(argument ->
                                            !(argument instanceof Asterisk && name.equalsIgnoreCase("count"))),
                            Stream.of(expressions.aliased()))
                    .toList();
            tokens.expect(")");
        }
        FunctionCall invocation = new FunctionCall(function, parameters, arguments, place);
        return tokens.accept("OVER")
                ? new WindowedCall(invocation, queries.window(), place)
                : tokens.expanded(invocation);
    }

    /** The suffix goes before any combinators. */
    private static String respectingNulls(String function) {
        return Stream.of("anyLast", "any_value", "any", "first_value", "last_value")
                .filter(base -> function.regionMatches(true, 0, base, 0, base.length()))
                .findFirst()
                .map(base -> base + "_respect_nulls" + function.substring(base.length()))
                .orElse(function + "_respect_nulls");
    }

    /** The arguments and the closing parenthesis. SQL separates those of two functions with keywords. */
    private List<Expression> arguments(String function) {
        if (function.equalsIgnoreCase("substring")) {
            List<Expression> arguments = new ArrayList<>();
            do {
                arguments.add(expressions.aliased());
            } while (tokens.acceptAny(",", "FROM", "FOR"));
            tokens.expect(")");
            return List.copyOf(arguments);
        }
        List<Expression> arguments = tokens.listUntil(")", expressions::aliased);
        return function.equalsIgnoreCase("position")
                        && arguments.size() == 1
                        && arguments.get(0) instanceof FunctionCall test
                        && test.name().equals("in")
                        && test.arguments().size() == 2
                ? List.of(test.arguments().get(1), test.arguments().get(0))
                : arguments;
    }

    private @Nullable Expression keywordForm(String function, SourcePosition place) {
        String word =
                tokens.peek().form() == Token.Form.WORD ? tokens.peek().text().toUpperCase(Locale.ROOT) : "";
        if (function.equals("CAST")) {
            return cast(place);
        }
        String extractor = EXTRACTORS.get(word);
        if (function.equals("EXTRACT") && extractor != null && tokens.accept(word + " FROM")) {
            return FunctionCall.of(extractor, place, expressions.expression());
        }
        if (function.matches("(DATE|TIMESTAMP)_?(ADD|SUB|DIFF)")) {
            return dateArithmetic(function, word, place);
        }
        String trim = TRIMS.get(word);
        if (function.equals("TRIM") && trim != null && tokens.accept(word)) {
            Expression characters = tokens.at("FROM") ? LiteralParser.string(" ", place) : expressions.expression();
            return FunctionCall.of(trim, place, expressions.after("FROM"), characters);
        }
        return null;
    }

    /** The forms whose first argument may be a bare unit, such as {@code dateAdd(DAY, 1, d)}. */
    private Expression dateArithmetic(String function, String firstWord, SourcePosition place) {
        Optional<IntervalType> unit = IntervalType.abbreviated(tokens.peek(1).is(",") ? firstWord : "");
        List<Expression> arguments = new ArrayList<>(tokens.commaSeparated(expressions::aliased));
        if (function.endsWith("DIFF")) {
            unit.ifPresent(type ->
                    arguments.set(0, LiteralParser.string(type.name().toLowerCase(Locale.ROOT), place)));
            return new FunctionCall("dateDiff", List.of(), List.copyOf(arguments), place);
        }
        String operator = function.endsWith("ADD") ? "plus" : "minus";
        return unit.isPresent() && arguments.size() == 3
                ? FunctionCall.of(
                        operator, place, arguments.get(2), FunctionCall.of("to" + unit.get(), place, arguments.get(1)))
                : new FunctionCall(operator, List.of(), List.copyOf(arguments), place);
    }

    private Expression cast(SourcePosition place) {
        Expression value = expressions.expression();
        if (tokens.at("AS") && (tokens.peek(2).is("AS") || tokens.peek(2).is(","))) {
            tokens.next();
            value = new Aliased(value, tokens.name(), place);
        }
        if (tokens.accept("AS")) {
            return FunctionCall.of("CAST", place, value, typeName());
        }
        return FunctionCall.of("CAST", place, value, expressions.after(","));
    }

    private Expression caseExpression(SourcePosition place) {
        List<Expression> arguments = new ArrayList<>();
        boolean hasSubject = !tokens.at("WHEN");
        if (hasSubject) {
            arguments.add(expressions.expression());
        }
        do {
            arguments.add(expressions.after("WHEN"));
            arguments.add(expressions.after("THEN"));
        } while (tokens.at("WHEN"));
        arguments.add(tokens.accept("ELSE") ? expressions.expression() : new Literal(null, place));
        tokens.expect("END");
        return new FunctionCall(
                hasSubject ? "caseWithExpression" : "multiIf", List.of(), List.copyOf(arguments), place);
    }

    /** Whether INTERVAL is a keyword here, and not the name of a column. */
    private boolean startsInterval(Token next) {
        return switch (next.form()) {
            case NUMBER, STRING -> true;
            case SYMBOL -> next.is("(") || next.is("-") || next.is("{");
            case WORD, QUOTED_NAME ->
                Stream.of("FROM", "AS", "IN", "AND", "OR", "BETWEEN", "WHERE", "THEN", "ELSE")
                                .noneMatch(next::is)
                        && (tokens.peek(2).is("(") || tokens.peek(2).is(".") || reachesUnit());
            case END -> false;
        };
    }

    /** Whether the name after INTERVAL starts arithmetic that a unit ends, as in {@code INTERVAL n * 5 MINUTE}. */
    private boolean reachesUnit() {
        int ahead = 2;
        while (Stream.of("*", "/", "%", "+", "-", "::", "DIV", "MOD").anyMatch(tokens.peek(ahead)::is)) {
            if (tokens.peek(ahead + 1).is("(")
                    || tokens.peek(ahead + 2).is("(")
                    || tokens.peek(ahead + 2).is(".")
                    || tokens.peek(ahead + 1).is("{")) {
                return true;
            }
            ahead += 2;
        }
        return IntervalType.named(tokens.peek(ahead).text()).isPresent()
                || tokens.peek(ahead).is("[");
    }

    private Expression interval(SourcePosition place) {
        List<String> words = List.of(tokens.peek().text().strip().split(" +", -1));
        if (tokens.peek().form() == Token.Form.STRING && words.size() > 2) {
            tokens.next();
            return intervals(words, place);
        }
        Matcher quoted = Pattern.compile(" *(-?[0-9]{1,18}) *([a-zA-Z]*) *")
                .matcher(tokens.peek().text());
        Expression count;
        String unit = "";
        if (tokens.peek().form() == Token.Form.STRING && quoted.matches()) {
            tokens.next();
            count = new Literal(new BigInteger(quoted.group(1)), place);
            unit = quoted.group(2);
        } else {
            count = expressions.arithmetic();
        }
        return interval(count, unit.isEmpty() ? tokens.next().text() : unit, place);
    }

    /** The words of a text such as {@code 1 day 2 hours}. */
    private static Expression intervals(List<String> words, SourcePosition place) {
        List<Expression> parts = new ArrayList<>();
        for (int i = 0; i < words.size(); i += 2) {
            if (i + 1 == words.size() || !words.get(i).matches("-?[0-9]{1,18}")) {
                throw place.error(SYNTAX_ERROR, "Syntax error: an INTERVAL needs a whole number before each unit");
            }
            parts.add(interval(new Literal(new BigInteger(words.get(i)), place), words.get(i + 1), place));
        }
        return new FunctionCall("tuple", List.of(), List.copyOf(parts), place);
    }

    private static Expression interval(Expression count, String unit, SourcePosition place) {
        IntervalType type = IntervalType.named(unit)
                .or(() -> IntervalType.abbreviated(unit))
                .orElseThrow(() -> place.error(SYNTAX_ERROR, "Syntax error: an INTERVAL needs a unit, such as DAY"));
        return FunctionCall.of("to" + type, place, count);
    }
}
