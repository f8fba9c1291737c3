package dev.penstock.internal.commit;

import static dev.penstock.internal.error.ErrorCode.CANNOT_WRITE_TO_FILE;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import java.util.List;
import java.util.UUID;

/**
 * Fences off a node's commits that are still on their way. The node has an entry in the store with the number of its
 * last commit, and every commit updates that under a version check. After a lost reply the node rewrites the entry, so
 * that the commit can no longer land, and the number tells whether it already had.
 */
final class WriterEntry {
    private static final int MAXIMUM_ATTEMPTS = 4;

    private final MetaStore store;
    private final String path;
    private long version = Operation.ABSENT;
    private long lastCommit;

    WriterEntry(MetaStore store, UUID host) {
        this.store = store;
        this.path = "/writers/" + host;
    }

    String path() {
        return path;
    }

    long lastCommit() {
        return lastCommit;
    }

    Operation next() {
        return new Operation.Put(path, version, Long.toString(lastCommit + 1));
    }

    /** A check that fails once the entry has been rewritten. */
    Operation check() {
        return new Operation.Check(path, version);
    }

    void advanced() {
        version++;
        lastCommit++;
    }

    /** Afterwards {@link #lastCommit()} is final: a commit in flight has either landed, or never will. */
    void bump() {
        Exception cause = null;
        for (int attempt = 0; attempt < MAXIMUM_ATTEMPTS; attempt++) {
            read();
            Outcome outcome = store.commit(List.of(new Operation.Put(path, version, Long.toString(lastCommit))));
            if (outcome instanceof Outcome.Applied) {
                version++;
                return;
            }
            cause = outcome instanceof Outcome.InDoubt doubt ? doubt.cause() : cause;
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
