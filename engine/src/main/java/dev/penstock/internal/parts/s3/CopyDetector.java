package dev.penstock.internal.parts.s3;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.RecentProcesses;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.disk.DirectoryFingerprint;
import dev.penstock.spi.Host;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out, through the bucket, whether a copy of this store runs beside it. Each would take the other's objects for its
 * own, so neither may delete any.
 *
 * <p>A process whose directory may be a copy enters its id in the store, puts a probe of that name into the bucket, and waits.
 * Every process lists the probes each minute. One that its store does not know is a copy's, and it answers with an objection.
 * The objection stops both stores' deleting until an operator removes it. A node that joins a running cluster needs no probe,
 * since a peer confirms it through the store. One thread uses this class.
 */
final class CopyDetector {
    private static final Duration LISTING_PAUSE = Duration.ofMinutes(1);

    /** Long enough for an original to miss a few listings. */
    private static final Duration PROBE_TIME = LISTING_PAUSE.multipliedBy(5);

    private static final Duration CONFIRMATION_TIME = ObjectCleaner.PAUSE.multipliedBy(3);

    private static final Logger LOG = LoggerFactory.getLogger(CopyDetector.class);
    private static final String OBJECTION = "objection";

    private enum State {
        PROBING,
        ALONE,
        SHARED
    }

    /** What the last listing of a disk showed, and when that state began. */
    private record Finding(S3Disk disk, State state, Instant since, Instant listed) {}

    private final Committer committer;
    private final S3Disks disks;
    private final DataDirectory directory;
    private final InstantSource clock;
    private final DiskFailureBackoff backoff;
    private final Map<S3Url, Finding> findings = new HashMap<>();
    private final Instant started;
    private boolean mayBeCopy;

    CopyDetector(
            Committer committer,
            S3Disks disks,
            DiskFailureBackoff backoff,
            DataDirectory directory,
            InstantSource clock) {
        this.committer = committer;
        this.disks = disks;
        this.backoff = backoff;
        this.directory = directory;
        this.clock = clock;
        this.started = clock.instant();
        this.mayBeCopy = directory.fingerprint().verdict() != DirectoryFingerprint.Verdict.ORIGINAL;
    }

    /** Empty while a copy may share the disk. Also if this node's config lacks it, which leaves its objects to the nodes that have it. */
    Optional<S3Disk> deletableDisk(UUID table, String name) {
        return disks.find(table, name).filter(this::isAlone);
    }

    private boolean isAlone(S3Disk disk) {
        Finding last = findings.get(disk.url());
        return last != null && last.state() == State.ALONE;
    }

    /** Looks at the disks that are due. A disk that fails keeps its last finding. */
    void check() {
        Set<S3Disk> used = disks.inUse();
        forgetAllBut(used.stream().map(S3Disk::url).collect(Collectors.toSet()));
        if (!mayBeCopy && !used.isEmpty()) {
            confirmPeers();
        } else if (mayBeCopy && recent(StoreKey.CONFIRMED_PROCESSES).contains(committer.process())) {
            endDoubt();
        } else if (committer.known().hosts().size() > 1 && !hasPassed(CONFIRMATION_TIME, started)) {
            return;
        }
        for (S3Disk disk : used) {
            Finding last = findings.get(disk.url());
            if (last == null || hasPassed(LISTING_PAUSE, last.listed())) {
                backoff.attempt(disk, store -> note(disk, inspect(disk, store)));
            }
        }
        if (mayBeCopy && used.stream().allMatch(this::isAlone)) {
            endDoubt();
        }
    }

    private void endDoubt() {
        directory.fingerprint().update();
        mayBeCopy = false;
    }

    /** Nobody lists a disk that is no longer used, so a probe there is taken back first. */
    private void forgetAllBut(Set<S3Url> used) {
        findings.values()
                .removeIf(finding -> !used.contains(finding.disk().url())
                        && (finding.state() != State.PROBING
                                || backoff.attempt(
                                        finding.disk(),
                                        store -> store.delete(
                                                List.of(probePrefix(finding.disk()) + committer.process())))));
    }

    private void confirmPeers() {
        List<UUID> peers = committer.known().hosts().stream()
                .map(Host::process)
                .filter(process -> !process.equals(committer.process()))
                .toList();
        if (!recent(StoreKey.CONFIRMED_PROCESSES).containsAll(peers)) {
            enter(StoreKey.CONFIRMED_PROCESSES, peers);
        }
    }

    private List<UUID> recent(StoreKey<RecentProcesses> key) {
        return RecentProcesses.at(key, committer.known()).ids();
    }

    private void enter(StoreKey<RecentProcesses> key, List<UUID> processes) {
        Committer.require(committer.commit(transaction -> transaction.put(
                key, RecentProcesses.at(key, transaction.snapshot()).with(processes))));
    }

    private State inspect(S3Disk disk, ObjectStore store) {
        String prefix = probePrefix(disk);
        List<String> listed =
                store.list(prefix).map(ObjectStore.ObjectInfo::key).toList();
        if (!listed.isEmpty()) {
            // A probe's entry is committed before the probe is put.
            committer.syncWithStore();
        }
        Map<String, UUID> known = Maps.uniqueIndex(recent(StoreKey.PROBING_PROCESSES), process -> prefix + process);
        if (!known.keySet().containsAll(listed)) {
            if (!listed.contains(prefix + OBJECTION)) {
                putEmpty(store, prefix + OBJECTION);
            }
            return State.SHARED;
        }
        boolean isProbing = mayBeCopy && !hasProbedLongEnough(disk);
        if (isProbing && !listed.contains(prefix + committer.process())) {
            enter(StoreKey.PROBING_PROCESSES, List.of(committer.process()));
            putEmpty(store, prefix + committer.process());
        }
        Set<UUID> waiting = committer.known().hosts().stream()
                .map(Host::process)
                .filter(process -> isProbing || !process.equals(committer.process()))
                .collect(Collectors.toSet());
        store.delete(
                listed.stream().filter(key -> !waiting.contains(known.get(key))).toList());
        return isProbing ? State.PROBING : State.ALONE;
    }

    private boolean hasProbedLongEnough(S3Disk disk) {
        Finding last = findings.get(disk.url());
        return last != null
                && (last.state() == State.ALONE
                        || (last.state() == State.PROBING && hasPassed(PROBE_TIME, last.since())));
    }

    private void note(S3Disk disk, State state) {
        Finding last = findings.get(disk.url());
        Instant now = clock.instant();
        if (last != null && last.state() == state) {
            findings.put(disk.url(), new Finding(disk, state, last.since(), now));
            return;
        }
        findings.put(disk.url(), new Finding(disk, state, now, now));
        if (state == State.SHARED) {
            LOG.error(
                    "A copy of this server's data has been started on the same objects, so no object of {} is deleted."
                            + " Stop the copy or the original for good, and then delete all objects below {}",
                    disk.url(),
                    disk.url().withKey(probePrefix(disk)));
        }
    }

    private boolean hasPassed(Duration time, Instant since) {
        return Duration.between(since, clock.instant()).abs().compareTo(time) >= 0;
    }

    private String probePrefix(S3Disk disk) {
        return disks.prefix(disk) + "probes/";
    }

    private void putEmpty(ObjectStore store, String key) {
        Path file = directory.transferDirectory().resolve("probe");
        try {
            store.put(key, Files.write(file, new byte[0]));
            Files.delete(file);
        } catch (IOException e) {
            throw new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot use " + file + ": " + e, e);
        }
    }
}
