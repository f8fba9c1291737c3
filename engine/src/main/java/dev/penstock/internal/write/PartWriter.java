package dev.penstock.internal.write;

import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.disk.PartId;
import dev.penstock.internal.node.PartBounds;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.SequencedInput;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.replica.NewPart;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.type.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Writes rows of one table as sorted Parquet files, for inserts and for merges. */
public final class PartWriter {
    private final MergeTree tree;
    private final QueryContext context;
    private final PartOrder order;

    public PartWriter(MergeTree tree, QueryContext context) {
        this.tree = tree;
        this.context = context;
        this.order = new PartOrder(tree, context);
    }

    /** Fails as {@link #write(Block, Consumer)} would on a bad row, and writes nothing. */
    void rehearse(Block block) {
        checkRule(block);
        context.node().executor().collect(order.key(tree.clause().partitionKey(), block));
        context.node().executor().collect(order.key(tree.clause().sortingKey(), block));
    }

    private void checkRule(Block block) {
        List<String> names =
                tree.table().storedFields().stream().map(Field::name).toList();
        tree.collapseRule().ifPresent(rule -> rule.check(name -> block.column(names.indexOf(name))));
    }

    /** Hands over a file for each partition that a block of the table's stored columns touches. */
    void write(Block block, Consumer<NewPart> files) {
        checkRule(block);
        Plan partitionKey = order.key(tree.clause().partitionKey(), block);
        boolean collapses = context.settings().get(QuerySettings.OPTIMIZE_ON_INSERT);
        Partitions.split(context.node().executor().collect(partitionKey), PartOrder.types(partitionKey))
                .forEach((partition, rows) -> files.accept(write(
                        order.of(rows.length == block.rowCount() ? block : block.take(rows), collapses), partition)));
    }

    /** Writes rows of one partition as they are, without collapsing them. */
    public NewPart rewrite(SequencedInput rows, Part.Partition partition) {
        return write(order.of(rows, false), partition);
    }

    /** The plan is one of {@link PartOrder}, or gives such rows. */
    public NewPart write(Plan sorted, Part.Partition partition) {
        PartFiles files = context.node().files();
        PartId id = new PartId(tree.table().id(), UUID.randomUUID());
        Path path = files.prepare(id);
        try {
            long rowCount = context.node().executor().write(sorted, path);
            return new NewPart(
                    id,
                    tree.table().schemas().version(),
                    partition,
                    rowCount,
                    files.measure(id),
                    PartBounds.measure(tree, path, context.node().executor()));
        } catch (RuntimeException e) {
            files.delete(id);
            throw e;
        }
    }
}
