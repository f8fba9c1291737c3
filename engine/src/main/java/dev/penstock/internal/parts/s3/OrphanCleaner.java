package dev.penstock.internal.parts.s3;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.UploadSession;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Disk;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes what was uploaded and never became a part. It looks only below the prefixes of this store's own
 * {@link UploadSession}s, and only after an upload has failed there, or the session's table or process has gone. One thread uses it.
 */
final class OrphanCleaner {
    /** A request may arrive after its sender has given up, but S3 refuses one that was signed longer ago than this. */
    private static final Duration LATEST_ARRIVAL = Duration.ofMinutes(15);

    /** A session in doubt is searched at once, and again when no request can arrive any more. */
    private record Doubt(Instant since, boolean searched) {}

    private final Committer committer;
    private final PartUploader uploader;
    private final CopyDetector copies;
    private final DiskFailureBackoff backoff;
    private final InstantSource clock;
    private final Map<UploadSession, Doubt> doubts = new HashMap<>();

    OrphanCleaner(
            Committer committer,
            PartUploader uploader,
            CopyDetector copies,
            DiskFailureBackoff backoff,
            InstantSource clock) {
        this.committer = committer;
        this.uploader = uploader;
        this.copies = copies;
        this.backoff = backoff;
        this.clock = clock;
    }

    void sweep() {
        deleteDiscarded();
        Snapshot known = committer.known();
        Collection<UploadSession> sessions =
                known.below(StoreKey.UPLOAD_SESSIONS).values();
        doubts.keySet().retainAll(Set.copyOf(sessions));
        for (UploadSession session : sessions) {
            if (session.process().equals(committer.process())) {
                sweepOwn(session, known);
            } else if (session.host().equals(known.hostId())
                    || known.get(StoreKey.HOSTS.child(session.host())).isEmpty()) {
                sweepEnded(session);
            }
        }
    }

    private void deleteDiscarded() {
        Map<UploadSession, List<PartUploader.Upload>> bySession =
                uploader.discarded().stream().collect(Collectors.groupingBy(PartUploader.Upload::session));
        bySession.forEach((session, uploads) -> {
            if (attempt(session, store -> store.delete(Lists.transform(uploads, PartUploader.Upload::key)))) {
                uploads.forEach(uploader.discarded()::remove);
            }
        });
    }

    private void sweepOwn(UploadSession session, Snapshot known) {
        if (uploader.takeFailure(session)) {
            doubts.put(session, new Doubt(clock.instant(), false));
        }
        boolean isDropped = known.anyReplica(session.table()).isEmpty();
        if (isDropped) {
            doubts.putIfAbsent(session, new Doubt(clock.instant(), false));
        }
        if (doubts.containsKey(session) && resolveDoubt(session) && isDropped) {
            uploader.closeIfUnused(session);
        }
    }

    /** The commit that replaced or dropped the session's process has fenced it, so the store names all that it ever will. */
    private void sweepEnded(UploadSession session) {
        doubts.putIfAbsent(session, new Doubt(clock.instant(), false));
        if (resolveDoubt(session)) {
            committer.commit(transaction -> transaction.remove(session.key()));
        }
    }

    /** Returns true after the last search. */
    private boolean resolveDoubt(UploadSession session) {
        Doubt doubt = requireNonNull(doubts.get(session));
        boolean isLast = doubt.since().plus(LATEST_ARRIVAL).isBefore(clock.instant());
        if ((doubt.searched() && !isLast) || !attempt(session, store -> deleteOrphans(session, store))) {
            return false;
        }
        if (isLast) {
            doubts.remove(session);
        } else {
            doubts.put(session, new Doubt(doubt.since(), true));
        }
        return isLast;
    }

    /** The order matters. What was listed, and is then no longer pending, is in the snapshot if it was ever committed. */
    private void deleteOrphans(UploadSession session, ObjectStore store) {
        List<String> keys =
                store.list(session.prefix()).map(ObjectStore.ObjectInfo::key).toList();
        Set<String> needed = new HashSet<>(uploader.pendingKeys());
        Snapshot known = committer.known();
        known.anyReplica(session.table()).stream()
                .flatMap(known::partsEvenIfDetached)
                .flatMap(part -> Stream.ofNullable(part.object()))
                .forEach(object -> needed.add(object.key()));
        known.below(StoreKey.OBSOLETE_OBJECTS)
                .values()
                .forEach(obsolete -> needed.add(obsolete.object().key()));
        store.delete(keys.stream().filter(key -> !needed.contains(key)).toList());

        List<ObjectStore.UnfinishedUpload> unfinished = store.unfinishedUploads(session.prefix());
        Set<String> running = uploader.pendingKeys();
        unfinished.stream().filter(upload -> !running.contains(upload.key())).forEach(store::abort);
    }

    private boolean attempt(UploadSession session, Consumer<ObjectStore> work) {
        Optional<S3Disk> disk = copies.deletableDisk(session.table(), session.disk());
        return disk.isPresent() && backoff.attempt(disk.get(), work);
    }
}
