package dev.penstock.internal.syntax;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.type.Type;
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

    /** The conditions that AND joins, or else this one alone. */
    default List<Expression> conjuncts() {
        return this instanceof Invocation call
                        && call.name().equals("and")
                        && call.arguments().size() > 1
                ? call.arguments().stream()
                        .flatMap(argument -> argument.conjuncts().stream())
                        .toList()
                : List.of(this);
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

        /** Whether it is {@code count(*)}, whose asterisk stands for no columns. */
        public boolean countsRows() {
            return name.matches("(?i)count(State|OrNull)?")
                    && arguments.stream().allMatch(Asterisk.class::isInstance);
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

    /** {@code {name:Type}} in a view, whose value is given where the view is read. */
    record Placeholder(String name, Type type, Place place) implements Expression {}

    record Subquery(Query query, Place place) implements Expression {}

    /** A call of a window function, or of an aggregate with OVER. */
    record Windowed(Invocation function, Window window, Place place) implements Expression {
        @Override
        public List<Expression> children() {
            return Stream.of(
                            function.children().stream(),
                            window.partitionBy().stream(),
                            window.orderBy().stream().map(Query.Ordering::expression))
                    .flatMap(part -> part)
                    .toList();
        }
    }

    /** {@code *}, or COLUMNS(...), which is stored as an asterisk whose first modifier selects the columns. */
    record Asterisk(List<String> qualifier, List<ColumnModifier> modifiers, Place place) implements Expression {
        public Asterisk(List<String> qualifier, Place place) {
            this(qualifier, List.of(), place);
        }

        public boolean isPlain() {
            return qualifier.isEmpty() && modifiers.isEmpty();
        }

        @Override
        public List<Expression> children() {
            return modifiers.stream()
                    .<Expression>flatMap(modifier -> modifier instanceof ColumnModifier.Replacing replacing
                            ? replacing.replacements().stream()
                            : Stream.of())
                    .toList();
        }
    }

    record Aliased(Expression expression, String alias, Place place) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(expression);
        }
    }
}
