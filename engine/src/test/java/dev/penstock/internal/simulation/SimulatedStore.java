package dev.penstock.internal.simulation;

import static dev.penstock.internal.error.ErrorCode.KEEPER_EXCEPTION;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.simulation.Faults.Fault;
import dev.penstock.internal.store.Entry;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One node's connection to the store, which fails, loses replies, delays commits and is cut off. */
final class SimulatedStore implements MetaStore {
    private final MemoryStore store;
    private final SimulatedNode node;
    private List<Operation> heldBack = List.of();
    private int retriesToFail;

    SimulatedStore(MemoryStore store, SimulatedNode node) {
        this.store = store;
        this.node = node;
    }

    @Override
    public Optional<Entry> read(String path) {
        requireConnection();
        Optional<Entry> entry = store.read(path);
        // The worst moment: the writer has just seen that its commit did not land.
        if (node.faults().steps().size() % 2 == 0) {
            store.deliverLateCommits();
        }
        return entry;
    }

    @Override
    public List<Entry> list(String path) {
        requireConnection();
        List<Entry> entries = store.list(path);
        node.whileListing(path);
        return entries;
    }

    @Override
    public void catchUp() {
        requireConnection();
    }

    @Override
    public void watch(String path, Runnable listener) {}

    @Override
    public boolean fits(List<Operation> operations) {
        return store.fits(operations);
    }

    @Override
    public Outcome commit(List<Operation> operations) {
        requireConnection();
        Fault fault = node.faults().step("commit");
        Outcome outcome = new Outcome.InDoubt(new IOException("Connection lost"));
        if (fault == Fault.OVERTAKEN) {
            node.freezeAtCommit();
        }
        boolean isBump = operations.size() == 1;
        if (!isBump && retriesToFail == 0 && !heldBack.isEmpty()) {
            store.commit(heldBack);
            heldBack = List.of();
        }
        if (!isBump && retriesToFail > 0) {
            retriesToFail--;
        } else if (!isBump && fault == Fault.ARRIVAL_AFTER_GIVING_UP) {
            heldBack = operations;
            retriesToFail = 2;
        } else if (fault == Fault.LATE_ARRIVAL) {
            store.delay(operations);
        } else if (fault != Fault.FAILURE) {
            Outcome actual = store.commit(operations);
            outcome = fault == Fault.LOST_REPLY ? outcome : actual;
            store.deliverLateCommits();
        }
        if (outcome instanceof Outcome.InDoubt) {
            node.afterLostReply();
        }
        return outcome;
    }

    private void requireConnection() {
        if (node.isCutOff()) {
            throw new PenstockException(KEEPER_EXCEPTION, "The session has expired");
        }
    }

    @Override
    public void close() {}
}
