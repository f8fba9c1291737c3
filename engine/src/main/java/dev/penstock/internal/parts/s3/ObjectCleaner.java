package dev.penstock.internal.parts.s3;

import com.google.common.collect.Lists;
import dev.penstock.internal.meta.catalog.ObsoleteObject;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.SnapshotPin;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.spi.Host;
import dev.penstock.spi.s3.S3Disk;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes the objects that the store lists as obsolete, once nobody can read them. Any node may read any object, so each
 * node records in the store how old its readers' snapshots are. One thread uses it.
 */
public final class ObjectCleaner {
    /** One request deletes a thousand objects, so waiting saves requests. */
    public static final Duration PAUSE = Duration.ofSeconds(10);

    private final Committer committer;
    private final NodeLiveness presence;
    private final InstantSource clock;
    private final DiskFailureBackoff backoff;
    private final CopyDetector copies;
    private final OrphanCleaner orphans;

    /** When this process first saw each. That is never before the real time, whatever the nodes' clocks say. */
    private final Map<ObsoleteObject, Instant> obsoleteSince = new HashMap<>();

    ObjectCleaner(
            Committer committer,
            S3Disks disks,
            DataDirectory directory,
            PartUploader uploader,
            NodeLiveness presence,
            InstantSource clock) {
        this.committer = committer;
        this.presence = presence;
        this.clock = clock;
        this.backoff = new DiskFailureBackoff(disks, clock);
        this.copies = new CopyDetector(committer, disks, backoff, directory, clock);
        this.orphans = new OrphanCleaner(committer, uploader, copies, backoff, clock);
    }

    public void sweep() {
        copies.check();
        orphans.sweep();
        // Read first, so that the snapshot has any SnapshotPin that a reader entered before it let go.
        long oldestRead = committer.snapshots().oldestCommit();
        Snapshot latest = committer.snapshots().latest();
        Set<ObsoleteObject> obsolete =
                Set.copyOf(latest.below(StoreKey.OBSOLETE_OBJECTS).values());
        obsoleteSince.keySet().retainAll(obsolete);
        obsolete.forEach(object -> obsoleteSince.putIfAbsent(object, clock.instant()));

        recordOldestRead(oldestRead, latest);
        deleteUnread(oldestRead, latest);
        forgetUnused();
    }

    /** It commits only when that frees an object, so an idle cluster comes to rest. */
    private void recordOldestRead(long oldestRead, Snapshot latest) {
        long recorded = oldestReadOf(latest.hostId(), latest);
        if (latest.hosts().size() > 1
                && obsoleteSince.keySet().stream()
                        .anyMatch(object -> recorded < object.commit() && object.commit() <= oldestRead)) {
            committer.commit(transaction -> transaction.put(StoreKey.OLDEST_READS.child(latest.hostId()), oldestRead));
        }
    }

    private static long oldestReadOf(UUID host, Snapshot snapshot) {
        return snapshot.get(StoreKey.OLDEST_READS.child(host)).orElse(0L);
    }

    private void deleteUnread(long ownOldestRead, Snapshot latest) {
        List<Host> hosts = latest.hosts();
        long oldestRead = hosts.stream()
                .mapToLong(host -> host.id().equals(latest.hostId()) ? ownOldestRead : oldestReadOf(host.id(), latest))
                .min()
                .orElse(0);
        Set<UUID> livePeers = hosts.stream()
                .filter(host ->
                        !obsoleteSince.isEmpty() && !host.id().equals(latest.hostId()) && presence.isLive(host.name()))
                .map(Host::id)
                .collect(Collectors.toSet());
        Instant now = clock.instant();
        Map<S3Disk, List<ObsoleteObject>> unread = new HashMap<>();
        Collection<SnapshotPin> pins = SnapshotPin.allOf(latest);
        obsoleteSince.forEach((object, since) -> {
            if (pins.stream().anyMatch(pin -> pin.keeps(object.file().table(), since, now))) {
                return;
            }
            // A node that has lost the store may still serve queries, but no pin lasts longer than this.
            boolean isOverdue = since.plus(Snapshots.LONGEST_PIN).isBefore(now);
            if (isOverdue || (object.commit() <= oldestRead && !livePeers.contains(object.host()))) {
                copies.deletableDisk(object.file().table(), object.object().disk())
                        .ifPresent(disk -> unread.computeIfAbsent(disk, unused -> new ArrayList<>())
                                .add(object));
            }
        });
        unread.forEach(this::delete);
    }

    private void delete(S3Disk disk, List<ObsoleteObject> objects) {
        if (backoff.attempt(
                disk,
                store -> store.delete(
                        Lists.transform(objects, each -> each.object().key())))) {
            committer.commit(transaction -> objects.forEach(each -> transaction.remove(
                    StoreKey.OBSOLETE_OBJECTS.child(each.file().part()))));
        }
    }

    private void forgetUnused() {
        if (unusedEntries(committer.known()).findAny().isPresent()) {
            committer.commit(
                    transaction -> unusedEntries(transaction.snapshot()).forEach(transaction::remove));
        }
    }

    /** The entries of nodes that were dropped, and the disks of dropped tables that have no objects left. */
    private static Stream<StoreKey<?>> unusedEntries(Snapshot snapshot) {
        Set<UUID> withObjects = new HashSet<>();
        snapshot.below(StoreKey.OBSOLETE_OBJECTS)
                .values()
                .forEach(object -> withObjects.add(object.file().table()));
        snapshot.below(StoreKey.UPLOAD_SESSIONS).values().forEach(session -> withObjects.add(session.table()));
        SnapshotPin.allOf(snapshot).forEach(pin -> withObjects.addAll(pin.tables()));
        return Stream.concat(
                snapshot.below(StoreKey.OLDEST_READS).keySet().stream()
                        .filter(key ->
                                snapshot.get(StoreKey.HOSTS.child(key.name())).isEmpty()),
                snapshot.below(StoreKey.TABLE_DISKS).keySet().stream().filter(key -> {
                    UUID table = UUID.fromString(key.name());
                    return snapshot.anyReplica(table).isEmpty() && !withObjects.contains(table);
                }));
    }
}
