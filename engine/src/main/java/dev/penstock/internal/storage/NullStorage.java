package dev.penstock.internal.storage;

import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.node.BlockInput;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.RowSink;
import dev.penstock.internal.node.Storage;
import java.util.List;

/** A table that keeps nothing. The rows that are written to it still reach its views. */
public final class NullStorage implements Storage {
    @Override
    public List<String> engines() {
        return List.of("Null");
    }

    @Override
    public Input read(Table table, boolean isFinal, QueryContext context) {
        return Storage.withoutFinal(
                table.name(), isFinal, BlockInput.of(table, Block.ofRows(table.storedFields(), List.of())));
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {}
}
