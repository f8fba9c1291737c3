package dev.penstock.internal.storage;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.merge.PartRows;
import dev.penstock.internal.node.BlockInput;
import dev.penstock.internal.node.Conditions;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.Storage;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.syntax.Alteration;
import dev.penstock.internal.syntax.Alteration.DeleteRows;
import dev.penstock.internal.syntax.Alteration.UpdateRows;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.type.Quoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** DELETE and UPDATE in a KeeperMap. Each row is changed under a check that it is still the one that was read. */
final class KeeperMapChange implements Storage.Mutations {
    private final Table table;
    private final KeeperMap map;
    private final QueryContext context;

    KeeperMapChange(Table table, QueryContext context) {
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
            Set<Key<String>> keys = entries(chosen(delete.where())).keySet();
            commit(transaction -> keys.forEach(key -> transaction.remove(key, read.version(key))));
        } else if (commands.size() == 1 && commands.get(0) instanceof UpdateRows update) {
            PartRows rows = chosen(update.where());
            Map<String, Term> values = new HashMap<>();
            update.values().forEach((name, value) -> {
                if (name.equals(map.keyColumn()) || !table.column(name).isOrdinary()) {
                    throw new PenstockException(BAD_ARGUMENTS, "Column " + Quoting.name(name) + " cannot be updated");
                }
                values.put(name, rows.resolve(value, context));
            });
            Map<Key<String>, String> changed = entries(rows.with(values, Constant.of(1)));
            commit(transaction -> changed.forEach((key, row) -> transaction.put(key, read.version(key), row)));
        } else {
            throw PenstockException.unsupported("An ALTER of a KeeperMap other than one DELETE or one UPDATE");
        }
    }

    private PartRows chosen(Expression where) {
        BlockInput input = BlockInput.of(table, map.rows());
        PartRows rows = PartRows.of(table, input, input.sequence(), List.of());
        Term condition = rows.resolve(where, context);
        Conditions.require(where, condition.type());
        return rows.only(condition);
    }

    private Map<Key<String>, String> entries(PartRows rows) {
        List<Term> columns = List.copyOf(rows.variables().values());
        return map.encode(context.executor().collect(Plan.of(rows.relation(), columns)));
    }

    private void commit(Consumer<Transaction> changes) {
        Committer.require(context.transactions().commit(changes));
    }
}
