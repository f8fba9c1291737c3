package dev.penstock.internal.parts.replica;

import com.google.common.base.Suppliers;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.SnapshotPin;
import dev.penstock.internal.meta.commit.PendingFiles;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.disk.PartFiles;
import dev.penstock.spi.PartId;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the part files that no snapshot, reader or peer needs any more. It knows each file in one of these states:
 *
 * <pre>
 * awaiting commit to tracked   a snapshot names it, or this node's entry has revoked its receipt
 * tracked         to obsolete  the latest snapshot does not name it
 * obsolete        to tracked   a snapshot names it again
 * obsolete        to deleted   no reader holds an older snapshot, no {@link SnapshotPin} keeps it, and the peers have had time to fetch it
 * </pre>
 *
 * A file awaits a commit if a peer has sent it, whose commit may still count on it, or if it was here at the start.
 */
public final class ObsoletePartCleaner {
    private static final Duration PEERS_GRACE = Duration.ofSeconds(10);

    /** The queries of other shards fetch what they need as they begin, and hold no pin here. */
    private static final Duration SHARDS_GRACE = Duration.ofMinutes(1);

    private static final Duration RECEIPT_LIFETIME = Duration.ofMinutes(10);

    /** For a table that no node has. A RESTORE sends all its files before the commit that creates their tables. */
    private static final Duration RESTORE_LIFETIME = Duration.ofDays(1);

    private static final long LEFT_OVER = -1;

    /** Each start begins this far beyond the last, which revokes all the receipts of that one. */
    public static final long RECEIPTS_PER_PROCESS = 1L << 36;

    private record Receipt(long receipt, Instant time) {}

    private record ObsoleteSince(long commit, Instant time) {}

    private final Snapshots snapshots;
    private final PartFiles files;
    private final InstantSource clock;
    private final Map<PartId, Receipt> awaitingCommit = new ConcurrentHashMap<>();
    private final Set<PartId> tracked = ConcurrentHashMap.newKeySet();

    /** The tracked files that no sweep has looked at. The others need a look only once a snapshot drops them. */
    private final Set<PartId> unswept = ConcurrentHashMap.newKeySet();

    private final Map<PartId, ObsoleteSince> obsolete = new HashMap<>();
    private final Set<UUID> directories = new HashSet<>();
    private final AtomicLong lastReceipt = new AtomicLong();
    private @Nullable Snapshot swept;

    public ObsoletePartCleaner(Snapshots snapshots, PartFiles files, InstantSource clock) {
        this.snapshots = snapshots;
        this.files = files;
        this.clock = clock;
        files.list().forEach(file -> awaitingCommit.put(file, new Receipt(LEFT_OVER, clock.instant())));
        confirm(snapshots.latest());
        snapshots.listen(() -> confirm(snapshots.latest()));
    }

    /** Hands new files to a commit. Those that it makes parts are tracked from then on, and the others are deleted. */
    public PendingFiles pending(List<PartId> newFiles) {
        return new PendingFiles() {
            @Override
            public void settle(Snapshot outcome) {
                for (PartId file : newFiles) {
                    if (outcome.keeps(file)) {
                        track(file);
                    } else {
                        files.delete(file);
                    }
                }
            }

            @Override
            public void discard() {
                newFiles.forEach(files::delete);
            }
        };
    }

    /**
     * Numbers a file that a peer is copying here. The peer's commit may count on the copy as long as that receipt is
     * not below the lowest receipt in this node's entry, so the file stays until then.
     */
    public synchronized long issueReceipt(PartId file) {
        long lowest = snapshots.latest().host().lowestReceipt();
        long receipt = lastReceipt.updateAndGet(last -> Math.max(last + 1, lowest));
        obsolete.remove(file);
        tracked.remove(file);
        awaitingCommit.put(file, new Receipt(receipt, clock.instant()));
        return receipt;
    }

    private void confirm(Snapshot published) {
        awaitingCommit.keySet().stream().filter(published::keeps).toList().forEach(this::release);
    }

    boolean isTracked(PartId file) {
        return tracked.contains(file);
    }

