package dev.penstock.internal.storage;

import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.node.PartsInput;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.RowSink;
import dev.penstock.internal.node.Storage;
import dev.penstock.internal.table.MergeTree;
import java.util.List;

/** Memory and the Log family. Their rows are in parts, as a MergeTree's are, but have no key. */
public final class LogStorage implements Storage {
    @Override
    public List<String> engines() {
        return MergeTree.UNSORTED_ENGINES;
    }

    @Override
    public Input read(Table table, boolean isFinal, QueryContext context) {
        return Storage.withoutFinal(
                table.name(), isFinal, new PartsInput(table, context.snapshot().parts(table), context));
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        sink.addParts(MergeTree.of(table).orElseThrow());
    }
}
