package dev.penstock.internal.commit;

import dev.penstock.internal.catalog.Head;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Sends a transaction to the store: in one write if it fits, and otherwise through {@link StagedCommits}. */
record CommitSender(MetaStore store, WriterEntry writer, Journal journal, StagedCommits staged) {
    /**
     * The writes of one attempt. Only the last makes the commit land.
     *
     * @param staging each is sent by itself
     */
    record Writes(List<List<Operation>> staging, List<Operation> last) {}

    /** Moves the transaction's head. Gives nothing if the transaction is known to fail a version check. */
    Optional<Writes> prepare(Transaction transaction, Head next) {
        Operation movingHead = transaction.moveHead(next);
        if (store.fits(transaction.operations())) {
            List<Operation> whole = landing(movingHead, transaction.operations(), next, transaction.changes());
            if (store.fits(whole)) {
                return Optional.of(new Writes(List.of(), whole));
            }
        }
        return transaction.isStale() ? Optional.empty() : Optional.of(inBatches(transaction, movingHead, next));
    }

    private Writes inBatches(Transaction transaction, Operation movingHead, Head next) {
        // With these checks no batch can arrive after its attempt has been given up.
        List<Operation> guards =
                List.of(writer.check(), new Operation.Check(movingHead.path(), movingHead.expectedVersion()));
        UUID id = UUID.randomUUID();
        List<List<Operation>> staging = new ArrayList<>();
        for (Operation batch : staged.batches(next.commit(), id, transaction.operations(), guards)) {
            List<Operation> write = new ArrayList<>(guards);
            write.add(batch);
            staging.add(write);
        }
        Operation naming = transaction.moveHead(next.with(new Head.Batches(id, staging.size())));
        List<Operation> last = landing(naming, List.of(), next, transaction.changes());
        return new Writes(staging, store.fits(last) ? last : landing(naming, List.of(), next, Journal.TOO_MANY));
    }

    /** The head is checked before the rest, since any other check may fail merely because the head was not the latest. */
    private List<Operation> landing(
            Operation movingHead, List<Operation> rest, Head next, Collection<Journal.Change> changes) {
        List<Operation> operations = new ArrayList<>(List.of(writer.next(), movingHead));
        operations.addAll(rest);
        operations.addAll(journal.append(next.commit(), changes));
        return operations;
    }

    Outcome send(Writes writes) {
        for (List<Operation> write : writes.staging()) {
            Outcome outcome = store.commit(write);
            if (!(outcome instanceof Outcome.Applied)) {
                return outcome;
            }
        }
        return store.commit(writes.last());
    }
}
