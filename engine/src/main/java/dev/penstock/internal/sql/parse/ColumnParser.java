package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_TTL_EXPRESSION;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the elements of a table's definition, for CREATE and for ALTER. */
final class ColumnParser {
    /** What can follow the name of a column that has no type, or an EPHEMERAL that has no expression. */
    private static final List<String> AFTER_TYPE = List.of(
            "DEFAULT",
            "MATERIALIZED",
            "ALIAS",
            "EPHEMERAL",
            "COMMENT",
            "CODEC",
            "STATISTICS",
            "TTL",
            "FIRST",
            "AFTER",
            "SETTINGS",
            ",",
            ")",
            ";");

    private static final List<String> COMMANDS =
            List.of("ADD", "DROP", "MODIFY", "RENAME", "COMMENT", "MATERIALIZE", "RESET", "REMOVE", "CLEAR");

    private final TokenStream tokens;
    private final ExpressionParser expressions;

    ColumnParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    /** One column, or an array for each member of a Nested structure. */
    List<ColumnDeclaration> columns() {
        String name = tokens.dottedName();
        if (tokens.accept("Nested (")) {
            List<Field> members = tokens.listUntil(")", () -> new Field(tokens.name(), new TypeParser(tokens).type()));
            if (members.isEmpty()) {
                throw tokens.expected("the members of the Nested structure");
            }
            ColumnDeclaration shared = properties(name, null);
            return members.stream()
                    .map(member -> shared.withName(name + "." + member.name()).withType(new ArrayType(member.type())))
                    .toList();
        }
        SourcePosition place = tokens.place();
        ColumnDeclaration column = column(name);
        if (column.type() == null && column.computed() == null) {
            throw place.error(SYNTAX_ERROR, "Syntax error: expected a type");
        }
        return List.of(column);
    }

    /** What follows a column's name, any part of which may be missing. */
    ColumnDeclaration column(String name) {
        Type type = isPastType() ? null : new TypeParser(tokens).type();
        return properties(name, withNullability(type));
    }

    private @Nullable Type withNullability(@Nullable Type type) {
        return type != null && !tokens.accept("NOT NULL") && tokens.accept("NULL") ? new NullableType(type) : type;
    }

    private ColumnDeclaration properties(String name, @Nullable Type type) {
        DefaultKind kind = tokens.acceptOneOf(DefaultKind.values()).orElse(null);
        Computed computed = null;
        if (kind != null) {
            computed = kind == DefaultKind.EPHEMERAL && type != null && isPastType()
                    ? Computed.ephemeral(type)
                    : new Computed(kind, expressions.expression());
        }
        Type declared = withNullability(type);
        String comment = comment();
        List<Expression> codecs = tokens.accept("CODEC (") ? tokens.listUntil(")", expressions::expression) : List.of();
        skipTuning("STATISTICS");
        Expression ttl = expressions.optionalAfter("TTL");
        skipTuning("SETTINGS");
        return new ColumnDeclaration(name, declared, computed, comment.isEmpty() ? comment() : comment, codecs, ttl);
    }

    /** Such a list only tunes ClickHouse's storage, so the definition leaves it out. */
    private void skipTuning(String keyword) {
        if (tokens.accept(keyword + " (")) {
            tokens.listUntil(")", expressions::expression);
        }
    }

    /** A key whose elements may have ASC or DESC. */
    Expression sortingKey() {
        SourcePosition place = tokens.place();
        if (!atListWithDirections()) {
            return directed();
        }
        tokens.accept("tuple");
        return new FunctionCall("tuple", List.of(), tokens.optionalList(this::directed), place);
    }

    private Expression directed() {
        Expression element = expressions.expression();
        return !tokens.accept("ASC") && tokens.accept("DESC")
                ? FunctionCall.of(EngineClause.DESCENDING, element.place(), element)
                : element;
    }

