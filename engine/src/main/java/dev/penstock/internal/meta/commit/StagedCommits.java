package dev.penstock.internal.meta.commit;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static dev.penstock.spi.ErrorCode.TOO_MANY_PARTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a commit that is too large for one write to the store, in three steps:
 *
 * <ol>
 *   <li>Its operations are staged in batches, where they have no effect.
 *   <li>One write moves the head and names the batches in it. With that the commit has landed.
 *   <li>Each batch is applied and deleted in one write, so it is applied once.
 * </ol>
 *
 * Every node finishes step 3 before it makes the next commit or reads all entries. So nobody sees half a commit, and
 * nobody waits for an author that has died. One thread at a time uses this.
 */
public final class StagedCommits {
    public static final String ROOT = "/batches";

    private static final int MAXIMUM_ATTEMPTS = 4;

    /** A put, or without a value a delete. */
    record Write(
            String path, long expectedVersion, @Nullable String value) {
        StoreOperation operation() {
            return value == null
                    ? new StoreOperation.Delete(path, expectedVersion)
                    : new StoreOperation.Put(path, expectedVersion, value);
        }
    }

    record Batch(List<Write> writes) {}

    private final MetaStore store;
    private StoreHead.@Nullable Batches lastApplied;

    /** Batches may be left for commits up to this number. Those of earlier processes are looked for at once. */
    private long lastStagedCommit;

    public StagedCommits(MetaStore store) {
        this.store = store;
    }

    /**
     * The puts that stage a commit, each small enough to be sent together with the guards. The commit's checks are left
     * out: the caller has made them against its snapshot, which the check of the head vouches for.
     */
    List<StoreOperation> batches(long commit, UUID id, List<StoreOperation> operations, List<StoreOperation> guards) {
        List<Write> writes = operations.stream()
                .filter(operation -> !(operation instanceof StoreOperation.Check))
                .map(operation -> new Write(
                        operation.path(),
                        operation.expectedVersion(),
                        operation instanceof StoreOperation.Put put ? put.value() : null))
                .toList();
        lastStagedCommit = commit;
        List<StoreOperation> batches = new ArrayList<>();
        split(writes, directory(commit, id), guards, batches);
        return batches;
    }

    /** A batch that could be staged but not applied would stop the cluster, so both of its writes are measured here. */
    private void split(
            List<Write> writes, String directory, List<StoreOperation> guards, List<StoreOperation> batches) {
        String path = directory + batches.size();
        Batch batch = new Batch(writes);
        if (store.fits(applying(path, batch))) {
            StoreOperation put = new StoreOperation.Put(path, StoreOperation.ABSENT, CompressedJson.encode(batch));
            if (store.fits(Stream.concat(guards.stream(), Stream.of(put)).toList())) {
                batches.add(put);
                return;
            }
        }
        if (writes.size() == 1) {
            throw new PenstockException(
                    TOO_MANY_PARTS,
                    "One definition or KeeperMap row is too large for ZooKeeper, which takes less than 1 MB."
                            + " Nothing was changed. Make it smaller");
        }
        split(writes.subList(0, writes.size() / 2), directory, guards, batches);
        split(writes.subList(writes.size() / 2, writes.size()), directory, guards, batches);
    }

    /** Afterwards the entries show the whole of the commit that wrote this head. */
    public void apply(StoreHead head) {
        StoreHead.Batches staged = head.staged();
        if (staged != null && !staged.equals(lastApplied)) {
            for (int index = 0; index < staged.count(); index++) {
                apply(directory(head.commit(), staged.id()) + index);
            }
            lastApplied = staged;
        }
    }

    private void apply(String path) {
        for (int attempt = 1; ; attempt++) {
            Optional<StoreEntry> batch = store.read(path);
            if (batch.isEmpty()) {
                return;
            }
            CommitOutcome outcome = store.commit(applying(path, CompressedJson.decode(batch.get(), Batch.class)));
            if (outcome instanceof CommitOutcome.Rejected rejected
                    && !rejected.path().equals(path)) {
                throw new PenstockException(
                        CORRUPTED_DATA,
                        "The store's entry " + rejected.path() + " was changed by another program. Restore the store");
            }
            if (!(outcome instanceof CommitOutcome.InDoubt doubt)) {
                return;
            }
            if (attempt == MAXIMUM_ATTEMPTS) {
                throw new PenstockException(
                        CANNOT_WRITE_TO_FILE,
                        "The store takes no writes: " + doubt.cause().getMessage(),
                        doubt.cause());
            }
        }
    }

    /** The batch is deleted first, so that the write is rejected for that reason if another node has applied it. */
    private static List<StoreOperation> applying(String path, Batch batch) {
        return Stream.concat(
                        Stream.of(new StoreOperation.Delete(path, 0)),
                        batch.writes().stream().map(Write::operation))
                .toList();
    }

    /**
     * Once the head has reached the number of this node's last staged attempt, applies what has landed and deletes the
     * batches of all attempts that no longer can.
     */
    void deleteStaleBatches(StoreHead head) {
        if (head.commit() < lastStagedCommit) {
            return;
        }
        apply(head);
        for (StoreEntry batch : store.list(ROOT)) {
            if (Long.parseLong(batch.path().split("/", -1)[2]) <= head.commit()) {
                store.commit(List.of(new StoreOperation.Delete(batch.path(), batch.version())));
            }
        }
        lastStagedCommit = Long.MAX_VALUE;
    }

    private static String directory(long commit, UUID id) {
        return ROOT + "/" + commit + "/" + id + "/";
    }
}
