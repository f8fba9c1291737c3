package dev.penstock.internal.alter;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Aliased;
import dev.penstock.internal.syntax.Expression.Arrow;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.type.Quoting;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives a column another name wherever a definition mentions it.
 *
 * @param columns all the table's, since the longest name that starts an identifier is the column that it means
 */
record NameChange(String name, String newName, Set<String> columns) {
    ColumnDeclaration in(ColumnDeclaration column) {
        Computed computed = column.computed();
        return column.withName(column.name().equals(name) ? newName : column.name())
                .withComputed(computed == null ? null : new Computed(computed.role(), in(computed.expression())))
                .withTtl(column.ttl() == null ? null : in(column.ttl()));
    }

    EngineClause.TtlRule in(EngineClause.TtlRule rule) {
        return new EngineClause.TtlRule(in(rule.time()), rule.where() == null ? null : in(rule.where()), rule.codecs());
    }

    Expression in(Expression expression) {
        if (expression instanceof Identifier identifier) {
            return renamed(identifier);
        }
        if (expression instanceof Invocation call) {
            return new Invocation(
                    call.name(),
                    call.parameters(),
                    call.arguments().stream().map(this::in).toList(),
                    call.place());
        }
        if (expression instanceof Aliased aliased) {
            return new Aliased(in(aliased.expression()), aliased.alias(), aliased.place());
        }
        if (expression instanceof Arrow arrow && !arrow.parameters().contains(name)) {
            Expression body = in(arrow.body());
            if (arrow.parameters().contains(newName) && !body.equals(arrow.body())) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "A lambda that reads the column has a parameter called " + Quoting.name(newName)
                                + ". Choose another name");
            }
            return new Arrow(arrow.parameters(), body, arrow.place());
        }
        return expression;
    }

    private Expression renamed(Identifier identifier) {
        List<String> parts = identifier.parts();
        int end = parts.size();
        while (end > 0 && !columns.contains(String.join(".", parts.subList(0, end)))) {
            end--;
        }
        return String.join(".", parts.subList(0, end)).equals(name)
                ? new Identifier(
                        Stream.concat(Stream.of(newName), parts.stream().skip(end))
                                .toList(),
                        identifier.place())
                : identifier;
    }
}
