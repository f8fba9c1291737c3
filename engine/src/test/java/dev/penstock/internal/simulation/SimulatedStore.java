package dev.penstock.internal.simulation;

import dev.penstock.internal.simulation.Faults.Fault;
import dev.penstock.internal.store.Entry;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import dev.penstock.internal.store.SqliteMetaStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The real SQLite store, behind a connection that fails, loses replies and delays commits. */
final class SimulatedStore implements MetaStore {
    private final MetaStore store;
    private final Faults faults;
    private final Defect defect;
    private final List<List<Operation>> inFlight = new ArrayList<>();

    SimulatedStore(Path file, Faults faults, Defect defect) {
        this.store = new SqliteMetaStore(file);
        this.faults = faults;
        this.defect = defect;
    }

    @Override
    public Optional<Entry> read(String path) {
        Optional<Entry> entry = store.read(path);
        // The worst moment: the writer has just seen that its commit did not land.
        if (faults.steps().size() % 2 == 0) {
            deliverLateCommits();
        }
        return entry;
    }

    @Override
    public List<Entry> list(String path) {
        return store.list(path);
    }

    @Override
    public Outcome commit(List<Operation> operations) {
        Fault fault = faults.step("commit");
        Outcome outcome = new Outcome.InDoubt(new IOException("Connection lost"));
        if (fault == Fault.LATE_ARRIVAL) {
            inFlight.add(operations);
        } else if (fault != Fault.FAILURE) {
            Outcome actual = apply(operations);
            outcome = fault == Fault.LOST_REPLY ? outcome : actual;
            deliverLateCommits();
        }
        return outcome;
    }

    private void deliverLateCommits() {
        inFlight.forEach(this::apply);
        inFlight.clear();
    }

    private Outcome apply(List<Operation> operations) {
        return store.commit(operations.stream()
                .map(operation -> defect.skipsVersionOf(operation.path()) ? unchecked(operation) : operation)
                .toList());
    }

    private Operation unchecked(Operation operation) {
        long version = store.read(operation.path()).map(Entry::version).orElse(Operation.ABSENT);
        return operation instanceof Operation.Put put
                ? new Operation.Put(put.path(), version, put.value())
                : new Operation.Delete(operation.path(), version);
    }

    @Override
    public void close() {
        store.close();
    }
}
