package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression. Operators are calls of the functions that ClickHouse has for them: {@code a + b} is {@code plus}. */
public sealed interface Expression {
    SourcePosition place();

    /** The expressions directly inside this one. Those of a subquery belong to the subquery. */
    default List<Expression> children() {
        return List.of();
    }

    /** The conditions that AND joins, or else this one alone. */
    default List<Expression> conjuncts() {
        return this instanceof FunctionCall call
                        && call.name().equals("and")
                        && call.arguments().size() > 1
                ? call.arguments().stream()
                        .flatMap(argument -> argument.conjuncts().stream())
                        .toList()
                : List.of(this);
    }

    /** The value is null, a Boolean, a BigInteger, a Double or {@link Bytes}. That of a setting may be an {@link InlineDisk}. */
    record Literal(@Nullable Object value, SourcePosition place) implements Expression {
        /** A string that is in no statement's text. */
        public static Literal of(String text) {
            return new Literal(Bytes.of(text), SourcePosition.NOWHERE);
        }
    }

    /** A name with its dots, which may qualify a column, be part of its name, or select from a tuple. */
    record Identifier(List<String> parts, SourcePosition place) implements Expression {
        /** A name that is in no statement's text. */
        public static Identifier of(String name) {
            return new Identifier(List.of(name), SourcePosition.NOWHERE);
        }

        /** The colon of a part that selects a type, the caret of one that selects an object, or else nothing. */
        public static String markOf(String part) {
            return part.matches("(?s)[:^]`.+`") ? part.substring(0, 1) : "";
        }

        public static String unmarked(String part) {
            return markOf(part).isEmpty() ? part : part.substring(2, part.length() - 1);
        }

        public String dotted() {
            return String.join(".", parts);
        }
    }

    /** The parameters are the first list in {@code quantile(0.9)(x)}. */
    record FunctionCall(String name, List<Expression> parameters, List<Expression> arguments, SourcePosition place)
            implements Expression {
        public static FunctionCall of(String name, SourcePosition place, Expression... arguments) {
            return new FunctionCall(name, List.of(), List.of(arguments), place);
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

    record LambdaExpression(List<String> parameters, Expression body, SourcePosition place) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(body);
        }
    }

    /** {@code {name:Type}} in a view, whose value is given where the view is read. */
    record Placeholder(String name, Type type, SourcePosition place) implements Expression {}

    record Subquery(Query query, SourcePosition place) implements Expression {}

    /** A call of a window function, or of an aggregate with OVER. */
    record WindowedCall(FunctionCall function, Window window, SourcePosition place) implements Expression {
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
    record Asterisk(List<String> qualifier, List<ColumnModifier> modifiers, SourcePosition place)
            implements Expression {
        public Asterisk(List<String> qualifier, SourcePosition place) {
            this(qualifier, List.of(), place);
        }

        public boolean isPlain() {
            return qualifier.isEmpty() && modifiers.isEmpty();
        }

        @Override
        public List<Expression> children() {
            return modifiers.stream()
                    .<Expression>flatMap(modifier -> modifier instanceof ColumnModifier.Replace replacing
                            ? replacing.replacements().stream()
                            : Stream.of())
                    .toList();
        }
    }

    record Aliased(Expression expression, String alias, SourcePosition place) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(expression);
        }
    }
}
