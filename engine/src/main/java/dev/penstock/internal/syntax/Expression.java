package dev.penstock.internal.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression. Operators are calls of the functions that ClickHouse has for them: {@code a + b} is {@code plus}. */
public sealed interface Expression {
    Place place();

    /** The expressions directly inside this one. Those of a subquery belong to the subquery. */
    default List<Expression> children() {
        return List.of();
    }

    /** The value is null, a Boolean, a BigInteger, a Double or {@link Bytes}. */
    record Literal(@Nullable Object value, Place place) implements Expression {}

    /** A name with its dots, which may qualify a column, be part of its name, or select from a tuple. */
    record Identifier(List<String> parts, Place place) implements Expression {
        public String dotted() {
            return String.join(".", parts);
        }
    }

    /** The parameters are the first list in {@code quantile(0.9)(x)}. */
    record Invocation(String name, List<Expression> parameters, List<Expression> arguments, Place place)
            implements Expression {
        public static Invocation of(String name, Place place, Expression... arguments) {
            return new Invocation(name, List.of(), List.of(arguments), place);
        }

        @Override
        public List<Expression> children() {
            return Stream.concat(parameters.stream(), arguments.stream()).toList();
        }
    }

    record Arrow(List<String> parameters, Expression body, Place place) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(body);
        }
    }

    record Subquery(Query query, Place place) implements Expression {}

    record Asterisk(List<String> qualifier, Place place) implements Expression {}

    record Aliased(Expression expression, String alias, Place place) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(expression);
        }
    }
}
