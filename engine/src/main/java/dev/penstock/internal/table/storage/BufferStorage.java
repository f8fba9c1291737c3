package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INFINITE_LOOP;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.input.DistributedInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * {@code Buffer(database, table, ...)}. It holds nothing back: its rows reach the destination in the commit that brings
 * them, so a crash loses none, and its thresholds have no effect. Without a destination it keeps no rows.
 */
public final class BufferStorage implements Storage {

    @Override
    public List<String> engines() {
        return List.of("Buffer");
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        return localTable(table, context.snapshot())
                .map(destination ->
                        DistributedInput.of(table, context.within(table.name()).open(destination.name(), isFinal)))
                .orElseGet(() -> new NullStorage().read(table, isFinal, context));
    }

    /** The rows reach the destination as they would through a view. */
    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {}

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.PROXY, Feature.FLUSHED);
    }

    /** With its two names as strings. */
    @Override
    public EngineClause canonical(EngineClause clause, QueryContext context) {
        List<Expression> arguments = new ArrayList<>(clause.arguments());
        if (arguments.size() < 9 || arguments.size() > 12) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Write ENGINE = Buffer(database, table, num_layers, min_time, max_time, min_rows, max_rows, min_bytes, max_bytes[, flush_time[, flush_rows[, flush_bytes]]])");
        }
        String database = TableArguments.evaluated(arguments.get(0), context);
        String table = TableArguments.evaluated(arguments.get(1), context);
        arguments.set(0, Literal.of(database.isEmpty() && !table.isEmpty() ? context.currentDatabase() : database));
        arguments.set(1, Literal.of(table));
        return clause.withArguments(arguments);
    }

    @Override
    public List<ColumnDeclaration> inferColumns(EngineClause clause, QueryContext context) {
        context.access().holder().require(Privilege.SHOW_COLUMNS, destination(clause));
        return context.catalog().table(destination(clause)).columns().stream()
                .map(column -> column.withTtl(null))
                .toList();
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        EngineClause clause = table.engine();
        if (!clause.settings().isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "Engine Buffer takes no settings");
        }
        if (Database.requireWritable(destination(clause)).equals(table.name())) {
            throw new PenstockException(INFINITE_LOOP, table.name() + " cannot be its own destination");
        }
        for (Expression threshold :
                clause.arguments().subList(2, clause.arguments().size())) {
            if (!Analyzer.constantExpression(threshold, context).type().bare().isNumber()) {
                throw threshold.place().error(BAD_ARGUMENTS, "This argument of Buffer must be a number");
            }
        }
    }

    @Override
    public OptionalInt databaseArgument() {
        return OptionalInt.of(0);
    }

    @Override
    public Optional<TableName> destination(Table table, Snapshot snapshot) {
        return Optional.of(destination(table.engine()))
                .filter(name -> !name.table().isEmpty());
    }

    private static TableName destination(EngineClause clause) {
        return new TableName(
                TableArguments.text(clause.arguments().get(0)),
                TableArguments.text(clause.arguments().get(1)));
    }
}
