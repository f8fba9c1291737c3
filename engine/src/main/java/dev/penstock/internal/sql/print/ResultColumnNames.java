package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The name that ClickHouse gives a result column: its alias, or else its expression with operators as calls. */
public final class ResultColumnNames {
    private final Function<Identifier, String> identifiers;
    private final Function<Asterisk, List<Expression>> asterisks;
    private int subqueries;

    /** The function names identifiers, since how much of a qualifier shows depends on what they resolve to. */
    public ResultColumnNames(Function<Identifier, String> identifiers) {
        this(identifiers, asterisk -> List.of());
    }

    /** The second function says what an asterisk among the arguments of a call stands for. */
    public ResultColumnNames(Function<Identifier, String> identifiers, Function<Asterisk, List<Expression>> asterisks) {
        this.identifiers = identifiers;
        this.asterisks = asterisks;
    }

    public String of(Expression expression) {
        if (expression instanceof Aliased aliased) {
            return aliased.alias();
        }
        if (expression instanceof Identifier identifier) {
            return identifiers.apply(identifier);
        }
        if (expression instanceof LambdaExpression arrow) {
            return "lambda(tuple(" + String.join(", ", arrow.parameters()) + "), " + of(arrow.body()) + ")";
        }
        if (expression instanceof WindowedCall windowed) {
            return invocation(windowed.function()) + new WindowPrinter(this::of).over(windowed.window());
        }
        if (expression instanceof Subquery) {
            return "_subquery_" + ++subqueries;
        }
        if (expression instanceof FunctionCall invocation) {
            return invocation(invocation);
        }
        return expression instanceof Literal literal
                ? LiteralPrinter.print(literal)
                : ExpressionPrinter.oneLine(expression);
    }

    private String invocation(FunctionCall invocation) {
        String arguments = invocation.countsRows() ? "" : list(invocation.arguments());
        if (invocation.name().equals("array")) {
            return "[" + arguments + "]";
        }
        if (invocation.name().equals("tuple")) {
            return "(" + arguments + ")";
        }
        String parameters = invocation.parameters().isEmpty() ? "" : "(" + list(invocation.parameters()) + ")";
        return invocation.name() + parameters + "(" + arguments + ")";
    }

    private String list(List<Expression> expressions) {
        return expressions.stream()
                .flatMap(each ->
                        each instanceof Asterisk asterisk ? asterisks.apply(asterisk).stream() : Stream.of(each))
                .map(this::of)
                .collect(joining(", "));
    }
}
