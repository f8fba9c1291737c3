package dev.penstock.internal.table.storage;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import java.util.List;

/** A table that keeps nothing. The rows that are written to it still reach its views. */
public final class NullStorage implements Storage {
    @Override
    public List<String> engines() {
        return List.of("Null");
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        return Storage.withoutFinal(
                table.name(), isFinal, BlockInput.of(table, Block.ofRows(table.storedFields(), List.of())));
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {}
}
