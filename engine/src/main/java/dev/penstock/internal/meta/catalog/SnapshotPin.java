package dev.penstock.internal.meta.catalog;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the files of an Iceberg table for readers outside Penstock, who never say when they are done. While the pin
 * is in the store, no node deletes a part of these tables sooner than the lifetime after it was replaced. So one pin serves
 * every load up to a lifetime before its expiry. It outlasts a DROP and a restart.
 *
 * @param host the node that has answered the loads
 * @param tables the table in each shard
 * @param expiresMillis when that node removes the pin. It is a time of that node's clock, so the others do not go by it
 * @param disk where the manifests of those loads lie, or null for that node's data directory
 */
public record SnapshotPin(
        UUID id,
        UUID host,
        List<UUID> tables,
        long lifetimeMillis,
        long expiresMillis,
        @Nullable ManifestDisk disk) {
    /** A disk in object storage, under the name that it has for one of the tables. */
    public record ManifestDisk(UUID table, String name) {}

    public static Collection<SnapshotPin> allOf(Snapshot snapshot) {
        return snapshot.below(StoreKey.PINS).values();
    }

    public Instant expires() {
        return Instant.ofEpochMilli(expiresMillis);
    }

    public Duration lifetime() {
        return Duration.ofMillis(lifetimeMillis);
    }

    /**
     * Whether a reader may still need a file that its table no longer has.
     *
     * @param obsoleteSince when the part was replaced or dropped, or any later time
     */
    public boolean keeps(UUID table, Instant obsoleteSince, Instant now) {
        return tables.contains(table) && now.isBefore(obsoleteSince.plus(lifetime()));
    }
}
