package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.spi.SqlQuoting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives a column another name wherever a definition mentions it.
 *
 * @param columns all the table's, since the longest name that starts an identifier is the column that it means
 */
record ColumnRename(String name, String newName, Set<String> columns) {
    ColumnDeclaration in(ColumnDeclaration column) {
        Computed computed = column.computed();
        return column.withName(column.name().equals(name) ? newName : column.name())
                .withComputed(computed == null ? null : new Computed(computed.role(), in(computed.expression())))
                .withTtl(column.ttl() == null ? null : in(column.ttl()));
    }

    EngineClause.TtlRule in(EngineClause.TtlRule rule) {
        TtlAction action = rule.action();
        if (action instanceof TtlAction.Delete delete && delete.where() != null) {
            action = new TtlAction.Delete(in(delete.where()));
        } else if (action instanceof TtlAction.RollUp rollUp) {
            Map<String, Expression> values = new LinkedHashMap<>();
            rollUp.values().forEach((column, value) -> values.put(column.equals(name) ? newName : column, in(value)));
            action = new TtlAction.RollUp(rollUp.keys().stream().map(this::in).toList(), values);
        }
        return new EngineClause.TtlRule(in(rule.time()), action);
    }

    Expression in(Expression expression) {
        if (expression instanceof Identifier identifier) {
            return renamed(identifier);
        }
        if (expression instanceof FunctionCall call) {
            return new FunctionCall(
                    call.name(),
                    call.parameters(),
                    call.arguments().stream().map(this::in).toList(),
                    call.place());
        }
        if (expression instanceof Aliased aliased) {
            return new Aliased(in(aliased.expression()), aliased.alias(), aliased.place());
        }
        if (expression instanceof LambdaExpression arrow && !arrow.parameters().contains(name)) {
            Expression body = in(arrow.body());
            if (arrow.parameters().contains(newName) && !body.equals(arrow.body())) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "A lambda that reads the column has a parameter called " + SqlQuoting.name(newName)
                                + ". Choose another name");
            }
            return new LambdaExpression(arrow.parameters(), body, arrow.place());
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
