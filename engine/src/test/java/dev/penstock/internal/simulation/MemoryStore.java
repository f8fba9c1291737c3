package dev.penstock.internal.simulation;

import dev.penstock.internal.commit.Journal;
import dev.penstock.internal.commit.StagedCommits;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.store.Entry;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/** What the simulated nodes share. It holds the commits that are still on their way, which outlive their senders. */
final class MemoryStore implements MetaStore {
    private static final int SMALL_WRITE_OPERATIONS = 4;
    private static final int EMPTY_RECORD_CHARACTERS = 64;

    private final List<List<Operation>> inFlight = new ArrayList<>();
    private final Defect defect;
    private PSortedMap<String, Entry> entries = TreePMap.empty();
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
        Journal.head(copy).ifPresent(new StagedCommits(copy)::apply);
        return copy;
    }

    @Override
    public Optional<Entry> read(String path) {
        return Optional.ofNullable(entries.get(path));
    }

    @Override
    public List<Entry> list(String path) {
        return List.copyOf(entries.subMap(path + "/", path + "0").values());
    }

    @Override
    public void catchUp() {}

    @Override
    public void watch(String path, Runnable listener) {}

    @Override
    public boolean fits(List<Operation> operations) {
        return !takesSmallWrites
                || (operations.size() <= SMALL_WRITE_OPERATIONS
                        && operations.stream().noneMatch(MemoryStore::isOversizedRecord));
    }

    /** Every tenth record of the journal fits only if it is empty. Real sizes would differ between runs of one seed. */
    private static boolean isOversizedRecord(Operation operation) {
        return operation instanceof Operation.Put put
                && put.path().matches(Journal.ROOT + "/[0-9]*0")
                && put.value().length() > EMPTY_RECORD_CHARACTERS;
    }

    @Override
    public Outcome commit(List<Operation> operations) {
        if (!fits(operations)) {
            throw new PenstockException(ErrorCode.TOO_MANY_PARTS, "The write is too large");
        }
        PSortedMap<String, Entry> changed = entries;
        for (Operation operation : operations) {
            Entry old = changed.get(operation.path());
            long version = old == null ? Operation.ABSENT : old.version();
            if (version != operation.expectedVersion() && !defect.skipsVersionOf(operation.path())) {
                return new Outcome.Rejected(operation.path());
            }
            if (operation instanceof Operation.Put put) {
                changed = changed.plus(put.path(), new Entry(put.path(), put.value(), version + 1));
            } else if (operation instanceof Operation.Delete) {
                changed = changed.minus(operation.path());
            }
        }
        entries = changed;
        return new Outcome.Applied();
    }

    void delay(List<Operation> operations) {
        inFlight.add(operations);
    }

    void deliverLateCommits() {
        inFlight.forEach(this::commit);
        inFlight.clear();
    }

    @Override
    public void close() {}
}
