package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads operators, by precedence climbing, and aliases. The operands are {@link OperandParser}'s. */
final class ExpressionParser {
    private static final int CONDITIONAL = 2;
    private static final int NOT = 5;
    private static final int IS = 6;
    private static final int BETWEEN = 7;
    private static final int CONCATENATION = 9;
    private static final int UNARY = 12;

    private static final Map<String, Infix> INFIXES = infixes();

    /** Words that end an expression, so that they cannot be an alias without AS. */
    private static final Set<String> CLAUSE_WORDS = Set.of(
            "ALL",
            "ANTI",
            "ANY",
            "ARRAY",
            "ASOF",
            "COMMENT",
            "CROSS",
            "EXCEPT",
            "FETCH",
            "FINAL",
            "FORMAT",
            "FROM",
            "FULL",
            "GLOBAL",
            "GROUP",
            "HAVING",
            "INNER",
            "INTERSECT",
            "INTO",
            "JOIN",
            "LEFT",
            "LIMIT",
            "NATURAL",
            "NOT",
            "OFFSET",
            "ON",
            "ORDER",
            "PASTE",
            "PREWHERE",
            "QUALIFY",
            "RIGHT",
            "SAMPLE",
            "SELECT",
            "SEMI",
            "SETTINGS",
            "UNION",
            "USING",
            "WHERE",
            "WINDOW",
            "WITH");

    private record Infix(String function, int precedence) {
        Infix(Operator operator) {
            this(operator.function(), operator.precedence());
        }

        boolean chains() {
            return function.equals("and") || function.equals("or") || function.equals("concat");
        }
    }

    private final TokenStream tokens;
    private final OperandParser operands;

    ExpressionParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.operands = new OperandParser(tokens, this, queries);
    }

    private static Map<String, Infix> infixes() {
        Map<String, Infix> infixes = new LinkedHashMap<>();
        for (Operator operator : Operator.values()) {
            infixes.put(operator.spelling(), new Infix(operator));
        }
        infixes.put("==", new Infix(Operator.EQUALS));
        infixes.put("<>", new Infix(Operator.NOT_EQUALS));
        infixes.put("MOD", new Infix(Operator.MODULO));
        infixes.put("GLOBAL IN", new Infix(Operator.IN));
        infixes.put("GLOBAL NOT IN", new Infix(Operator.NOT_IN));
        infixes.put("DIV", new Infix("intDiv", Operator.DIVIDE.precedence()));
        infixes.put("REGEXP", new Infix("match", Operator.LIKE.precedence()));
        infixes.put("||", new Infix("concat", CONCATENATION));
        infixes.put("IS NOT DISTINCT FROM", new Infix("isNotDistinctFrom", IS));
        infixes.put("IS DISTINCT FROM", new Infix("isDistinctFrom", IS));
        infixes.put("AT TIME ZONE", new Infix("toTimeZone", Operator.DIVIDE.precedence()));
        return infixes;
    }

    /** An item of a SELECT list, whose alias needs no AS. */
    Expression item() {
        Expression expression = expression();
        String alias = alias();
        return alias == null ? expression : new Aliased(expression, alias, expression.place());
    }

    @Nullable
    String alias() {
        Token next = tokens.peek();
        boolean bare = next.form() == Token.Form.QUOTED_NAME
                || (next.form() == Token.Form.WORD
                        && !CLAUSE_WORDS.contains(next.text().toUpperCase(Locale.ROOT))
                        && !tokens.at("PARALLEL WITH CREATE"));
        return tokens.accept("AS") || bare ? tokens.name() : null;
    }

    /** An expression, which AS may name. */
    Expression aliased() {
        Expression expression = expression();
        return tokens.accept("AS") ? new Aliased(expression, tokens.name(), expression.place()) : expression;
    }

    /** A key of GROUP BY or ORDER BY, where ALL becomes an asterisk. */
    Expression key() {
        SourcePosition place = tokens.place();
        return tokens.accept("ALL") ? new Asterisk(List.of(), place) : aliased();
    }

    Expression expression() {
        if (!atArrow()) {
            return above(0);
        }
        SourcePosition place = tokens.place();
        List<String> parameters = tokens.accept("(") ? tokens.listUntil(")", tokens::name) : List.of(tokens.name());
        tokens.expect("->");
        return new LambdaExpression(parameters, tokens.nested(this::expression), place);
    }

    /** The expression after a keyword that must stand here. */
    Expression after(String keyword) {
        tokens.expect(keyword);
        return expression();
    }

    /** The expression after a keyword, or null if the keyword does not stand here. */
    @Nullable
    Expression optionalAfter(String keyword) {
        return tokens.accept(keyword) ? expression() : null;
    }

    /** An expression that stops before a comparison or IN. */
    Expression arithmetic() {
        return above(Operator.IN.precedence());
    }

    private boolean atArrow() {
        if (tokens.at("( ) ->")) {
            return true;
        }
        if (!tokens.at("(")) {
            return tokens.peek().isName() && tokens.peek(1).is("->");
        }
        int ahead = 1;
        while (tokens.peek(ahead).isName() && tokens.peek(ahead + 1).is(",")) {
            ahead += 2;
        }
        return tokens.peek(ahead).isName()
                && tokens.peek(ahead + 1).is(")")
                && tokens.peek(ahead + 2).is("->");
    }

    /** Takes operators for as long as they bind more tightly than the given precedence. */
    private Expression above(int precedence) {
        return tokens.nested(() -> {
            Expression left = prefixed();
            for (Expression longer = extend(left, precedence); longer != null; longer = extend(left, precedence)) {
                tokens.enterLevel();
                left = longer;
            }
            return left;
        });
    }

    private @Nullable Expression extend(Expression left, int precedence) {
        SourcePosition place = tokens.place();
        // In an UPDATE, IN PARTITION ends the expression and is not the operator IN.
        if (tokens.at("IN PARTITION")) {
            return null;
        }
        for (Map.Entry<String, Infix> entry : INFIXES.entrySet()) {
            Infix infix = entry.getValue();
            if (infix.precedence() > precedence && tokens.accept(entry.getKey())) {
                if (infix.precedence() == Operator.EQUALS.precedence()
                        && Stream.of("ANY", "SOME", "ALL").anyMatch(word -> tokens.at(word + " ( SELECT"))) {
                    return quantified(infix.function(), left, place);
                }
                List<Expression> arguments = new ArrayList<>(List.of(left));
                do {
                    arguments.add(above(infix.precedence()));
                } while (infix.chains() && tokens.accept(entry.getKey()));
                if (tokens.at("ESCAPE") && tokens.peek(1).form() == Token.Form.STRING) {
                    throw tokens.place().error(NOT_IMPLEMENTED, "ESCAPE is not supported. Escape with a backslash");
                }
                return new FunctionCall(infix.function(), List.of(), List.copyOf(arguments), place);
            }
        }
        if (precedence < IS && tokens.accept("IS")) {
            return test(left, place);
        }
        if (precedence < BETWEEN && (tokens.at("BETWEEN") || tokens.at("NOT BETWEEN"))) {
            return between(left, place);
        }
        if (precedence < CONDITIONAL && tokens.accept("?")) {
            Expression chosen = above(0);
            tokens.expect(":");
            return FunctionCall.of("if", place, left, chosen, above(0));
        }
        return null;
    }

    /** What follows IS. */
    private Expression test(Expression value, SourcePosition place) {
        boolean negated = tokens.accept("NOT");
        if (tokens.at("TRUE") || tokens.at("FALSE")) {
            Literal truth = new Literal(tokens.next().is("TRUE"), place);
            return FunctionCall.of(negated ? "isDistinctFrom" : "isNotDistinctFrom", place, value, truth);
        }
        if (!tokens.acceptAny("NULL", "UNKNOWN")) {
            throw tokens.expected("NULL, TRUE, FALSE or DISTINCT FROM");
        }
        return FunctionCall.of(negated ? "isNotNull" : "isNull", place, value);
    }

    /** As in ClickHouse, an inequality is tested against the least or the greatest value of the subquery. */
    private Expression quantified(String comparison, Expression left, SourcePosition place) {
        boolean any = !tokens.next().is("ALL");
        Expression right = operands.operand();
        if (comparison.equals(any ? "equals" : "notEquals")) {
            return FunctionCall.of(any ? "in" : "notIn", place, left, right);
        }
        if (!comparison.matches("(less|greater).*") || !(right instanceof Subquery values)) {
            throw place.error(NOT_IMPLEMENTED, "This comparison with ANY or ALL is not supported");
        }
        Expression extreme = FunctionCall.of(
                comparison.startsWith("less") == any ? "max" : "min", place, new Asterisk(List.of(), place));
        return FunctionCall.of(
                comparison,
                place,
                left,
                new Subquery(Query.Select.of(extreme, new FromSource.QuerySource(values.query(), null)), place));
    }

    private Expression between(Expression value, SourcePosition place) {
        boolean outside = tokens.accept("NOT");
        tokens.expect("BETWEEN");
        Expression low = above(BETWEEN);
        tokens.expect("AND");
        Expression high = above(BETWEEN);
        tokens.countRepeated(value);
        return FunctionCall.of(
                outside ? "or" : "and",
                place,
                FunctionCall.of(outside ? "less" : "greaterOrEquals", place, value, low),
                FunctionCall.of(outside ? "greater" : "lessOrEquals", place, value, high));
    }

    private Expression prefixed() {
        SourcePosition place = tokens.place();
        if (tokens.accept("NOT")) {
            return FunctionCall.of("not", place, above(NOT));
        }
        if (tokens.accept("+")) {
            return above(UNARY);
        }
        boolean signed = tokens.at("-");
        Token digits = tokens.peek(signed ? 1 : 0);
        Optional<Literal> literal = LiteralParser.accept(tokens);
        if (literal.isPresent()) {
            // A number is cast from its text, so that 0.1::Decimal(38, 30) is exact.
            boolean castFromText = digits.form() == Token.Form.NUMBER
                    && tokens.at("::")
                    && digits.text().matches("[-+0-9.eE]+");
            return suffixed(
                    castFromText ? LiteralParser.string((signed ? "-" : "") + digits.text(), place) : literal.get());
        }
        return tokens.accept("-") ? FunctionCall.of("negate", place, above(UNARY)) : suffixed(operands.operand());
    }

    private Expression suffixed(Expression operand) {
        Expression result = operand;
        while (true) {
            SourcePosition place = tokens.place();
            if (tokens.accept("[")) {
                result = FunctionCall.of("arrayElement", place, result, aliased());
                tokens.expect("]");
            } else if (tokens.accept(".")) {
                Literal element = tokens.peek().isName()
                        ? LiteralParser.string(tokens.name(), place)
                        : new Literal(BigInteger.valueOf(tokens.integer()), place);
                result = FunctionCall.of("tupleElement", place, result, element);
            } else if (tokens.accept("::")) {
                result = FunctionCall.of("CAST", place, result, operands.typeName());
            } else {
                return result;
            }
            tokens.enterLevel();
        }
    }
}
