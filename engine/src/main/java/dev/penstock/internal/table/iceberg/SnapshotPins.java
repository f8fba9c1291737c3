package dev.penstock.internal.table.iceberg;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.SnapshotPin;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Enters this node's {@link SnapshotPin}s in the store, and removes them with their manifests once they have expired. */
public final class SnapshotPins {
    private final Transactions transactions;
    private final PinDirectories directories;
    private final InstantSource clock;

    /** The ids of the pins into whose directories a file is being written. */
    private final Multiset<UUID> writing = ConcurrentHashMultiset.create();

    public SnapshotPins(Transactions transactions, PinDirectories directories, InstantSource clock) {
        this.transactions = transactions;
        this.directories = directories;
        this.clock = clock;
    }

    /** A pin of the snapshot that keeps the table's files for their whole lifetime after the given time. */
    Optional<SnapshotPin> find(ShardedIcebergTable table, Snapshot snapshot, Instant now) {
        Duration lifetime = lifetime(table);
        return SnapshotPin.allOf(snapshot).stream()
                .filter(pin -> pin.host().equals(snapshot.hostId())
                        && pin.tables().equals(table.ids())
                        && pin.lifetime().equals(lifetime)
                        && Objects.equals(pin.disk(), directories.diskFor(table.own()))
                        && !pin.expires().isBefore(now.plus(lifetime)))
                .max(Comparator.comparing(SnapshotPin::expires));
    }

    /** The pin lasts two lifetimes, so that the loads of the first need no further commit. */
    void add(ShardedIcebergTable table) {
        transactions.commitOrFail(transaction -> {
            Instant now = clock.instant();
            if (find(table, transaction.snapshot(), now).isEmpty()) {
                Duration lifetime = lifetime(table);
                SnapshotPin pin = new SnapshotPin(
                        UUID.randomUUID(),
                        transaction.snapshot().hostId(),
                        table.ids(),
                        lifetime.toMillis(),
                        now.plus(lifetime.multipliedBy(2)).toEpochMilli(),
                        directories.diskFor(table.own()));
                transaction.put(StoreKey.PINS.child(pin.id()), pin);
                // The manifests may have to be deleted after a DROP.
                DiskParameters.of(table.own())
                        .ifPresent(disk -> transaction.put(
                                StoreKey.TABLE_DISKS.child(table.own().id()), disk));
            }
        });
    }

    /** No write begins after the pin has expired, and the directory is not deleted during one. So no file is left behind. */
    IcebergSnapshot.MetadataDirectory directory(SnapshotPin pin) {
        PinDirectory directory = directories.of(pin);
        return new IcebergSnapshot.MetadataDirectory() {
            @Override
            public String location() {
                return directory.location();
            }

            @Override
            public void write(String name, byte[] contents) {
                writing.add(pin.id());
                try {
                    if (hasExpired(pin)) {
                        throw new PenstockException(
                                ErrorCode.ABORTED,
                                "The load took longer than the table's iceberg_snapshot_lifetime. Try again, or raise that");
                    }
                    directory.write(name, contents);
                } finally {
                    writing.remove(pin.id());
                }
            }
        };
    }

    private boolean hasExpired(SnapshotPin pin) {
        return pin.expires().isBefore(clock.instant());
    }

    private static Duration lifetime(ShardedIcebergTable table) {
        return MergeTree.of(table.own(), Optional.empty()).snapshotLifetime();
    }

    /** Also sees to the pins of nodes that were dropped. A disk that fails holds up only its own pins. */
    public void removeExpired() {
        Snapshot latest = transactions.latest();
        PenstockException failure = null;
        for (SnapshotPin pin : SnapshotPin.allOf(latest)) {
            boolean isOwn = pin.host().equals(latest.hostId())
                    || latest.get(StoreKey.HOSTS.child(pin.host())).isEmpty();
            if (isOwn && hasExpired(pin) && !writing.contains(pin.id())) {
                try {
                    directories.of(pin).delete();
                    transactions.commit(transaction -> transaction.remove(StoreKey.PINS.child(pin.id())));
                } catch (PenstockException e) {
                    failure = e;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
