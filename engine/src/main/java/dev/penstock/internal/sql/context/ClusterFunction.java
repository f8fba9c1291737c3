package dev.penstock.internal.sql.context;

import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.List;
import java.util.function.Function;

/**
 * A call of {@code cluster} or {@code clusterAllReplicas}.
 *
 * @param cluster its name, which may have macros
 * @param table with its database
 */
public record ClusterFunction(String cluster, TableName table, boolean readsAllReplicas, boolean isFinal) {
    /** The virtual column that stands for {@code hostName()} in a query of other nodes' rows. */
    public static final String HOST_NAME = "hostName()";

    /**
     * A sharding key may come last. Only an INSERT would need it.
     *
     * @param names gives the text of an argument, which may be written without quotes
     */
    public static ClusterFunction of(
            FunctionCall call, boolean isFinal, String currentDatabase, Function<Expression, String> names) {
        List<Expression> arguments = call.arguments();
        if (arguments.size() > 1
                && arguments.get(1) instanceof FunctionCall inner
                && !inner.name().equalsIgnoreCase("currentDatabase")) {
            throw PenstockException.unsupported("Table function " + inner.name() + " inside " + call.name());
        }
        TableName table = TableName.ofDotted(arguments.size() < 2 ? "system.one" : names.apply(arguments.get(1)));
        int used = table.database() == null ? 3 : 2;
        if (arguments.size() > used + 1 || (table.database() == null && arguments.size() < used)) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Table function " + call.name() + " takes (cluster, database.table) or (cluster, database, table)");
        }
        if (table.database() == null) {
            table = new TableName(
                    table.table().isEmpty() ? currentDatabase : table.table(), names.apply(arguments.get(2)));
        }
        return new ClusterFunction(
                arguments.isEmpty() ? "{cluster}" : names.apply(arguments.get(0)),
                table,
                call.name().equalsIgnoreCase("clusterAllReplicas"),
                isFinal);
    }
}
