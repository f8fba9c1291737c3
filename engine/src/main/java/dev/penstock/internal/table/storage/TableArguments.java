package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.MergeInput;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The arguments by which the engines Distributed, Buffer and Merge name other tables: a database, and then a table. */
public final class TableArguments {
    private static final Map<String, Integer> DATABASE_POSITIONS =
            Map.of("Distributed", 1, BufferStorage.ENGINE, 0, MergeInput.ENGINE, 0);

    private TableArguments() {}

    public static boolean namesTables(Table table) {
        return DATABASE_POSITIONS.containsKey(table.engineName());
    }

    /** For a table that passes its rows on, the name of the one that takes them, without the database. */
    public static Optional<String> localName(Table table) {
        return Optional.ofNullable(DATABASE_POSITIONS.get(table.engineName()))
                .filter(unused -> !table.engineName().equals(MergeInput.ENGINE))
                .map(position -> text(table.engine().arguments().get(position + 1)))
                .filter(name -> !name.isEmpty());
    }

    /** The same with its database, as it is written. */
    public static Optional<TableName> destination(Table table) {
        return localName(table)
                .map(name -> new TableName(
                        text(table.engine()
                                .arguments()
                                .get(requireNonNull(DATABASE_POSITIONS.get(table.engineName())))),
                        name));
    }

    /** The clause after a restore has renamed a database. */
    public static EngineClause inDatabase(EngineClause clause, String from, String to) {
        List<Expression> arguments = new ArrayList<>(clause.arguments());
        Integer position = DATABASE_POSITIONS.get(clause.name());
        if (position != null
                && arguments.get(position) instanceof Literal database
                && text(database).equals(from)) {
            arguments.set(position, Literal.of(to));
        }
        return clause.withArguments(arguments);
    }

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
