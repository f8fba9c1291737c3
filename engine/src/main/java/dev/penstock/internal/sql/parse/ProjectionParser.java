package dev.penstock.internal.sql.parse;

import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.SettingsClause;
import java.util.List;

/** Reads what follows the word PROJECTION, for CREATE and for ALTER. */
record ProjectionParser(TokenStream tokens, QueryParser queries) {
    /** Whether a projection is declared here, and not a column that is called projection. */
    boolean atProjection() {
        return tokens.at("PROJECTION")
                && (tokens.peek(2).is("INDEX")
                        || (tokens.peek(2).is("(")
                                && (tokens.peek(3).is("SELECT")
                                        || tokens.peek(3).is("WITH"))));
    }

    ProjectionDeclaration projection() {
        String name = tokens.name();
        ExpressionParser expressions = queries.expressions();
        if (tokens.accept("INDEX")) {
            Select offsets = Select.over(
                    null,
                    List.of(),
                    List.of(Expression.Identifier.of(ProjectionDeclaration.PART_OFFSET)),
                    null,
                    List.of(),
                    ascending(tokens.commaSeparated(expressions::expression)));
            return new ProjectionDeclaration(name, offsets, expressions.after("TYPE"), settings());
        }
        return new ProjectionDeclaration(name, tokens.parenthesized(this::query), null, settings());
    }

    private Select query() {
        ExpressionParser expressions = queries.expressions();
        List<Expression> with = listAfter("WITH");
        tokens.expect("SELECT");
        List<Expression> items = tokens.commaSeparated(expressions::item);
        Expression where = expressions.optionalAfter("WHERE");
        List<Expression> groupBy = listAfter("GROUP BY");
        return Select.over(null, with, items, where, groupBy, ascending(listAfter("ORDER BY")));
    }

    private List<Expression> listAfter(String keyword) {
        return tokens.accept(keyword) ? tokens.commaSeparated(queries.expressions()::aliased) : List.of();
    }

    private static Query.OrderBy ascending(List<Expression> keys) {
        return new Query.OrderBy(
                keys.stream()
                        .map(key -> new Query.Ordering(key, false, false, null))
                        .toList(),
                null);
    }

    private SettingsClause settings() {
        return tokens.accept("WITH SETTINGS") ? tokens.parenthesized(queries::assignments) : SettingsClause.NONE;
    }
}
