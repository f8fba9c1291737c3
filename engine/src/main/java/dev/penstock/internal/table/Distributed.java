package dev.penstock.internal.table;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.INFINITE_LOOP;
import static dev.penstock.internal.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.internal.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.internal.catalog.Macros;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.setting.SettingTable;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.TableName;
import java.util.ArrayList;
import java.util.List;

/** {@code Distributed(cluster, database, table[, sharding_key[, policy]])}, which over one shard stands for its local table. */
public final class Distributed {
    private static final SettingTable SETTINGS = new SettingTable();

    static {
        SETTINGS.addNeedless(
                "fsync_after_insert",
                "fsync_directories",
                "skip_unavailable_shards",
                "bytes_to_throw_insert",
                "bytes_to_delay_insert",
                "max_delay_to_insert",
                "background_insert_batch",
                "background_insert_split_batch_on_failure",
                "background_insert_sleep_time_ms",
                "background_insert_max_sleep_time_ms",
                "flush_on_detach");
    }

    private Distributed() {}

    /** With its three names as strings. */
    public static EngineClause canonical(EngineClause clause, String currentDatabase) {
        List<Expression> arguments = new ArrayList<>(clause.arguments());
        if (arguments.size() < 3 || arguments.size() > 5) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Write ENGINE = Distributed(cluster, database, table[, sharding_key])");
        }
        for (int i = 0; i < 3; i++) {
            Expression argument = arguments.get(i);
            boolean current =
                    i == 1 && List.of("''", "currentDatabase()").contains(ExpressionPrinter.oneLine(argument));
            arguments.set(i, new Literal(Bytes.of(current ? currentDatabase : text(argument)), argument.place()));
        }
        return clause.withArguments(arguments);
    }

    public static void check(Table table, Snapshot snapshot) {
        EngineClause clause = ((TableDefinition) table.definition()).engine();
        Settings unused = new Settings(SETTINGS).with(clause.settings().texts());
        snapshot.host().profile().requireCluster(text(clause.arguments().get(0)));
        if (snapshot.hosts().stream()
                        .map(host -> host.profile().shard())
                        .distinct()
                        .count()
                > 1) {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "A Distributed table over several shards is not supported. Query the local table of each shard");
        }
    }

    public static Table localTable(Table table, Snapshot snapshot) {
        check(table, snapshot);
        List<Expression> arguments =
                ((TableDefinition) table.definition()).engine().arguments();
        Macros macros = Macros.of(snapshot.host().profile(), table);
        return snapshot.catalog()
                .table(new TableName(macros.expand("The database", text(arguments.get(1))), localName(table)));
    }

    /** The local table's name, without its database. */
    public static String localName(Table table) {
        return text(((TableDefinition) table.definition()).engine().arguments().get(2));
    }

    /** The table, and for as long as the last is Distributed, its local table. */
    public static List<Table> chain(Table table, Snapshot snapshot) {
        List<Table> chain = new ArrayList<>(List.of(table));
        for (Table last = table; TableEngine.DISTRIBUTED.isEngineOf(last); chain.add(last)) {
            last = localTable(last, snapshot);
            if (chain.contains(last)) {
                throw new PenstockException(INFINITE_LOOP, last.name() + " is defined by itself");
            }
        }
        return chain;
    }

    /** Whether the local table can be read as it is. */
    public static boolean isAlike(Table table, List<ColumnDeclaration> local) {
        return shape(table.readableColumns()).equals(shape(local));
    }

    private static List<String> shape(List<ColumnDeclaration> columns) {
        return columns.stream()
                .map(column -> column.field() + " " + column.isOrdinary())
                .toList();
    }

    private static String text(Expression argument) {
        if (argument instanceof Identifier name) {
            return name.dotted();
        }
        if (argument instanceof Literal literal && literal.value() instanceof Bytes text) {
            return text.toString();
        }
        throw argument.place().error(BAD_ARGUMENTS, "This argument of Distributed must be a name or a string");
    }
}
