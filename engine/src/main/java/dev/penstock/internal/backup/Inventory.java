package dev.penstock.internal.backup;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_TABLE;

import com.google.common.collect.Iterables;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.catalog.TokenPage;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.print.Secrets;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.topic.KafkaStorage;
import dev.penstock.internal.type.Quoting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One database, as one snapshot had it, without the secrets in its definitions.
 *
 * @param deadLetters a part of the queue that holds just this database's, if it has any
 */
record Inventory(
        String database,
        String comment,
        List<SavedTable> tables,
        @Nullable Part deadLetters) {

    /** Without some tables, and without the inner tables of the views among them. */
    Inventory except(List<String> names) {
        Set<TableName> left = new HashSet<>();
        for (String name : names) {
            Table table = tables.stream()
                    .map(SavedTable::table)
                    .filter(saved -> saved.name().table().equals(name) && !Table.isInner(saved.name()))
                    .findFirst()
                    .orElseThrow(() -> new PenstockException(
                            UNKNOWN_TABLE, "The backup has no table " + Quoting.name(name) + " to leave out"));
            left.add(table.name());
            table.inner().ifPresent(left::add);
        }
        return new Inventory(
                database,
                comment,
                tables.stream()
                        .filter(saved -> !left.contains(saved.table().name()))
                        .toList(),
                deadLetters);
    }
    /**
     * A table with all that the store holds for it.
     *
     * @param tokens by the names of their pages
     * @param rows those of a KeeperMap, by key
     * @param otherReaders the nodes that read the same group into tables that the backup lacks. Null in a backup of the
     *     first release, which did not record them
     */
    record SavedTable(
            Table table,
            List<Part> parts,
            List<Part> detachedParts,
            long lastBlock,
            Map<String, TokenPage> tokens,
            Map<String, String> rows,
            List<SavedPosition> positions,
            @Nullable List<String> otherReaders) {
        static SavedTable of(Table table, QueryContext context) {
            Snapshot snapshot = context.snapshot();
            List<SavedPosition> positions = KafkaTable.isKafka(table)
                    ? SavedPosition.allOf(KafkaStorage.table(table, context), snapshot)
                    : List.of();
            return new SavedTable(
                    table.withDefinition(Secrets.removeFrom(table.name(), table.definition())),
                    snapshot.parts(table),
                    snapshot.detachedParts(table),
                    snapshot.get(Key.lastBlock(table.id())).orElse(0L),
                    children(Key.tokens(table.id()), snapshot),
                    context.storages()
                            .rowEntries(table)
                            .map(rows -> children(rows, snapshot))
                            .orElse(Map.of()),
                    positions,
                    new OtherReaders(snapshot, KafkaStorage.config(context), context.storages())
                            .of(table, positions, context.catalog().tablesEvenIfDetached()));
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
