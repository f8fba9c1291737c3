package dev.penstock.internal.replica;

import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.PendingFiles;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.disk.PartId;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Deletes the part files that no snapshot, reader or peer needs any more. It knows each file in one of these states:
 *
 * <pre>
 * awaiting commit to tracked   a snapshot names it, or this node's entry has revoked its receipt
 * tracked         to obsolete  the latest snapshot does not name it
 * obsolete        to tracked   a snapshot names it again
 * obsolete        to deleted   no reader holds an older snapshot, and the peers have had time to fetch it
 * </pre>
 *
 * A file awaits a commit if a peer has sent it, whose commit may still count on it, or if it was here at the start.
 */
public final class Sweeper {
    private static final Duration PEERS_GRACE = Duration.ofSeconds(10);
    private static final Duration LONGEST_PROMISE = Duration.ofMinutes(10);
    private static final long LEFT_OVER = -1;

    /** Each start begins this far beyond the last, which revokes all the receipts of that one. */
    public static final long RECEIPTS_PER_PROCESS = 1L << 36;

    private record Promise(long receipt, Instant time) {}

    private record Absence(long commit, Instant time) {}

    private final Snapshots snapshots;
    private final PartFiles files;
    private final InstantSource clock;
    private final Map<PartId, Promise> promised = new ConcurrentHashMap<>();
    private final Set<PartId> adopted = ConcurrentHashMap.newKeySet();
    private final Map<PartId, Absence> absent = new HashMap<>();
    private final Set<UUID> directories = new HashSet<>();
    private final AtomicLong lastReceipt = new AtomicLong();
    private long sweptCommit = -1;

    public Sweeper(Snapshots snapshots, PartFiles files, InstantSource clock) {
        this.snapshots = snapshots;
        this.files = files;
        this.clock = clock;
        files.list().forEach(file -> promised.put(file, new Promise(LEFT_OVER, clock.instant())));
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
                        adopted.add(file);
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
    public synchronized long promise(PartId file) {
        long lowest = snapshots.latest().host().lowestReceipt();
        long receipt = lastReceipt.updateAndGet(last -> Math.max(last + 1, lowest));
        absent.remove(file);
        adopted.remove(file);
        promised.put(file, new Promise(receipt, clock.instant()));
        return receipt;
    }

    private void confirm(Snapshot published) {
        promised.keySet().stream().filter(published::keeps).toList().forEach(this::release);
    }

    private void release(PartId file) {
        adopted.add(file);
        promised.remove(file);
    }

    /** If some copies have waited too long for their commits, the lowest receipt to store in order to revoke them. */
    public OptionalLong nextLowestReceipt() {
        Instant limit = clock.instant().minus(LONGEST_PROMISE);
        long lowest = snapshots.latest().host().lowestReceipt();
        return promised.values().stream()
                .filter(issued -> issued.time().isBefore(limit) && issued.receipt() >= lowest)
                .mapToLong(issued -> issued.receipt() + 1)
                .max();
    }

    public synchronized void sweep() {
        // A file that is tracked after this copy was taken may be newer than the snapshot.
        List<PartId> known = new ArrayList<>(adopted);
        Snapshot latest = snapshots.latest();
        if (latest.head().commit() == sweptCommit && absent.isEmpty() && promised.isEmpty()) {
            return;
        }
        sweptCommit = latest.head().commit();
        confirm(latest);
        Set<PartId> kept = latest.keptParts().map(Part::file).collect(Collectors.toSet());
        known.addAll(revoke(latest, kept));
        Instant now = clock.instant();
        Instant limit = latest.hosts().size() > 1 ? now.minus(PEERS_GRACE) : now;
        long oldestRead = snapshots.oldestCommit();
        absent.keySet().removeAll(kept);
        for (PartId file : known) {
            directories.add(file.table());
            if (!kept.contains(file)) {
                Absence absence = absent.computeIfAbsent(file, unused -> new Absence(sweptCommit, now));
                if (absence.commit() <= oldestRead && !absence.time().isAfter(limit)) {
                    files.delete(file);
                    absent.remove(file);
                    adopted.remove(file);
                }
            }
        }
        deleteDirectories(latest);
    }

    /**
     * A file that was here at the start may be the last copy of some rows, so it stays while its table lacks a part.
     */
    private List<PartId> revoke(Snapshot latest, Set<PartId> kept) {
        Set<UUID> incomplete = kept.stream()
                .filter(file -> !adopted.contains(file))
                .map(PartId::table)
                .collect(Collectors.toSet());
        List<PartId> revoked = promised.entrySet().stream()
                .filter(entry -> entry.getValue().receipt() < latest.host().lowestReceipt())
                .filter(entry -> entry.getValue().receipt() != LEFT_OVER
                        || !incomplete.contains(entry.getKey().table()))
                .map(Map.Entry::getKey)
                .toList();
        revoked.forEach(this::release);
        return revoked;
    }

    private void deleteDirectories(Snapshot latest) {
        Set<UUID> occupied = absent.keySet().stream().map(PartId::table).collect(Collectors.toSet());
        List<UUID> gone = directories.stream()
                .filter(table -> latest.table(table).isEmpty() && !occupied.contains(table))
                .toList();
        gone.forEach(files::deleteDirectory);
        gone.forEach(directories::remove);
    }
}
