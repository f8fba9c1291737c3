package dev.penstock.internal.command.backup;

import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.DeduplicationTokens;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.table.dictionary.DictionarySource;
import dev.penstock.internal.table.query.QueryContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of a backup, with all that the store holds for it.
 *
 * @param table as one of its nodes defines it
 * @param tokens by the names of their pages
 * @param rows those of a KeeperMap, by key
 * @param group that of a Kafka table, with its macros expanded. Null in a backup of the first release
 * @param otherReaders the nodes that store rows of the same group in tables of their own. Null there too
 */
record BackedUpTable(
        Table table,
        List<Part> parts,
        List<Part> detachedParts,
        long lastBlock,
        Map<String, DeduplicationTokens> tokens,
        Map<String, String> rows,
        List<BackedUpPosition> positions,
        @Nullable String group,
        @Nullable List<String> otherReaders) {
    /** The context shows the catalog of a node that has the table. */
    static BackedUpTable of(Table table, QueryContext context) {
        Snapshot snapshot = context.snapshot();
        Optional<KafkaTable> kafka =
                KafkaStorage.among(Stream.of(table)).findAny().map(own -> KafkaStorage.table(own, context));
        List<BackedUpPosition> positions =
                kafka.map(own -> BackedUpPosition.allOf(own, snapshot)).orElse(List.of());
        return new BackedUpTable(
                portable(table, context),
                snapshot.parts(table),
                snapshot.detachedParts(table),
                snapshot.get(StoreKey.lastBlock(table.id())).orElse(0L),
                children(StoreKey.tokens(table.id()), snapshot),
                context.storages()
                        .rowEntries(table)
                        .map(rows -> children(rows, snapshot))
                        .orElse(Map.of()),
                positions,
                kafka.map(KafkaTable::group).orElse(null),
                new ConsumerGroupOverlap(snapshot, KafkaStorage.config(context), context.storages(), Set.of())
                        .of(table, positions, context.catalog().tablesEvenIfDetached()));
    }

    /** The table as it may leave this server: without its secrets, and with no more rights on a server that lacks its user. */
    static Table portable(Table table, QueryContext context) {
        Definition definition = DictionarySource.of(table)
                .<Definition>map(source -> source.tiedToUser(context.accessCatalog()))
                .orElse(table.definition());
        return table.withDefinition(SecretMasking.removeFrom(definition));
    }

    private static <T> Map<String, T> children(StoreKey<T> parent, Snapshot snapshot) {
        Map<String, T> children = new TreeMap<>();
        snapshot.below(parent).forEach((key, value) -> children.put(key.name(), value));
        return children;
    }

    Stream<Part> allParts() {
        return Stream.concat(parts.stream(), detachedParts.stream());
    }

    /** Whether this table has no rows and no positions beyond those of the other. */
    boolean isCoveredBy(BackedUpTable other) {
        return table.id().equals(other.table.id())
                || (allParts().findAny().isEmpty()
                        && rows.equals(other.rows)
                        && positions.equals(other.positions)
                        && Objects.equals(group, other.group));
    }
}
