package dev.penstock.internal.sql.parse;

import dev.penstock.internal.sql.syntax.ColumnModifier;
import dev.penstock.internal.sql.syntax.ColumnModifier.Apply;
import dev.penstock.internal.sql.syntax.ColumnModifier.ColumnsOrExcept;
import dev.penstock.internal.sql.syntax.ColumnModifier.Replace;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads COLUMNS, and the modifiers that may follow it or an asterisk. */
final class AsteriskParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;

    AsteriskParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    /** Starts at the asterisk or at COLUMNS. */
    Asterisk asterisk(List<String> qualifier, SourcePosition place) {
        List<ColumnModifier> modifiers = new ArrayList<>();
        if (tokens.next().is("COLUMNS")) {
            modifiers.add(new ColumnsOrExcept(false, list(this::choice)));
        }
        while (true) {
            tokens.refuse("EXCEPT STRICT", "REPLACE STRICT");
            if (!atSetOperation() && tokens.accept("EXCEPT")) {
                modifiers.add(new ColumnsOrExcept(true, list(this::choice)));
            } else if (tokens.accept("REPLACE")) {
                modifiers.add(new Replace(list(this::replacement)));
            } else if (tokens.accept("APPLY")) {
                modifiers.add(new Apply(function()));
            } else {
                return new Asterisk(qualifier, List.copyOf(modifiers), place);
            }
            tokens.enterLevel();
        }
    }

    private boolean atSetOperation() {
        return Stream.of("SELECT", "WITH", "ALL", "DISTINCT", "( SELECT", "( WITH", "( (")
                .anyMatch(next -> tokens.at("EXCEPT " + next));
    }

    private Expression choice() {
        SourcePosition place = tokens.place();
        return tokens.peek().isName()
                ? new Identifier(List.of(tokens.dottedName()), place)
                : LiteralParser.string(tokens.string(), place);
    }

    private Aliased replacement() {
        if (expressions.aliased() instanceof Aliased aliased) {
            return aliased;
        }
        throw tokens.expected("AS and the name of the column to replace");
    }

    private Expression function() {
        if (!tokens.at("(") && !tokens.peek(1).is("(") && !tokens.peek(1).is("->")) {
            return choice();
        }
        return expressions.expression();
    }

    /** Reads a list in parentheses, or a single element without them. */
    private <T> List<T> list(Supplier<T> element) {
        return tokens.at("(") ? tokens.parenthesized(() -> tokens.commaSeparated(element)) : List.of(element.get());
    }
}
