package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.table.query.QueryContext;

/** The arguments by which the engines Distributed, Buffer and Merge name other tables: a database, and then a table. */
final class TableArguments {
    private TableArguments() {}

    static String text(Expression argument) {
        if (argument instanceof Identifier name) {
            return name.dotted();
        }
        if (argument instanceof Literal literal && literal.value() instanceof Bytes text) {
            return text.toString();
        }
        throw argument.place().error(BAD_ARGUMENTS, "This argument of the engine must be a name or a string");
    }

    /** The same, where the argument may also be an expression such as {@code currentDatabase()}. */
    static String evaluated(Expression argument, QueryContext context) {
        if (argument instanceof Expression.FunctionCall) {
            Term term = Analyzer.constantExpression(argument, context);
            if (term.type().bare().isText() && context.evaluate(term) instanceof Bytes text) {
                return text.toString();
            }
        }
        return text(argument);
    }
}
