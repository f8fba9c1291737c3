package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.syntax.ColumnModifier;
import dev.penstock.internal.sql.syntax.ColumnModifier.Apply;
import dev.penstock.internal.sql.syntax.ColumnModifier.ColumnsOrExcept;
import dev.penstock.internal.sql.syntax.ColumnModifier.Replace;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.util.List;

/** Writes an expression as canonical SQL. An operator inside another is always in parentheses. */
public final class ExpressionPrinter {
    private final PrintStyle layout;

    ExpressionPrinter(PrintStyle layout) {
        this.layout = layout;
    }

    public static String oneLine(Expression expression) {
        return oneLine(List.of(expression));
    }

    public static String oneLine(List<Expression> expressions) {
        return new ExpressionPrinter(PrintStyle.ONE_LINE).list(expressions);
    }

    String list(List<? extends Expression> expressions) {
        return expressions.stream().map(this::print).collect(joining(", "));
    }

    String print(Expression expression) {
        if (expression instanceof Literal literal) {
            return LiteralPrinter.print(literal);
        }
        if (expression instanceof Identifier identifier) {
            return SqlQuoting.name(identifier.parts().get(0))
                    + identifier.parts().stream()
                            .skip(1)
                            .map(part -> "."
                                    + (Identifier.markOf(part).isEmpty()
                                            ? SqlQuoting.name(part)
                                            : Identifier.markOf(part)
                                                    + SqlQuoting.backquoted(Identifier.unmarked(part))))
                            .collect(joining());
        }
        if (expression instanceof Expression.Placeholder placeholder) {
            return "{" + SqlQuoting.name(placeholder.name()) + ":" + placeholder.type() + "}";
        }
        if (expression instanceof Asterisk asterisk) {
            return asterisk(asterisk);
        }
        if (expression instanceof WindowedCall windowed) {
            return call(windowed.function()) + new WindowPrinter(this::unaliased).over(windowed.window());
        }
        if (expression instanceof Aliased aliased) {
            Expression named = aliased.expression();
            return unaliased(named) + " AS " + SqlQuoting.name(aliased.alias());
        }
        if (expression instanceof LambdaExpression arrow) {
            String parameters =
                    arrow.parameters().stream().map(SqlQuoting::name).collect(joining(", "));
            return "(" + (arrow.parameters().size() == 1 ? parameters : "(" + parameters + ")") + " -> "
                    + operand(arrow.body()) + ")";
        }
        if (expression instanceof Subquery subquery) {
            return layout.parenthesize(new QueryPrinter(layout.inner()).print(subquery.query()));
        }
        FunctionCall invocation = (FunctionCall) expression;
        return isOperator(invocation) ? operator(invocation) : call(invocation);
    }

    private String asterisk(Asterisk asterisk) {
        StringBuilder text = new StringBuilder();
        asterisk.qualifier().forEach(part -> text.append(SqlQuoting.name(part)).append('.'));
        if (asterisk.modifiers().stream()
                .noneMatch(modifier -> modifier instanceof ColumnsOrExcept choosing && !choosing.excludes())) {
            text.append('*');
        }
        for (ColumnModifier modifier : asterisk.modifiers()) {
            if (modifier instanceof ColumnsOrExcept choosing) {
                text.append(choosing.excludes() ? " EXCEPT (" : "COLUMNS(").append(list(choosing.choices()));
            } else if (modifier instanceof Replace replacing) {
                text.append(" REPLACE (").append(list(replacing.replacements()));
            } else {
                text.append(" APPLY (").append(print(((Apply) modifier).function()));
            }
            text.append(')');
        }
        return text.toString();
    }

    private String operator(FunctionCall invocation) {
        List<Expression> arguments = invocation.arguments();
        Expression first = arguments.get(0);
        return switch (invocation.name()) {
            case "not" -> "NOT " + operand(first);
            case "negate" -> "-" + (first instanceof Literal ? "(" + print(first) + ")" : operand(first));
            case "isNull" -> operand(first) + " IS NULL";
            case "isNotNull" -> operand(first) + " IS NOT NULL";
            default ->
                arguments.stream()
                        .map(this::operand)
                        .collect(joining(" "
                                + Operator.ofFunction(invocation.name())
                                        .orElseThrow()
                                        .spelling() + " "));
        };
    }

    private String call(FunctionCall invocation) {
        List<Expression> arguments = invocation.arguments();
        String name = invocation.name();
        if (name.equals("array")) {
            return "[" + list(arguments) + "]";
        }
        if (name.equals("tuple") && arguments.size() > 1) {
            return "(" + list(arguments) + ")";
        }
        if (name.equals("arrayElement") && arguments.size() == 2) {
            return operand(arguments.get(0)) + "[" + print(arguments.get(1)) + "]";
        }
        if (name.equals("tupleElement")
                && arguments.size() == 2
                && !(arguments.get(0) instanceof Literal)
                && arguments.get(1) instanceof Literal index
                && index.value() instanceof BigInteger number
                && number.signum() > 0) {
            return operand(arguments.get(0)) + "." + number;
        }
        String parameters = invocation.parameters().isEmpty() ? "" : "(" + list(invocation.parameters()) + ")";
        return SqlQuoting.name(name) + parameters + "(" + list(arguments) + ")";
    }

    /** Prints the expression for a position where an alias needs parentheses. */
    String unaliased(Expression expression) {
        return expression instanceof Aliased ? operand(expression) : print(expression);
    }

    private String operand(Expression expression) {
        boolean compound = expression instanceof Aliased
                || (expression instanceof FunctionCall invocation && isOperator(invocation));
        return compound ? "(" + print(expression) + ")" : print(expression);
    }

    private static boolean isOperator(FunctionCall invocation) {
        int count = invocation.arguments().size();
        return invocation.parameters().isEmpty()
                && switch (invocation.name()) {
                    case "not", "negate", "isNull", "isNotNull" -> count == 1;
                    case "and", "or" -> count >= 2;
                    default ->
                        count == 2 && Operator.ofFunction(invocation.name()).isPresent();
                };
    }
}
