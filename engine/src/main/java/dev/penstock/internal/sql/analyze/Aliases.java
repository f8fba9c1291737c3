package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS;

import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The aliases of one SELECT. Each is visible in all of its clauses, also before it is given, and hides a column. */
final class Aliases {
    /** An alias given inside a lambda may use that lambda's parameters. */
    record Alias(Expression expression, boolean isInLambda) {}

    private final Map<String, Alias> byName = new HashMap<>();

    Aliases(Stream<Expression> expressions) {
        expressions.forEach(expression -> collect(expression, false));
    }

    /** These aliases, plus those that another expression defines. */
    Aliases with(Expression expression) {
        Aliases more = new Aliases(Stream.of());
        more.byName.putAll(byName);
        more.collect(expression, false);
        return more;
    }

    private void collect(Expression expression, boolean isInLambda) {
        if (expression instanceof Aliased aliased) {
            Alias earlier = byName.putIfAbsent(aliased.alias(), new Alias(aliased.expression(), isInLambda));
            if (earlier != null
                    && !ExpressionPrinter.oneLine(earlier.expression())
                            .equals(ExpressionPrinter.oneLine(aliased.expression()))) {
                throw aliased.place()
                        .error(
                                MULTIPLE_EXPRESSIONS_FOR_ALIAS,
                                "Two different expressions have the alias " + SqlQuoting.name(aliased.alias()));
            }
        }
        expression.children().forEach(child -> collect(child, isInLambda || expression instanceof LambdaExpression));
    }

    Optional<Alias> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    Set<String> names() {
        return byName.keySet();
    }

    /** Whether an alias gives the name a meaning other than the column of that name. */
    boolean hides(String name) {
        return find(name)
                .filter(alias -> !(alias.expression() instanceof Identifier column
                        && column.dotted().equals(name)))
                .isPresent();
    }
}
