package dev.penstock.internal.table.write;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Table;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;

/** What a {@link WriteBatch} is for. */
sealed interface WritePurpose {
    /** The rows that the table takes, and passes on to its views. */
    default Block rowsFor(Table table, Block block) {
        return block;
    }

    /** A table that does not store its rows only passes them on. */
    default boolean stores(Table table) {
        return true;
    }

    /** New rows, from an INSERT or a consumer. */
    record Ingest() implements WritePurpose {}

    /** Finding out whether rows pass. No part is written, and nothing is committed. */
    record Rehearsal() implements WritePurpose {}

    /** The rows of a refreshable view, whose target is the batch's first table. */
    record Refresh() implements WritePurpose {}

    /** Past rows, of which a replay may want only some. No query sees their parts until the replay ends. */
    record PastRows(Set<UUID> targets, BiFunction<Table, Block, Block> filter) implements WritePurpose {
        @Override
        public Block rowsFor(Table table, Block block) {
            return filter.apply(table, block);
        }

        @Override
        public boolean stores(Table table) {
            return targets.contains(table.id());
        }
    }
}
