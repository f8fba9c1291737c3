package dev.penstock.internal.sql.context;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;
import static dev.penstock.spi.ErrorCode.TOO_BIG_AST;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replaces calls of the functions of CREATE FUNCTION by their bodies. An instance bounds all that it expands. */
public final class UserFunctions {
    private static final int MAXIMUM_NESTING = 32;

    private final Function<String, Optional<String>> definitions;
    private final List<String> expanding = new ArrayList<>();
    private int elements;

    /** @param definitions gives the text of a function's lambda by its name */
    public UserFunctions(Function<String, Optional<String>> definitions) {
        this.definitions = definitions;
    }

    /** The body with the arguments in it, or the call itself if its function is not a user's. */
    public Expression expand(FunctionCall call) {
        Optional<LambdaExpression> found = find(call.name());
        if (found.isEmpty()) {
            return withLambda(call);
        }
        LambdaExpression lambda = found.get();
        String subject = "Function " + SqlQuoting.name(call.name());
        if (!call.parameters().isEmpty()) {
            throw call.place().error(FUNCTION_CANNOT_HAVE_PARAMETERS, subject + " takes no parameters");
        }
        if (call.arguments().size() != lambda.parameters().size()) {
            throw call.place()
                    .error(
                            BAD_ARGUMENTS,
                            "%s takes %d arguments, not %d"
                                    .formatted(
                                            subject,
                                            lambda.parameters().size(),
                                            call.arguments().size()));
        }
        Map<String, Expression> arguments = new HashMap<>();
        for (int i = 0; i < call.arguments().size(); i++) {
            arguments.put(lambda.parameters().get(i), call.arguments().get(i));
        }
        Expression body = substituted(lambda.body(), arguments);
        count(body, 0);
        return body;
    }

    /** A function such as arrayMap takes the name of a user's function for its lambda. */
    private FunctionCall withLambda(FunctionCall call) {
        if (call.arguments().size() < 2
                || !(call.arguments().get(0) instanceof Identifier name)
                || BuiltInFunctions.TABLE.find(call.name()).stream()
                        .noneMatch(row -> row.has(FunctionDefinition.Option.HIGHER_ORDER))) {
            return call;
        }
        return find(name.dotted())
                .map(lambda -> {
                    List<Expression> arguments = new ArrayList<>(call.arguments());
                    arguments.set(0, lambda);
                    return new FunctionCall(call.name(), call.parameters(), List.copyOf(arguments), call.place());
                })
                .orElse(call);
    }

    /** The calls inside the lambda are expanded already. */
    private Optional<LambdaExpression> find(String name) {
        return definitions.apply(name).map(text -> {
            if (expanding.contains(name)) {
                throw new PenstockException(
                        TOO_DEEP_RECURSION,
                        "Function " + SqlQuoting.name(name) + " calls itself, which is not allowed");
            }
            if (expanding.size() == MAXIMUM_NESTING) {
                throw new PenstockException(
                        TOO_DEEP_RECURSION, "Functions may call each other at most " + MAXIMUM_NESTING + " deep");
            }
            expanding.add(name);
            try {
                return (LambdaExpression) expandedWithin(Parser.expression(Bytes.of(text), Map.of()), 0);
            } finally {
                expanding.remove(name);
            }
        });
    }

    private Expression expandedWithin(Expression expression, int depth) {
        requireRoom(depth);
        Expression inner = mapChildren(expression, child -> expandedWithin(child, depth + 1));
        return inner instanceof FunctionCall call ? expand(call) : inner;
    }

    private static Expression substituted(Expression expression, Map<String, Expression> values) {
        if (expression instanceof Identifier name
                && values.containsKey(name.parts().get(0))) {
            Expression value = values.get(name.parts().get(0));
            for (String part : name.parts().subList(1, name.parts().size())) {
                value = value instanceof Identifier column
                        ? new Identifier(
                                Stream.concat(column.parts().stream(), Stream.of(part))
                                        .toList(),
                                column.place())
                        : FunctionCall.of("tupleElement", name.place(), value, Literal.of(part));
            }
            return value;
        }
        return expression instanceof LambdaExpression lambda
                ? substitutedIn(lambda, values)
                : mapChildren(expression, child -> substituted(child, values));
    }

    /** A parameter that has the name of something in an argument gets another name, so that it does not hide that. */
    private static Expression substitutedIn(LambdaExpression lambda, Map<String, Expression> values) {
        Map<String, Expression> inside = new HashMap<>(values);
        lambda.parameters().forEach(inside::remove);
        List<String> parameters = new ArrayList<>();
        for (String parameter : lambda.parameters()) {
            String name = parameter;
            while (occursIn(inside.values(), name)
                    || (!name.equals(parameter)
                            && (lambda.parameters().contains(name) || occursIn(lambda.children(), name)))) {
                name += "_";
            }
            parameters.add(name);
            inside.put(parameter, Identifier.of(name));
        }
        return new LambdaExpression(List.copyOf(parameters), substituted(lambda.body(), inside), lambda.place());
    }

    /** A subquery counts if its text has the name anywhere. */
    private static boolean occursIn(Collection<Expression> expressions, String name) {
        return expressions.stream()
                .anyMatch(expression -> expression instanceof Identifier identifier
                        ? identifier.parts().get(0).equals(name)
                        : expression instanceof Expression.Subquery
                                ? ExpressionPrinter.oneLine(expression).contains(name)
                                : occursIn(expression.children(), name));
    }

    /** For the kinds of expression that a function's body can have. */
    private static Expression mapChildren(Expression expression, UnaryOperator<Expression> change) {
        if (expression instanceof FunctionCall call) {
            return new FunctionCall(
                    call.name(),
                    call.parameters().stream().map(change).toList(),
                    call.arguments().stream().map(change).toList(),
                    call.place());
        }
        if (expression instanceof LambdaExpression lambda) {
            return new LambdaExpression(lambda.parameters(), change.apply(lambda.body()), lambda.place());
        }
        return expression instanceof Expression.Aliased aliased
                ? new Expression.Aliased(change.apply(aliased.expression()), aliased.alias(), aliased.place())
                : expression;
    }

    private void count(Expression expression, int depth) {
        requireRoom(depth);
        expression.children().forEach(child -> count(child, depth + 1));
    }

    private void requireRoom(int depth) {
        if (depth > Parser.MAXIMUM_DEPTH) {
            throw new PenstockException(
                    TOO_DEEP_RECURSION,
                    "With its functions expanded, the statement nests more than " + Parser.MAXIMUM_DEPTH
                            + " levels deep");
        }
        if (++elements > Parser.MAXIMUM_ELEMENTS) {
            throw new PenstockException(
                    TOO_BIG_AST,
                    "With its functions expanded, the statement has more than " + Parser.MAXIMUM_ELEMENTS
                            + " elements");
        }
    }
}
