package dev.penstock.internal.read;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_FINAL;
import static dev.penstock.internal.error.ErrorCode.QUERY_NOT_ALLOWED;

import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.table.TableEngine;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One statement's view of the node.
 *
 * @param substitutes stand in for tables, as a block of new rows does for the source of a materialized view
 */
public record QueryContext(
        Node node,
        Snapshot snapshot,
        String currentDatabase,
        Settings settings,
        Instant now,
        Map<TableName, Supplier<Input>> substitutes)
        implements Context {

    public Catalog catalog() {
        return snapshot.catalog();
    }

    public QueryContext substituting(TableName table, Supplier<Input> rows) {
        return new QueryContext(node, snapshot, currentDatabase, settings, now, Map.of(table, rows));
    }

    @Override
    public QueryContext with(SettingsClause clause) {
        return new QueryContext(node, snapshot, currentDatabase, settings.with(clause.texts()), now, substitutes);
    }

    @Override
    public @Nullable Object evaluate(Term term) {
        return node.executor().evaluate(term);
    }

    @Override
    public Input open(TableName name, boolean isFinal) {
        Supplier<Input> substitute = substitutes.get(name);
        if (substitute != null) {
            return substitute.get();
        }
        if (name.requireDatabase().equals(Database.SYSTEM)) {
            SystemTable table = node.systemTables().table(name);
            return unlessFinal(
                    name, isFinal, BlockInput.of(table.fields(), table.rows().apply(snapshot)));
        }
        Table table = catalog().table(name);
        Optional<TableName> target = table.target();
        if (target.isPresent()) {
            return new ConvertedInput(table.columns(), open(target.get(), isFinal));
        }
        if (TableEngine.KAFKA.isEngineOf(table)) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED,
                    "Direct SELECT from the Kafka table " + name
                            + " is not supported. Read it through a materialized view");
        }
        Optional<MergeTree> tree = MergeTree.of(table);
        if (tree.isEmpty()) {
            return unlessFinal(name, isFinal, BlockInput.of(table, Block.ofRows(table.storedFields(), List.of())));
        }
        SequencedInput parts = new PartsInput(table, snapshot.parts(table), node.files());
        if (tree.get().collapseRule().isEmpty()) {
            return unlessFinal(name, isFinal, parts);
        }
        return isFinal || settings.get(QuerySettings.FINAL)
                ? CollapsedInput.forFinal(tree.get(), parts, settings.get(QuerySettings.FINAL_WITHIN_PARTITIONS), this)
                : parts;
    }

    private static Input unlessFinal(TableName name, boolean isFinal, Input input) {
        if (isFinal) {
            throw new PenstockException(ILLEGAL_FINAL, "The engine of table " + name + " does not support FINAL");
        }
        return input;
    }
}
