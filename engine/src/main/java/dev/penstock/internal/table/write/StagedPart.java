package dev.penstock.internal.table.write;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.scan.PartsInput;
import dev.penstock.internal.table.write.StagedTableRows.Way;
import java.util.List;
import java.util.Optional;

/** A part that has been written and not yet committed, with the way that its rows came. */
record StagedPart(MergeTree tree, NewPart file, Way way) {
    StagedTableRows arrival() {
        return new StagedTableRows(
                tree.table(),
                way,
                file.id(),
                (table, context) -> new PartsInput(table, List.of(file.asPart(0, 0, 0, context.now())), context));
    }

    /** What its table remembers it by, if the rows' source has an identity and repeats are dropped here. */
    Optional<String> deduplicationToken(Optional<String> identity, QueryContext context) {
        return identity.filter(
                        unused -> way.views().isEmpty() || context.settings().get(QuerySettings.DEDUPLICATE_IN_VIEWS))
                .map(source -> ContentDigests.of(source + way.views()));
    }

    /** Takes the table's next block number. */
    Part numbered(Transaction transaction, QueryContext context) {
        long block = transaction.nextBlock(file.table());
        boolean collapsed = tree.collapseRule().isPresent()
                && way.contextAtEnd(context).settings().get(QuerySettings.OPTIMIZE_ON_INSERT);
        return file.asPart(block, block, collapsed ? 1 : 0, context.clock().instant());
    }
}
