package dev.penstock.internal.parts.s3;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.UploadSession;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.PendingFiles;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.cache.FilesystemCache;
import dev.penstock.internal.parts.disk.PartFiles;
import dev.penstock.spi.PartId;
import dev.penstock.spi.s3.S3Disk;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Uploads new parts before their commit. It knows each object from before its upload until nothing can come of it:
 *
 * <pre>
 * pending   to forgotten  a commit has named it, so the store decides its fate
 * pending   to discarded  the upload or the commit has failed for good, or was given up
 * discarded to forgotten  {@link OrphanCleaner} has deleted it
 * </pre>
 *
 * Each key is used for one file only, so no late request can harm a part.
 */
public final class PartUploader {
    /** How many files a node sends at once, besides one for each commit. */
    public static final int PARALLEL_UPLOADS = 8;

    record Upload(PartId file, UploadSession session) {
        String key() {
            return session.prefix() + file.part() + ".parquet";
        }
    }

    private final Committer committer;
    private final S3Disks disks;
    private final PartFiles files;
    private final FilesystemCache cache;
    private final Workers workers;
    private final Map<PartId, Upload> pending = new ConcurrentHashMap<>();
    private final Set<Upload> discarded = ConcurrentHashMap.newKeySet();

    /** The sessions with an upload that has reported a failure, and may have left an object or pieces of one. */
    private final Set<UploadSession> failed = ConcurrentHashMap.newKeySet();

    /** The sessions that are certainly in the store. It is also the lock under which they are opened and closed. */
    private final Set<UploadSession> open = new HashSet<>();

    PartUploader(Committer committer, S3Disks disks, PartFiles files, FilesystemCache cache, Workers workers) {
        this.committer = committer;
        this.disks = disks;
        this.files = files;
        this.cache = cache;
        this.workers = workers;
    }

    /** Returns the step that records the objects in the commit. A file that a withdrawn commit has uploaded is not sent again. */
    public Consumer<Transaction> upload(Map<PartId, UploadTarget> targets) {
        List<PartId> unsent = targets.keySet().stream()
                .filter(file -> !pending.containsKey(file))
                .toList();
        workers.forEach(
                unsent.size(), index -> upload(unsent.get(index), requireNonNull(targets.get(unsent.get(index)))));
        List<Upload> uploads = targets.keySet().stream().map(pending::get).toList();
        return transaction -> uploads.forEach(upload -> transaction.recordObject(
                upload.file(), new Part.StoredObject(upload.session().disk(), upload.key())));
    }

    private void upload(PartId file, UploadTarget target) {
        S3Disk disk = disks.disk(target);
        UploadSession session = new UploadSession(
                committer.known().hostId(),
                committer.process(),
                file.table(),
                disk.name(),
                disks.prefix(disk) + file.table() + "/" + committer.process() + "/");
        Upload upload = new Upload(file, session);
        synchronized (open) {
            if (!open.contains(session) || committer.isSuperseded()) {
                enter(session, target.table());
                open.add(session);
            }
            pending.put(file, upload);
        }
        try {
            disks.open(disk).put(upload.key(), files.path(file));
        } catch (RuntimeException | Error e) {
            failed.add(session);
            pending.remove(file);
            throw e;
        }
    }

    /** It fails in a process that another has replaced, whose sessions nobody would clean up again. */
    private void enter(UploadSession session, Table table) {
        Committer.require(committer.commit(transaction -> {
            transaction.put(session.key(), session);
            DiskParameters.of(table).ifPresent(disk -> transaction.put(StoreKey.TABLE_DISKS.child(table.id()), disk));
        }));
    }

    /** The file of a part that has landed moves into the cache, so that its first readers need no request. */
    public PendingFiles pending(Set<PartId> newFiles) {
        return new PendingFiles() {
            @Override
            public void settle(Snapshot outcome) {
                for (PartId file : newFiles) {
                    if (outcome.exists(file)
                            || outcome.get(StoreKey.OBSOLETE_OBJECTS.child(file.part()))
                                    .isPresent()) {
                        cache.adopt(file, files.path(file));
                        pending.remove(file);
                    } else {
                        PartUploader.this.discard(file);
                    }
                }
            }

            @Override
            public void discard() {
                newFiles.forEach(PartUploader.this::discard);
            }
        };
    }

    /** For a file that no commit will ever name. It does nothing if the file was not uploaded. */
    public void discard(PartId file) {
        Upload upload = pending.get(file);
        if (upload != null) {
            discarded.add(upload);
            pending.remove(file);
        }
    }

    /** The caller removes those that it has deleted. */
    Set<Upload> discarded() {
        return discarded;
    }

    Set<String> pendingKeys() {
        return pending.values().stream().map(Upload::key).collect(Collectors.toSet());
    }

    /** Whether an upload has failed in the session since the last call. */
    boolean takeFailure(UploadSession session) {
        return failed.remove(session);
    }

    /** Takes a session of this process out of the store, unless it may have an object that the store does not name. */
    void closeIfUnused(UploadSession session) {
        synchronized (open) {
            // An upload enters its next state before it leaves the pending ones, so this order misses none.
            if (pending.values().stream().noneMatch(upload -> upload.session().equals(session))
                    && discarded.stream().noneMatch(upload -> upload.session().equals(session))
                    && !failed.contains(session)) {
                open.remove(session);
                committer.commit(transaction -> transaction.remove(session.key()));
            }
        }
    }
}
