package dev.penstock.internal.table.collapse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.BAD_TYPE_OF_FIELD;
import static dev.penstock.spi.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The arguments of an engine, which name columns of its table. */
public record EngineArguments(EngineClause clause, List<Field> fields) {
    int count() {
        return clause.arguments().size();
    }

    void requireCount(int least, int most, String usage) {
        if (count() < least || count() > most) {
            throw new PenstockException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, clause.name() + " takes " + usage);
        }
    }

    String version(int index) {
        return column(
                index,
                "version",
                "an integer, a date or a time",
                type -> type.isInteger() || type.isDate() || type.isDateTime());
    }

    String column(int index, String role, String expected, Predicate<Type> fits) {
        String name = name(clause.arguments().get(index));
        Type type = fields.stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .orElseThrow(() -> missing(name))
                .type();
        if (!fits.test(type.withoutLowCardinality())) {
            throw new PenstockException(
                    BAD_TYPE_OF_FIELD, "The " + role + " column must be " + expected + ", not " + type);
        }
        if (index > 0 && name.equals(name(clause.arguments().get(0)))) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The arguments of " + clause.name() + " must be two different columns");
        }
        return name;
    }

    /** The columns outside the keys that the one argument lists, or all of them if there is no argument. */
    List<Field> listed() {
        requireCount(0, 1, "at most one argument: a column, or a tuple of columns");
        List<Field> outside = outsideKeys();
        if (count() == 0) {
            return outside;
        }
        Expression list = clause.arguments().get(0);
        List<String> names = (list instanceof FunctionCall tuple && tuple.name().equals("tuple")
                        ? tuple.arguments()
                        : List.of(list))
                .stream().map(this::name).toList();
        for (String name : names) {
            if (fields.stream().noneMatch(field -> isNamed(field, name))) {
                throw missing(name);
            }
            if (outside.stream().noneMatch(field -> isNamed(field, name))) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "Column " + SqlQuoting.name(name) + " cannot be both an argument of " + clause.name()
                                + " and in a key");
            }
        }
        return outside.stream()
                .filter(field -> names.stream().anyMatch(name -> isNamed(field, name)))
                .toList();
    }

    /** The columns that neither the sorting key nor the partition key reads. */
    List<Field> outsideKeys() {
        return outside(Stream.concat(clause.sortingKey().stream(), clause.partitionKey().stream()));
    }

    /** The columns that the sorting key does not read, and that are not themselves an element of the partition key. */
    List<Field> changeable() {
        return outside(Stream.concat(
                clause.sortingKey().stream(), clause.partitionKey().stream().filter(Identifier.class::isInstance)));
    }

    private List<Field> outside(Stream<Expression> key) {
        Set<String> keys = key.flatMap(EngineArguments::identifiers).collect(Collectors.toSet());
        return fields.stream().filter(field -> !keys.contains(field.name())).toList();
    }

    private static Stream<String> identifiers(Expression expression) {
        return expression instanceof Identifier name
                ? Stream.of(name.dotted(), name.parts().get(0))
                : expression.children().stream().flatMap(EngineArguments::identifiers);
    }

    /** The name of a Nested stands for all its columns. */
    private static boolean isNamed(Field field, String name) {
        return field.name().equals(name) || field.name().startsWith(name + ".");
    }

    private String name(Expression argument) {
        if (argument instanceof Identifier name) {
            return name.dotted();
        }
        throw argument.place()
                .error(BAD_ARGUMENTS, "An argument of " + clause.name() + " must be the name of a column");
    }

    private PenstockException missing(String name) {
        return new PenstockException(
                NO_SUCH_COLUMN_IN_TABLE,
                "Column " + SqlQuoting.name(name) + ", an argument of " + clause.name() + ", does not exist");
    }
}
