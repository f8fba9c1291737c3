package dev.penstock.internal.parts.replica;

import com.google.common.collect.Streams;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.spi.Host;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows the other nodes' commits, and fetches the parts that this node lacks. */
public final class Replicator {
    /** After this long, readers get a commit even though one of its parts cannot be had, and fail if they need that one. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private static final Duration INSPECTION_INTERVAL = Duration.ofSeconds(30);

    private final Committer committer;
    private final LocalParts parts;
    private final UnderReplication underReplication;
    private final InstantSource clock;
    private @Nullable Instant waitingSince;
    private Instant inspected = Instant.EPOCH;

    /** The snapshot of the last repair, and the parts of it that are still missing. */
    private @Nullable Snapshot repaired;

    private List<Part> missing = List.of();

    public Replicator(Committer committer, LocalParts parts, UnderReplication underReplication, InstantSource clock) {
        this.underReplication = underReplication;
        this.committer = committer;
        this.parts = parts;
        this.clock = clock;
    }

    /** Publishes other nodes' commits once their parts are here. One thread calls it. */
    public void follow() {
        Snapshot head = committer.follow();
        Snapshot published = committer.snapshots().latest();
        if (head.head().commit() <= published.head().commit()) {
            waitingSince = null;
            return;
        }
        // The parts of a table that this node has only just joined are left to the repair.
        boolean complete = head.keptPartsPerhapsNotIn(published)
                .filter(part -> part.isOnLocalDisk()
                        && !parts.wasIntact(part.file())
                        && published.table(part.table()).isPresent()
                        && !published.keeps(part.file()))
                .allMatch(part -> parts.obtain(part, head));
        Instant since = Objects.requireNonNullElse(waitingSince, clock.instant());
        if (complete || since.plus(LONGEST_WAIT).isBefore(clock.instant())) {
            committer.publish(head);
            waitingSince = null;
        } else {
            waitingSince = since;
        }
    }

    /** Fetches what the published snapshot lacks, and now and then looks at every file again. One thread calls it. */
    public void repair() {
        Snapshot snapshot = committer.snapshots().latest();
        boolean inspects = Duration.between(inspected, clock.instant()).abs().compareTo(INSPECTION_INTERVAL) >= 0;
        if (inspects) {
            inspected = clock.instant();
            parts.retain(snapshot.keptParts().map(Part::file).collect(Collectors.toSet()));
        }
        List<Part> wanted = inspects
                ? snapshot.keptParts().filter(Part::isOnLocalDisk).toList()
                : Streams.concat(
                                missing.stream(),
                                parts.withProblems(snapshot),
                                snapshot.keptPartsPerhapsNotIn(repaired))
                        .filter(part -> part.isOnLocalDisk() && !parts.wasIntact(part.file()))
                        .distinct()
                        .toList();
        for (Part part : wanted) {
            Snapshot latest = committer.snapshots().latest();
            if (latest.keeps(part.file()) && (inspects || !parts.isLost(part.file()))) {
                parts.obtain(part, latest);
            }
        }
        repaired = snapshot;
        missing = wanted.stream()
                .filter(part -> !parts.wasIntact(part.file()) && snapshot.keeps(part.file()))
                .toList();
        underReplication.recordOwnCopies();
        parts.cleaner()
                .nextLowestReceipt()
                .ifPresent(receipt -> committer.commit(transaction -> {
                    Host host = transaction.snapshot().host();
                    transaction.put(StoreKey.of(host), host.withLowestReceipt(receipt));
                }));
    }
}
