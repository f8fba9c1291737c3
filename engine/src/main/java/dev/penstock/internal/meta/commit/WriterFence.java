package dev.penstock.internal.meta.commit;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreOperation;
import java.util.List;
import java.util.UUID;

/**
 * Fences off a node's commits that are still on their way. The node has an entry in the store with the number of its
 * last commit, and every commit updates that under a version check. After a lost reply the node rewrites the entry, so
 * that the commit can no longer land, and the number tells whether it already had.
 */
final class WriterFence {
    private static final int MAXIMUM_ATTEMPTS = 4;

    private final MetaStore store;
    private final String path;
    private long version = StoreOperation.ABSENT;
    private long lastCommit;

    WriterFence(MetaStore store, UUID host) {
        this.store = store;
        this.path = "/writers/" + host;
    }

    String path() {
        return path;
    }

    long lastCommit() {
        return lastCommit;
    }

    StoreOperation next() {
        return new StoreOperation.Put(path, version, Long.toString(lastCommit + 1));
    }

    /** A check that fails once the entry has been rewritten. */
    StoreOperation check() {
        return new StoreOperation.Check(path, version);
    }

    void advanced() {
        version++;
        lastCommit++;
    }

    /** Afterwards {@link #lastCommit()} is final: a commit in flight has either landed, or never will. */
    void fence() {
        Exception cause = null;
        for (int attempt = 0; attempt < MAXIMUM_ATTEMPTS; attempt++) {
            read();
            CommitOutcome outcome =
                    store.commit(List.of(new StoreOperation.Put(path, version, Long.toString(lastCommit))));
            if (outcome instanceof CommitOutcome.Applied) {
                version++;
                return;
            }
            cause = outcome instanceof CommitOutcome.InDoubt doubt ? doubt.cause() : cause;
        }
        throw new PenstockException(
                CANNOT_WRITE_TO_FILE,
                "The store takes no writes" + (cause == null ? "" : ": " + cause.getMessage()),
                cause);
    }

    private void read() {
        store.read(path).ifPresent(entry -> {
            version = entry.version();
            lastCommit = Long.parseLong(entry.value());
        });
    }
}
