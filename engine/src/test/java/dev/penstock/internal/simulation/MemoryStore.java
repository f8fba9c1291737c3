package dev.penstock.internal.simulation;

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
    private final List<List<Operation>> inFlight = new ArrayList<>();
    private final Defect defect;
    private PSortedMap<String, Entry> entries = TreePMap.empty();

    MemoryStore(Defect defect) {
        this.defect = defect;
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
        return true;
    }

    @Override
    public Outcome commit(List<Operation> operations) {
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
