package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.simulation.Faults.Fault;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One node's connection to the store, which fails, loses replies, delays commits and is cut off. */
final class SimulatedStore implements MetaStore {
    private final MemoryStore store;
    private final SimulatedNode node;
    private List<StoreOperation> heldBack = List.of();
    private int retriesToFail;

    SimulatedStore(MemoryStore store, SimulatedNode node) {
        this.store = store;
        this.node = node;
    }

    @Override
    public Optional<StoreEntry> read(String path) {
        requireConnection();
        Optional<StoreEntry> entry = store.read(path);
        // The worst moment: the writer has just seen that its commit did not land.
        if (node.faults().steps().size() % 2 == 0) {
            store.deliverLateCommits();
        }
        return entry;
    }

    @Override
    public List<StoreEntry> list(String path) {
        requireConnection();
        List<StoreEntry> entries = store.list(path);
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
    public boolean fits(List<StoreOperation> operations) {
        return store.fits(operations);
    }

    @Override
    public CommitOutcome commit(List<StoreOperation> operations) {
        requireConnection();
        Fault fault = node.faults().step("commit");
        CommitOutcome outcome = new CommitOutcome.InDoubt(new IOException("Connection lost"));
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
            CommitOutcome actual = store.commit(operations);
            outcome = fault == Fault.LOST_REPLY ? outcome : actual;
            store.deliverLateCommits();
        }
        if (outcome instanceof CommitOutcome.InDoubt) {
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
