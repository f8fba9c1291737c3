package dev.penstock.internal.parts.replica;

import static dev.penstock.spi.ErrorCode.NO_REPLICA_HAS_PART;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Striped;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.parts.disk.DamagedCopyException;
import dev.penstock.internal.parts.disk.PartFiles;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import dev.penstock.spi.Peers;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees to it that a part is on this node's disk, and whole, before it is read. Where another replica could replace it,
 * its checksum is verified at its first use, after any change to the file, and once a day.
 */
public final class LocalParts {
    private static final Logger LOG = LoggerFactory.getLogger(LocalParts.class);
    private static final Duration VERIFIED_FOR = Duration.ofDays(1);
    private static final int LOCKS = 1 << 16;

    private record Verified(FileTime modified, Instant time) {}

    /** A part is lost if every replica has answered that it has no whole copy. */
    public record Problem(String text, boolean lost) {}

    private final Committer committer;
    private final PartFiles files;
    private final ObsoletePartCleaner cleaner;
    private final Peers peers;
    private final PeerHealth health;
    private final InstantSource clock;
    private final Map<PartId, Verified> verified = new ConcurrentHashMap<>();
    private final Map<PartId, Problem> problems = new ConcurrentHashMap<>();
    private final Striped<Lock> locks = Striped.lazyWeakLock(LOCKS);

    public LocalParts(Committer committer, PartFiles files, Peers peers, PeerHealth health, InstantSource clock) {
        this.committer = committer;
        this.files = files;
        this.cleaner = new ObsoletePartCleaner(committer.snapshots(), files, clock);
        this.peers = peers;
        this.health = health;
        this.clock = clock;
    }

    public PartFiles files() {
        return files;
    }

    public ObsoletePartCleaner cleaner() {
        return cleaner;
    }

    public Path location(PartId id) {
        return files.path(id);
    }

    public boolean isAvailable(Part part) {
        return !hasProblem(part.file());
    }

    boolean hasProblem(PartId file) {
        return problems.containsKey(file);
    }

    /** Asks even a peer that has just failed, since the reader cannot wait. A live peer gets a second try. */
    public Path open(Part part) {
        if (obtain(part, committer.snapshots().latest(), peer -> true)
                || (catchUp() && obtain(part, committer.snapshots().latest(), health::isLive))) {
            return files.path(part.file());
        }
        Snapshot latest = committer.snapshots().latest();
        if (latest.get(StoreKey.of(part)).isEmpty() && !latest.keeps(part.file())) {
            throw new PartReplacedException(part);
        }
        throw new PenstockException(
                NO_REPLICA_HAS_PART,
                problem(part).map(Problem::text).orElse("Part " + part.name() + " is another node's"));
    }

    boolean obtain(Part part, Snapshot snapshot) {
        return obtain(part, snapshot, health::isWorthAsking);
    }

    private boolean obtain(Part part, Snapshot snapshot, Predicate<Host> asks) {
        List<String> unheard = new ArrayList<>();
        Lock lock = locks.get(part.file());
        lock.lock();
        try {
            if (isIntact(part, snapshot.isShared(part.table())) || fetch(part, snapshot, asks, unheard)) {
                return true;
            }
        } finally {
            lock.unlock();
        }
        // Peers delete a part soon after it has been replaced, which this node may not have heard of yet.
        if (unheard.isEmpty() && snapshot.isShared(part.table()) && !catchUp()) {
            unheard.add("ZooKeeper");
        }
        Snapshot known = committer.known();
        if (known.keeps(part.file()) && !wasIntact(part.file())) {
            report(part, known.table(part.table()).orElseThrow(), unheard);
        }
        return wasIntact(part.file());
    }

    boolean catchUp() {
        try {
            committer.syncWithStore();
            return true;
        } catch (PenstockException e) {
            LOG.debug("The store cannot say whether a part has been replaced", e);
            return false;
        }
    }

    /** Whether the file was there when it was last looked at. */
    boolean wasIntact(PartId file) {
        return verified.containsKey(file);
    }

    /** Whether a file that belongs here is not known to be here, and a look at the disk does not find it. */
    public boolean lacks(Part part) {
        return part.isOnLocalDisk()
                && (problems.containsKey(part.file())
                        || !(wasIntact(part.file()) || Files.exists(files.path(part.file()))));
    }

