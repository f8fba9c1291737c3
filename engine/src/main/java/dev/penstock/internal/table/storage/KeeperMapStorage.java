package dev.penstock.internal.table.storage;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.StaleSnapshotException;
import dev.penstock.internal.table.query.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code KeeperMap('/path'[, keys_limit]) PRIMARY KEY column}, whose rows are entries of the store. */
public final class KeeperMapStorage implements Storage {
    @Override
    public List<String> engines() {
        return List.of("KeeperMap");
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        return Storage.withoutFinal(
                table.name(), isFinal, BlockInput.of(table, new KeeperMap(table, caughtUp(context)).rows()));
    }

    /**
     * What a client has written to a KeeperMap through one node, it must read through any other. A statement starts
     * again, so that it sees all its tables at one moment. A stream's view reads only this table anew.
     */
    private static QueryContext caughtUp(QueryContext context) {
        if (context.job().isCaughtUp() || context.snapshot().host().profile().isLone()) {
            return context;
        }
        if (context.job() != QueryJob.BACKGROUND) {
            throw new StaleSnapshotException();
        }
        context.transactions().settle();
        return context.over(context.transactions().latest());
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        KeeperMap map = new KeeperMap(table, context);
        Map<StoreKey<String>, String> entries = map.encode(block);
        sink.addEntries(transaction -> map.insert(entries, transaction));
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.KEYS, Feature.INITIAL_ROWS, Feature.SHARED);
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        new KeeperMap(table, context).check();
    }

    @Override
    public List<String> pathAndReplica(Table table) {
        return List.of(String.valueOf(((Literal) table.engine().arguments().get(0)).value()), "");
    }

    @Override
    public Optional<StoreKey<String>> rowEntries(Table table) {
        return Optional.of(StoreKey.rows(table.placement().path()));
    }

    @Override
    public Optional<Mutations> mutations(Table table, QueryContext context) {
        return Optional.of(new KeeperMapMutations(table, context));
    }
}
