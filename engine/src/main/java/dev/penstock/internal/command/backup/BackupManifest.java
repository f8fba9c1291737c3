package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.SavedPosition;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.DeduplicationTokens;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.SqlQuoting;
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
record BackupManifest(
        String database,
        String comment,
        List<SavedTable> tables,
        @Nullable Part deadLetters) {

    /** Without some tables, and without the inner tables of the views among them. */
    BackupManifest except(List<String> names) {
        Set<TableName> left = new HashSet<>();
        for (String name : names) {
            Table table = definitions()
                    .filter(saved -> saved.name().table().equals(name) && !Table.isInner(saved.name()))
                    .findFirst()
                    .orElseThrow(() -> new PenstockException(
                            UNKNOWN_TABLE, "The backup has no table " + SqlQuoting.name(name) + " to leave out"));
            left.add(table.name());
            table.inner().ifPresent(left::add);
        }
        List<SavedTable> kept = tables.stream()
                .filter(saved -> !left.contains(saved.table().name()))
                .toList();
        return new BackupManifest(database, comment, kept, deadLetters);
    }

    Stream<Table> definitions() {
        return tables.stream().map(SavedTable::table);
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
            Map<String, DeduplicationTokens> tokens,
            Map<String, String> rows,
            List<SavedPosition> positions,
            @Nullable List<String> otherReaders) {
        static SavedTable of(Table table, QueryContext context) {
            Snapshot snapshot = context.snapshot();
            List<SavedPosition> positions = context.storages().has(table, Storage.Feature.STREAMING)
                    ? SavedPosition.allOf(KafkaStorage.table(table, context), snapshot)
                    : List.of();
            return new SavedTable(
                    table.withDefinition(SecretMasking.removeFrom(table.definition())),
                    snapshot.parts(table),
                    snapshot.detachedParts(table),
                    snapshot.get(StoreKey.lastBlock(table.id())).orElse(0L),
                    children(StoreKey.tokens(table.id()), snapshot),
                    context.storages()
                            .rowEntries(table)
                            .map(rows -> children(rows, snapshot))
                            .orElse(Map.of()),
                    positions,
                    new OtherReaders(snapshot, KafkaStorage.config(context), context.storages())
                            .of(table, positions, context.catalog().tablesEvenIfDetached()));
        }

        private static <T> Map<String, T> children(StoreKey<T> parent, Snapshot snapshot) {
            Map<String, T> children = new TreeMap<>();
            snapshot.below(parent).forEach((key, value) -> children.put(key.name(), value));
            return children;
        }

        Stream<Part> allParts() {
            return Stream.concat(parts.stream(), detachedParts.stream());
        }
    }
}
