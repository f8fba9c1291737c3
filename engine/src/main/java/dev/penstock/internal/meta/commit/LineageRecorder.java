package dev.penstock.internal.meta.commit;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartitionLineage;
import dev.penstock.internal.meta.catalog.PartitionLineage.Origin;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.TableLineage;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Records within a commit where rows come from. Parts that come or go in any way but through this class count as a change
 * by hand, so a statement that knows nothing of lineage can only make a rebuild more careful.
 */
public record LineageRecorder(Transaction transaction) {
    /** Adds a part of new rows. */
    public void add(Part part, Origin origin) {
        extend(part.table(), part.partition().id(), List.of(origin));
        transaction.partsOfKnownLineage().add(part.id());
        transaction.add(part);
    }

    /** Adds a part that no query sees before {@link #publishReplayed}. */
    public void addReplayed(Part part, Origin origin) {
        StoreKey<PartitionLineage> key =
                StoreKey.replayedLineage(part.table()).child(part.partition().id());
        update(key, snapshot().get(key).orElse(PartitionLineage.EMPTY).with(List.of(origin)));
        transaction.partsOfKnownLineage().add(part.id());
        transaction.addReplayed(part);
    }

    /** Replaces parts as a merge or a TTL does, which a rebuilt table would do again by itself. */
    public void merge(List<Part> inputs, Optional<Part> result) {
        inputs.forEach(this::remove);
        result.ifPresent(part -> {
            transaction.partsOfKnownLineage().add(part.id());
            transaction.add(part);
        });
        if (result.map(Part::rowCount).orElse(0L)
                < inputs.stream().mapToLong(Part::rowCount).sum()) {
            noteLostRows(inputs.get(0).table());
        }
    }

    /** Removes a part whose rows other parts take over. */
    public void remove(Part part) {
        transaction.partsOfKnownLineage().add(part.id());
        transaction.remove(part);
    }

    /** Makes a replay's parts the table's newest. */
    public void publishReplayed(UUID table) {
        snapshot()
                .below(StoreKey.replayedLineage(table))
                .forEach((key, replayed) -> extend(table, key.name(), replayed.origins()));
        List<Part> parts = snapshot().replayedParts(table);
        discardReplayed(table);
        parts.forEach(part -> transaction.put(StoreKey.of(part), part.renumbered(transaction.nextBlock(table))));
    }

    public void discardReplayed(UUID table) {
        transaction.removeBelow(StoreKey.replayed(table));
        transaction.removeBelow(StoreKey.replayedLineage(table));
    }

    /** Comes last in every commit. */
    public void account() {
        Stream.concat(transaction.removedParts().stream(), transaction.addedParts().stream())
                .filter(part -> isKept(part.table()))
                .forEach(this::account);
        transaction.removedParts().stream()
                .filter(part -> !isKnown(part))
                .map(Part::table)
                .distinct()
                .forEach(this::noteLostRows);
    }

    private void account(Part part) {
        StoreKey<PartitionLineage> key =
                StoreKey.lineage(part.table()).child(part.partition().id());
        if (snapshot().partition(part.table(), part.partition().id()).isEmpty()) {
            transaction.remove(key);
        } else if (!isKnown(part)) {
            update(key, snapshot().get(key).orElse(PartitionLineage.EMPTY).asChanged());
        }
    }

    /** Comes before the new rows' parts are added. */
    private void extend(UUID table, String partition, List<Origin> origins) {
        StoreKey<PartitionLineage> key = StoreKey.lineage(table).child(partition);
        PartitionLineage before = snapshot().partition(table, partition).isEmpty()
                ? PartitionLineage.EMPTY
                : snapshot().get(key).orElse(PartitionLineage.UNKNOWN);
        if (isKept(table)) {
            update(key, before.with(origins));
        }
    }

    private void noteLostRows(UUID table) {
        if (isKept(table)) {
            update(
                    StoreKey.tableLineage(table),
                    new TableLineage(true, TableLineage.of(table, snapshot()).populated()));
        }
    }

    /** A table that the commit drops or has yet to create needs no lineage, and neither does a system table. */
    private boolean isKept(UUID table) {
        return snapshot()
                .anyReplica(table)
                .filter(stored -> !stored.isBuiltIn())
                .isPresent();
    }

    private boolean isKnown(Part part) {
        return transaction.partsOfKnownLineage().contains(part.id());
    }

    private <T> void update(StoreKey<T> key, T value) {
        if (!snapshot().get(key).equals(Optional.of(value))) {
            transaction.put(key, value);
        }
    }

    private Snapshot snapshot() {
        return transaction.snapshot();
    }
}
