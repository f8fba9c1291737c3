package dev.penstock.internal.parts.s3;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.CopyProbes;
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
 * The objection stops both stores' deleting until an operator removes it. One thread uses this class.
 */
final class CopyDetector {
    static final Duration LISTING_PAUSE = Duration.ofMinutes(1);

    /** Long enough for an original to miss a few listings. */
    static final Duration PROBE_TIME = LISTING_PAUSE.multipliedBy(5);

    private static final Logger LOG = LoggerFactory.getLogger(CopyDetector.class);
    private static final String OBJECTION = "objection";

    private enum State {
        PROBING,
        ALONE,
        SHARED
    }

    /** What the last listing of a disk showed, and when that state began. */
    private record Finding(State state, Instant since, Instant listed) {}

    private final Committer committer;
    private final S3Disks disks;
    private final DataDirectory directory;
    private final InstantSource clock;
    private final DiskFailureBackoff backoff;
    private final Map<S3Url, Finding> findings = new HashMap<>();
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
        findings.keySet().retainAll(used.stream().map(S3Disk::url).collect(Collectors.toSet()));
        for (S3Disk disk : used) {
            Finding last = findings.get(disk.url());
            if (last == null || hasPassed(LISTING_PAUSE, last.listed())) {
                backoff.attempt(disk, store -> note(disk, inspect(disk, store)));
            }
        }
        if (mayBeCopy && used.stream().allMatch(this::isAlone)) {
            directory.fingerprint().update();
            mayBeCopy = false;
        }
    }

    private State inspect(S3Disk disk, ObjectStore store) {
        String prefix = probePrefix(disk);
        List<String> listed =
                store.list(prefix).map(ObjectStore.ObjectInfo::key).toList();
        if (!listed.isEmpty()) {
            // A probe's entry is committed before the probe is put.
            committer.syncWithStore();
        }
        Map<String, UUID> known =
                Maps.uniqueIndex(CopyProbes.in(committer.known()).processes(), process -> prefix + process);
        if (!known.keySet().containsAll(listed)) {
            if (!listed.contains(prefix + OBJECTION)) {
                putEmpty(store, prefix + OBJECTION);
            }
            return State.SHARED;
        }
        boolean isProbing = mayBeCopy && !hasProbedLongEnough(disk);
        if (isProbing && !listed.contains(prefix + committer.process())) {
            Committer.require(committer.commit(transaction -> transaction.put(
                    StoreKey.COPY_PROBES, CopyProbes.in(transaction.snapshot()).with(committer.process()))));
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
            findings.put(disk.url(), new Finding(state, last.since(), now));
            return;
        }
        findings.put(disk.url(), new Finding(state, now, now));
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
