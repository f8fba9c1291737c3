package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.DeleteRows;
import dev.penstock.internal.sql.syntax.Alteration.UpdateRows;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.query.ConditionTypeCheck;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** DELETE and UPDATE in a KeeperMap. Each row is changed under a check that it is still the one that was read. */
final class KeeperMapMutations implements Storage.Mutations {
    private final Table table;
    private final KeeperMap map;
    private final QueryContext context;

    KeeperMapMutations(Table table, QueryContext context) {
        this.table = table;
        this.map = new KeeperMap(table, context);
        this.context = context;
    }

    @Override
    public void truncate() {
        commit(transaction -> transaction.removeBelow(map.root()));
    }

    @Override
    public void alter(List<Alteration> commands) {
        Snapshot read = context.snapshot();
        if (commands.size() == 1 && commands.get(0) instanceof DeleteRows delete) {
            Set<StoreKey<String>> keys = entries(chosen(delete.where())).keySet();
            commit(transaction -> keys.forEach(key -> transaction.remove(key, read.version(key))));
        } else if (commands.size() == 1 && commands.get(0) instanceof UpdateRows update) {
            PartRows rows = chosen(update.where());
            Map<String, Term> values = new HashMap<>();
            update.values().forEach((name, value) -> {
                if (name.equals(map.keyColumn()) || !table.column(name).isOrdinary()) {
                    throw new PenstockException(
                            BAD_ARGUMENTS, "Column " + SqlQuoting.name(name) + " cannot be updated");
                }
                values.put(name, rows.newValue(name, value, context));
            });
            Map<StoreKey<String>, String> changed = entries(rows.with(values, Constant.of(1)));
            commit(transaction -> changed.forEach((key, row) -> transaction.put(key, read.version(key), row)));
        } else {
            throw PenstockException.unsupported("An ALTER of a KeeperMap other than one DELETE or one UPDATE");
        }
    }

    private PartRows chosen(Expression where) {
        BlockInput input = BlockInput.of(table, map.rows());
        PartRows rows = PartRows.of(table, input, input.sequence(), List.of());
        Term condition = rows.condition(where, context);
        ConditionTypeCheck.require(where, condition.type());
        return rows.only(condition);
    }

    private Map<StoreKey<String>, String> entries(PartRows rows) {
        List<Term> columns = List.copyOf(rows.variables().values());
        return map.encode(context.executor().collect(Plan.of(rows.relation(), columns)));
    }

    private void commit(Consumer<Transaction> changes) {
        Committer.require(context.transactions().commit(changes));
    }
}
