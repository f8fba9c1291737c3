package dev.penstock.internal.backup;

import com.google.common.collect.Iterables;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.catalog.TokenPage;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.table.TableEngine;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One database, as one snapshot had it.
 *
 * @param deadLetters a part of the queue that holds just this database's, if it has any
 */
record Inventory(
        String database,
        String comment,
        List<SavedTable> tables,
        @Nullable Part deadLetters) {
    /**
     * A table with all that the store holds for it.
     *
     * @param tokens by the names of their pages
     * @param rows those of a KeeperMap, by key
     */
    record SavedTable(
            Table table,
            List<Part> parts,
            List<Part> detachedParts,
            long lastBlock,
            Map<String, TokenPage> tokens,
            Map<String, String> rows,
            List<SavedPosition> positions) {
        static SavedTable of(Table table, QueryContext context) {
            Snapshot snapshot = context.snapshot();
            return new SavedTable(
                    table,
                    snapshot.parts(table),
                    snapshot.detachedParts(table),
                    snapshot.get(Key.lastBlock(table.id())).orElse(0L),
                    children(Key.tokens(table.id()), snapshot),
                    TableEngine.KEEPER_MAP.isEngineOf(table)
                            ? children(Key.rows(table.placement().path()), snapshot)
                            : Map.of(),
                    TableEngine.KAFKA.isEngineOf(table)
                            ? SavedPosition.allOf(context.kafka(table), snapshot)
                            : List.of());
        }

        private static <T> Map<String, T> children(Key<T> parent, Snapshot snapshot) {
            Map<String, T> children = new TreeMap<>();
            snapshot.below(parent).forEach((key, value) -> children.put(Iterables.getLast(key.names()), value));
            return children;
        }

        Stream<Part> allParts() {
            return Stream.concat(parts.stream(), detachedParts.stream());
        }
    }
}
