package dev.penstock.internal.simulation;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.commit.CommitLog;
import dev.penstock.internal.meta.commit.StagedCommits;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/** What the simulated nodes share. It holds the commits that are still on their way, which outlive their senders. */
final class MemoryStore implements MetaStore {
    private static final int SMALL_WRITE_OPERATIONS = 4;
    private static final int EMPTY_RECORD_CHARACTERS = 64;

    private final List<List<StoreOperation>> inFlight = new ArrayList<>();
    private final Defect defect;
    private PSortedMap<String, StoreEntry> entries = TreePMap.empty();
    private boolean takesSmallWrites;

    MemoryStore(Defect defect) {
        this.defect = defect;
    }

    /** From now on most commits must be staged, as the largest are in ZooKeeper. */
    void takeOnlySmallWrites() {
        takesSmallWrites = true;
    }

    /** The entries as they are once the last commit's batches have been applied. This store stays as it is. */
    MemoryStore settled() {
        MemoryStore copy = new MemoryStore(defect);
        copy.entries = entries;
        CommitLog.head(copy).ifPresent(new StagedCommits(copy)::apply);
        return copy;
    }

    @Override
    public Optional<StoreEntry> read(String path) {
        return Optional.ofNullable(entries.get(path));
    }

    @Override
    public List<StoreEntry> list(String path) {
        return List.copyOf(entries.subMap(path + "/", path + "0").values());
    }

    @Override
    public void catchUp() {}

    @Override
    public void watch(String path, Runnable listener) {}

    @Override
    public boolean fits(List<StoreOperation> operations) {
        return !takesSmallWrites
                || (operations.size() <= SMALL_WRITE_OPERATIONS
                        && operations.stream().noneMatch(MemoryStore::isOversizedRecord));
    }

    /** Every tenth record of the journal fits only if it is empty. Real sizes would differ between runs of one seed. */
    private static boolean isOversizedRecord(StoreOperation operation) {
        return operation instanceof StoreOperation.Put put
                && put.path().matches(CommitLog.ROOT + "/[0-9]*0")
                && put.value().length() > EMPTY_RECORD_CHARACTERS;
    }

    @Override
    public CommitOutcome commit(List<StoreOperation> operations) {
        if (!fits(operations)) {
            throw new PenstockException(ErrorCode.TOO_MANY_PARTS, "The write is too large");
        }
        PSortedMap<String, StoreEntry> changed = entries;
        for (StoreOperation operation : operations) {
            StoreEntry old = changed.get(operation.path());
            long version = old == null ? StoreOperation.ABSENT : old.version();
            if (version != operation.expectedVersion() && !defect.skipsVersionOf(operation.path())) {
                return new CommitOutcome.Rejected(operation.path());
            }
            if (operation instanceof StoreOperation.Put put) {
                changed = changed.plus(put.path(), new StoreEntry(put.path(), put.value(), version + 1));
            } else if (operation instanceof StoreOperation.Delete) {
                changed = changed.minus(operation.path());
            }
        }
        entries = changed;
        return new CommitOutcome.Applied();
    }

    void delay(List<StoreOperation> operations) {
        inFlight.add(operations);
    }

    void deliverLateCommits() {
        inFlight.forEach(this::commit);
        inFlight.clear();
    }

    @Override
    public void close() {}
}
