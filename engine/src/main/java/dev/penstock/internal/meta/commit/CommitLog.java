package dev.penstock.internal.meta.commit;

import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A log in the store of the changes that the latest commits made. A node replays it to learn of other nodes' commits.
 * It is only a shortcut: a node that has fallen behind the log's start reads all entries again.
 */
public final class CommitLog {
    public static final String ROOT = "/log";

    /** A deleted entry has no value. */
    record Change(String path, @Nullable String value, long version) {}

    record Changes(List<Change> changes) {}

    /** Stands for changes that are too many for one entry. A node that meets it reads all entries again. */
    static final List<Change> TOO_MANY = List.of();

    private final MetaStore store;
    private final StagedCommits staged;
    private final int length;

    CommitLog(MetaStore store, StagedCommits staged, int length) {
        this.staged = staged;
        this.store = store;
        this.length = length;
    }

    public static Optional<StoreHead> head(MetaStore store) {
        return store.read(StoreKey.HEAD.path()).map(entry -> EntryCodec.decode(entry, StoreHead.class));
    }

    /** The paths below which a store has its entries, with those of the log. */
    public static Stream<String> roots() {
        return Stream.concat(StoreKey.ROOTS.stream().map(StoreKey::path), Stream.of(ROOT));
    }

    /** The operations that append a commit to the log, and drop the oldest one. */
    List<StoreOperation> append(long commit, Collection<Change> changes) {
        StoreOperation entering = new StoreOperation.Put(
                path(commit), StoreOperation.ABSENT, CompressedJson.encode(new Changes(List.copyOf(changes))));
        return commit > length
                ? List.of(entering, new StoreOperation.Delete(path(commit - length), 0))
                : List.of(entering);
    }

    /**
     * Reads all entries. Commits that land meanwhile leave some entries newer than the head, so those commits are then
     * replayed to get a consistent snapshot.
     */
    Snapshot load(UUID host) {
        while (true) {
            Snapshot snapshot =
                    Snapshot.empty(host).with(store.read(StoreKey.HEAD.path()).orElseThrow(CommitLog::replaced));
            staged.apply(snapshot.head());
            for (StoreKey<?> root : StoreKey.ROOTS) {
                for (StoreEntry entry : store.list(root.path())) {
                    snapshot = snapshot.with(entry);
                }
            }
            Optional<Snapshot> whole = replay(snapshot);
            if (whole.isPresent()) {
                return whole.get();
            }
        }
    }

    /** The state that the store shows now, and never one before the given. */
    Snapshot follow(Snapshot known) {
        return replay(known).orElseGet(() -> load(known.hostId()));
    }

    private Optional<Snapshot> replay(Snapshot known) {
        StoreHead head = head(store)
                .filter(found -> found.store().equals(known.head().store()))
                .orElseThrow(CommitLog::replaced);
        Snapshot snapshot = known;
        for (long commit = known.head().commit() + 1; commit <= head.commit(); commit++) {
            List<Change> changes = store.read(path(commit))
                    .map(record -> CompressedJson.decode(record, Changes.class).changes())
                    .orElse(List.of());
            if (changes.isEmpty()) {
                return Optional.empty();
            }
            for (Change change : changes) {
                snapshot = change.value() == null
                        ? snapshot.without(change.path())
                        : snapshot.with(new StoreEntry(change.path(), change.value(), change.version()));
            }
        }
        return Optional.of(snapshot);
    }

    private static PenstockException replaced() {
        return new PenstockException(
                CORRUPTED_DATA, "The store has been emptied or replaced. Nothing was deleted here. Restore the store");
    }

    private static String path(long commit) {
        return ROOT + "/" + commit;
    }
}