    /** Any other parenthesis may start an expression, such as {@code (a + b) * c}. A column may be called desc. */
    private boolean atListWithDirections() {
        if (!tokens.at("(") && !tokens.at("tuple (")) {
            return false;
        }
        int depth = 1;
        for (int ahead = tokens.at("(") ? 1 : 2; depth > 0 && tokens.peek(ahead).form() != Token.Form.END; ahead++) {
            Token token = tokens.peek(ahead);
            Token before = tokens.peek(ahead - 1);
            if (depth == 1
                    && (token.is("ASC") || token.is("DESC"))
                    && (before.form() != Token.Form.SYMBOL || before.is(")") || before.is("]"))) {
                return true;
            }
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return false;
    }

    private boolean isPastType() {
        return tokens.peek().form() == Token.Form.END || AFTER_TYPE.stream().anyMatch(tokens::at);
    }

    SkipIndex index() {
        return index(tokens.name(), expressions.expression());
    }

    /** Reads from TYPE on. */
    SkipIndex index(String name, Expression expression) {
        Expression type = expressions.after("TYPE");
        return new SkipIndex(name, expression, type, tokens.accept("GRANULARITY") ? tokens.integer() : 1);
    }

    Constraint constraint() {
        String name = tokens.name();
        boolean checked = !tokens.accept("ASSUME");
        return new Constraint(name, checked, checked ? expressions.after("CHECK") : expressions.expression());
    }

    List<EngineClause.TtlRule> ttl() {
        List<EngineClause.TtlRule> rules = new ArrayList<>();
        do {
            rules.add(new EngineClause.TtlRule(expressions.expression(), ttlAction()));
        } while (acceptCommaInCommand());
        return List.copyOf(rules);
    }

    private TtlAction ttlAction() {
        if (tokens.accept("TO")) {
            TtlAction.Destination destination = tokens.acceptOneOf(TtlAction.Destination.values())
                    .orElseThrow(() -> tokens.expected("DISK or VOLUME"));
            boolean lenient = tokens.accept("IF EXISTS");
            return new TtlAction.Move(destination, tokens.string(), lenient);
        }
        if (tokens.accept("GROUP BY")) {
            return rollUp();
        }
        if (tokens.accept("RECOMPRESS CODEC (")) {
            List<Expression> codecs = tokens.commaSeparated(expressions::expression);
            tokens.expect(")");
            return new TtlAction.Recompress(codecs);
        }
        tokens.accept("DELETE");
        return new TtlAction.Delete(expressions.optionalAfter("WHERE"));
    }

    private TtlAction rollUp() {
        List<Expression> keys = new ArrayList<>();
        do {
            keys.add(expressions.expression());
        } while (acceptCommaInCommand());
        Map<String, Expression> values = new LinkedHashMap<>();
        for (boolean more = tokens.accept("SET"); more; more = atAssignmentAfterComma() && tokens.accept(",")) {
            SourcePosition place = tokens.place();
            String name = tokens.dottedName();
            if (values.put(name, expressions.after("=")) != null) {
                throw place.error(BAD_TTL_EXPRESSION, "Column " + SqlQuoting.name(name) + " is assigned twice");
            }
        }
        return new TtlAction.RollUp(List.copyOf(keys), values);
    }

    /** Anything else after the comma is the next rule of the TTL. */
    private boolean atAssignmentAfterComma() {
        return tokens.at(",")
                && tokens.peek(1).isName()
                && tokens.peek(tokens.peek(2).is(".") ? 4 : 2).is("=");
    }

    /** Takes a comma, unless the next command of an ALTER follows it. */
    private boolean acceptCommaInCommand() {
        return COMMANDS.stream()
                        .noneMatch(
                                verb -> tokens.at(", " + verb) && tokens.peek(2).isName())
                && tokens.accept(",");
    }

    String comment() {
        return tokens.accept("COMMENT") ? tokens.string() : "";
    }
}