    public Optional<Problem> problem(Part part) {
        return Optional.ofNullable(problems.get(part.file()));
    }

    public boolean isLost(PartId file) {
        Problem problem = problems.get(file);
        return problem != null && problem.lost();
    }

    /** The parts of a snapshot that were missing or damaged when they were last needed. */
    Stream<Part> withProblems(Snapshot snapshot) {
        return problems.keySet().stream()
                .flatMap(file -> snapshot.get(StoreKey.parts(file.table()).child(file.part())).stream());
    }

    /** Forgets the parts that are gone. */
    void retain(Set<PartId> kept) {
        verified.keySet().retainAll(kept);
        problems.keySet().retainAll(kept);
    }

    private boolean isIntact(Part part, boolean verifies) {
        try {
            BasicFileAttributes file = Files.readAttributes(files.path(part.file()), BasicFileAttributes.class);
            Verified last = verified.get(part.file());
            boolean unchanged = last != null
                    && last.modified().equals(file.lastModifiedTime())
                    && last.time().plus(VERIFIED_FOR).isAfter(clock.instant());
            if (file.size() == part.sizeBytes()
                    && (unchanged || !verifies || files.measure(part.file()).equals(part.contents()))) {
                if (!unchanged) {
                    verified.put(part.file(), new Verified(file.lastModifiedTime(), clock.instant()));
                }
                problems.remove(part.file());
                return true;
            }
            if (!problems.containsKey(part.file())) {
                LOG.warn("{} is damaged", files.path(part.file()));
            }
        } catch (IOException | PenstockException e) {
            LOG.debug("{} cannot be read", files.path(part.file()), e);
        }
        verified.remove(part.file());
        return false;
    }

    private boolean fetch(Part part, Snapshot snapshot, Predicate<Host> asks, List<String> unheard) {
        for (Host peer : snapshot.table(part.table()).isEmpty() ? List.<Host>of() : sources(part, snapshot)) {
            if (!asks.test(peer)) {
                unheard.add(peer.name());
            } else if (fetchFrom(peer, part, unheard)) {
                return isIntact(part, false);
            }
        }
        return false;
    }

    private boolean fetchFrom(Host peer, Part part, List<String> unheard) {
        try (InputStream input = peers.fetch(peer, part.file())) {
            cleaner.issueReceipt(part.file());
            files.receive(part.file(), part.contents(), input);
            health.answered(peer);
            return true;
        } catch (NoSuchFileException | DamagedCopyException e) {
            health.answered(peer);
            LOG.debug("{} has no whole copy of {}", peer.name(), part.name(), e);
        } catch (IOException e) {
            health.failed(peer, e);
            unheard.add(peer.name());
        }
        return false;
    }

    /** The other nodes that have the table, the most promising first. */
    List<Host> sources(Part part, Snapshot snapshot) {
        List<Host> others = new ArrayList<>(snapshot.hosts(part.table()));
        others.removeIf(host -> host.id().equals(snapshot.hostId()));
        Map<Host, Integer> ranks = Maps.toMap(
                others,
                host -> (health.isWorthAsking(host) ? 0 : 4)
                        + (health.isHealthy(host) ? 0 : 2)
                        + (part.holders().contains(host.id()) ? 0 : 1));
        others.sort(Comparator.comparing(ranks::get));
        return others;
    }

    private void report(Part part, Table table, List<String> unheard) {
        String subject = "Part %s of %s, with %d rows, is missing or damaged here"
                .formatted(part.name(), table.name(), part.rowCount());
        String giveUp = "ALTER TABLE %s DROP PART %s".formatted(table.name(), SqlQuoting.string(part.name()));
        Problem problem = new Problem(
                unheard.isEmpty()
                        ? "%s, and no replica has it. Restore %s, or give it up with %s"
                                .formatted(subject, files.path(part.file()), giveUp)
                        : "%s, and %s cannot be asked for it. Bring that back, or give the part up with %s"
                                .formatted(subject, String.join(" and ", unheard), giveUp),
                unheard.isEmpty());
        Problem earlier = problems.put(part.file(), problem);
        if (problem.lost() && !problem.equals(earlier)) {
            LOG.error("{}", problem.text());
        }
    }
}
