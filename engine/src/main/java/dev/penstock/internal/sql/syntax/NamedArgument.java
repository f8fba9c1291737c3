package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import java.util.Optional;

/** {@code name = value}, after the name of a collection. */
public record NamedArgument(Identifier name, Literal value) {
    public static Optional<NamedArgument> of(Expression argument) {
        return argument instanceof FunctionCall call
                        && call.name().equals("equals")
                        && call.arguments().size() == 2
                        && call.arguments().get(0) instanceof Identifier name
                        && call.arguments().get(1) instanceof Literal value
                ? Optional.of(new NamedArgument(name, value))
                : Optional.empty();
    }
}
