package dev.penstock.internal.parts.replica;

import static dev.penstock.spi.ErrorCode.TOO_FEW_LIVE_REPLICAS;

import com.google.common.collect.Collections2;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.UnderReplicatedPart;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps track of the parts that have too few copies, and sees to it that no commit leaves rows on fewer disks than they
 * were on. A part without an {@link UnderReplicatedPart} entry counts as having all the copies that it should.
 */
public final class UnderReplication {
    private final Committer committer;
    private final LocalParts parts;
    private final int minimum;

    /** A peer that has fetched one of these may have gone down before it could record its copy. */
    private final Set<PartId> fetchedByPeers = ConcurrentHashMap.newKeySet();

    UnderReplication(Committer committer, LocalParts parts, int minimum) {
        this.committer = committer;
        this.parts = parts;
        this.minimum = minimum;
    }

    /** The copies that a part's successor needs, if its rows are to be as safe as they are now. */
    public long copiesRequiredToReplace(Part part, Snapshot snapshot) {
        long wanted = wanted(part.table(), snapshot);
        return snapshot.get(StoreKey.underReplicated(part.file()))
                .filter(entry -> !fetchedByPeers.contains(part.file()))
                .map(entry -> Math.min(wanted, copies(entry, snapshot)))
                .orElse(wanted);
    }

    private long wanted(UUID table, Snapshot snapshot) {
        return snapshot.isShared(table)
                ? Math.min(minimum, snapshot.hosts(table).size())
                : 1;
    }

    /** A holder that has been dropped does not count. */
    private static long copies(UnderReplicatedPart entry, Snapshot snapshot) {
        return snapshot.hosts(entry.file().table()).stream()
                .map(Host::id)
                .filter(entry.holders()::contains)
                .count();
    }

    /**
     * Ends a transaction: enters its new parts that have too few copies, and removes the entries of the parts that go.
     *
     * @param acceptsOneCopy whether the user allows new parts to have fewer copies than those that they replace
     * @throws PenstockException TOO_FEW_LIVE_REPLICAS if they would otherwise
     */
    public void account(Transaction transaction, boolean acceptsOneCopy) {
        Snapshot snapshot = transaction.snapshot();
        List<Part> gone = transaction.removedParts().stream()
                .filter(part -> !snapshot.keeps(part.file()))
                .toList();
        long required = acceptsOneCopy
                ? 1
                : gone.stream()
                        .mapToLong(part -> copiesRequiredToReplace(part, snapshot))
                        .max()
                        .orElse(1);
        Map<String, List<Part>> goneByPartition = gone.stream()
                .collect(Collectors.groupingBy(part -> part.partition().id()));
        for (Part part : Collections2.filter(transaction.addedParts(), Part::isOnLocalDisk)) {
            long wanted = wanted(part.table(), snapshot);
            if (part.holders().size() < Math.min(required, wanted)) {
                throw tooFewCopies(part, Math.min(required, wanted), snapshot);
            }
            if (part.holders().size() < wanted) {
                List<OffsetRange> offsets = new ArrayList<>(transaction.offsets());
                goneByPartition.getOrDefault(part.partition().id(), List.of()).stream()
                        .filter(earlier -> isMadeFrom(part, earlier))
                        .flatMap(earlier -> snapshot.get(StoreKey.underReplicated(earlier.file())).stream())
                        .forEach(entry -> offsets.addAll(entry.offsets()));
                transaction.put(
                        StoreKey.underReplicated(part.file()),
                        new UnderReplicatedPart(
                                part.file(),
                                part.holders(),
                                OffsetRange.span(offsets),
                                transaction.streamed(part).orElse(null)));
            }
        }
        // A part that is dropped because nobody can supply it leaves its entry behind, to be reported as a gap.
        gone.stream()
                .filter(part -> parts.isAvailable(part))
                .forEach(part -> transaction.remove(StoreKey.underReplicated(part.file())));
    }

    /** A merge and a mutation keep their inputs' block numbers. A move to another table keeps only the partition. */
    private static boolean isMadeFrom(Part part, Part earlier) {
        return !part.table().equals(earlier.table())
                || (part.firstBlock() <= earlier.firstBlock() && earlier.lastBlock() <= part.lastBlock());
    }

    private static PenstockException tooFewCopies(Part part, long required, Snapshot snapshot) {
        String absent = snapshot.hosts(part.table()).stream()
                .filter(host -> !part.holders().contains(host.id()))
                .map(Host::name)
                .collect(Collectors.joining(" and "));
        return new PenstockException(
                TOO_FEW_LIVE_REPLICAS,
                ("The rows of %s are on %d disks and would be left on %d, since %s cannot take a copy. Nothing was changed."
                                + " Bring that back, remove it with SYSTEM DROP REPLICA, or accept the risk with SETTINGS insert_quorum = 1")
                        .formatted(
                                snapshot.table(part.table()).orElseThrow().name(),
                                required,
                                part.holders().size(),
                                absent));
    }

    void noteFetchByPeer(PartId file) {
        if (committer.known().get(StoreKey.underReplicated(file)).isPresent()) {
            fetchedByPeers.add(file);
        }
    }

    /** Enters this node as a holder of the parts that it has fetched, and removes the entries of those that now have enough. */
    public void recordOwnCopies() {
        Snapshot known = committer.known();
        fetchedByPeers.removeIf(
                file -> committer.known().get(StoreKey.underReplicated(file)).isEmpty());
        List<PartId> here = known.below(StoreKey.UNDER_REPLICATED).values().stream()
                .filter(entry -> known.keeps(entry.file()) && parts.wasIntact(entry.file()))
                .filter(entry -> !entry.holders().contains(known.hostId()) || hasEnough(entry, known))
                .map(UnderReplicatedPart::file)
                .toList();
        if (!here.isEmpty()) {
            parts.files().sync(here);
            committer.commit(transaction -> recordOwnCopies(here, transaction));
        }
    }

    private void recordOwnCopies(Collection<PartId> files, Transaction transaction) {
        Snapshot snapshot = transaction.snapshot();
        for (PartId file : files) {
            StoreKey<UnderReplicatedPart> key = StoreKey.underReplicated(file);
            Optional<UnderReplicatedPart> updated = snapshot.get(key)
                    .map(entry ->
                            entry.withHolders(Stream.concat(entry.holders().stream(), Stream.of(snapshot.hostId()))
                                    .distinct()
                                    .toList()));
            updated.filter(entry -> !hasEnough(entry, snapshot))
                    .ifPresentOrElse(entry -> transaction.put(key, entry), () -> transaction.remove(key));
        }
    }

    private boolean hasEnough(UnderReplicatedPart entry, Snapshot snapshot) {
        return copies(entry, snapshot) >= wanted(entry.file().table(), snapshot);
    }
}