    private void track(PartId file) {
        tracked.add(file);
        unswept.add(file);
    }

    private void release(PartId file) {
        track(file);
        awaitingCommit.remove(file);
    }

    /** If some copies have waited too long for their commits, the lowest receipt to store in order to revoke them. */
    public OptionalLong nextLowestReceipt() {
        Snapshot latest = snapshots.latest();
        long lowest = latest.host().lowestReceipt();
        return awaitingCommit.entrySet().stream()
                .filter(copy -> copy.getValue().receipt() >= lowest)
                .sorted(Comparator.comparingLong(copy -> copy.getValue().receipt()))
                .takeWhile(copy -> hasExpired(copy.getKey(), copy.getValue(), latest))
                .mapToLong(copy -> copy.getValue().receipt() + 1)
                .max();
    }

    private boolean hasExpired(PartId file, Receipt issued, Snapshot latest) {
        Duration lifetime = latest.anyReplica(file.table()).isPresent() ? RECEIPT_LIFETIME : RESTORE_LIFETIME;
        return issued.time().plus(lifetime).isBefore(clock.instant());
    }

    public synchronized void sweep() {
        // A file that is tracked after this copy was taken may be newer than the snapshot.
        Set<PartId> candidates = new HashSet<>(unswept);
        Snapshot latest = snapshots.latest();
        if (latest.equals(swept) && candidates.isEmpty() && obsolete.isEmpty() && awaitingCommit.isEmpty()) {
            return;
        }
        unswept.removeAll(candidates);
        candidates.addAll(obsolete.keySet());
        if (swept != null) {
            swept.keptPartsPerhapsNotIn(latest).map(Part::file).forEach(candidates::add);
        }
        swept = latest;
        candidates.retainAll(tracked);
        confirm(latest);
        candidates.addAll(revoke(latest));
        Instant now = clock.instant();
        Instant limit =
                latest.hosts().size() > 1 ? now.minus(Shard.areSeveral(latest) ? SHARDS_GRACE : PEERS_GRACE) : now;
        long oldestRead = snapshots.oldestCommit();
        Collection<SnapshotPin> pins = SnapshotPin.allOf(latest);
        for (PartId file : candidates) {
            directories.add(file.table());
            if (latest.keepsOnLocalDisk(file)) {
                obsolete.remove(file);
                continue;
            }
            ObsoleteSince absence = obsolete.computeIfAbsent(
                    file, unused -> new ObsoleteSince(latest.head().commit(), now));
            if (absence.commit() <= oldestRead
                    && !absence.time().isAfter(limit)
                    && pins.stream().noneMatch(pin -> pin.keeps(file.table(), absence.time(), now))) {
                files.delete(file);
                obsolete.remove(file);
                tracked.remove(file);
            }
        }
        deleteDirectories(latest);
    }

    /**
     * A file that was here at the start may be the last copy of some rows, so it stays while its table lacks a part.
     */
    private List<PartId> revoke(Snapshot latest) {
        Supplier<Set<UUID>> incomplete = Suppliers.memoize(() -> latest.keptParts()
                .filter(part -> part.isOnLocalDisk() && !tracked.contains(part.file()))
                .map(Part::table)
                .collect(Collectors.toSet()));
        List<PartId> revoked = awaitingCommit.entrySet().stream()
                .filter(entry -> entry.getValue().receipt() < latest.host().lowestReceipt())
                .filter(entry -> entry.getValue().receipt() != LEFT_OVER
                        || !incomplete.get().contains(entry.getKey().table()))
                .map(Map.Entry::getKey)
                .toList();
        revoked.forEach(this::release);
        return revoked;
    }

    private void deleteDirectories(Snapshot latest) {
        Set<UUID> occupied = obsolete.keySet().stream().map(PartId::table).collect(Collectors.toSet());
        List<UUID> gone = directories.stream()
                .filter(table -> latest.table(table).isEmpty() && !occupied.contains(table))
                .toList();
        gone.forEach(files::deleteDirectory);
        gone.forEach(directories::remove);
    }
}
