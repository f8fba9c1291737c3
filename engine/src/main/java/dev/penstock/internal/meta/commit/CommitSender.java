package dev.penstock.internal.meta.commit;

import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreOperation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Sends a transaction to the store: in one write if it fits, and otherwise through {@link StagedCommits}. */
record CommitSender(MetaStore store, WriterFence writer, CommitLog commitLog, StagedCommits staged) {
    /**
     * The writes of one attempt. Only the last makes the commit land.
     *
     * @param staging each is sent by itself
     */
    record Writes(List<List<StoreOperation>> staging, List<StoreOperation> last) {}

    /** Moves the transaction's head. Gives nothing if the transaction is known to fail a version check. */
    Optional<Writes> prepare(Transaction transaction, StoreHead next) {
        StoreOperation movingHead = transaction.moveHead(next);
        if (store.fits(transaction.operations())) {
            List<StoreOperation> whole = landing(movingHead, transaction.operations(), next, transaction.changes());
            if (store.fits(whole)) {
                return Optional.of(new Writes(List.of(), whole));
            }
        }
        return transaction.isStale() ? Optional.empty() : Optional.of(inBatches(transaction, movingHead, next));
    }

    private Writes inBatches(Transaction transaction, StoreOperation movingHead, StoreHead next) {
        // With these checks no batch can arrive after its attempt has been given up.
        List<StoreOperation> guards =
                List.of(writer.check(), new StoreOperation.Check(movingHead.path(), movingHead.expectedVersion()));
        UUID id = UUID.randomUUID();
        List<List<StoreOperation>> staging = new ArrayList<>();
        for (StoreOperation batch : staged.batches(next.commit(), id, transaction.operations(), guards)) {
            List<StoreOperation> write = new ArrayList<>(guards);
            write.add(batch);
            staging.add(write);
        }
        StoreOperation naming = transaction.moveHead(next.with(new StoreHead.Batches(id, staging.size())));
        List<StoreOperation> last = landing(naming, List.of(), next, transaction.changes());
        return new Writes(staging, store.fits(last) ? last : landing(naming, List.of(), next, CommitLog.TOO_MANY));
    }

    /** The head is checked before the rest, since any other check may fail merely because the head was not the latest. */
    private List<StoreOperation> landing(
            StoreOperation movingHead,
            List<StoreOperation> rest,
            StoreHead next,
            Collection<CommitLog.Change> changes) {
        List<StoreOperation> operations = new ArrayList<>(List.of(writer.next(), movingHead));
        operations.addAll(rest);
        operations.addAll(commitLog.append(next.commit(), changes));
        return operations;
    }

    CommitOutcome send(Writes writes) {
        for (List<StoreOperation> write : writes.staging()) {
            CommitOutcome outcome = store.commit(write);
            if (!(outcome instanceof CommitOutcome.Applied)) {
                return outcome;
            }
        }
        return store.commit(writes.last());
    }
}
