package dev.penstock.internal.ingest.outbox;

import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.internal.table.write.OutboxBacklog;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/** The two commits in the store that enclose each commit in Kafka. */
record OutboxCommits(UUID id, Transactions transactions) {
    /**
     * Enters the transaction that holds these batches. Returns false, and it must then be aborted, if another sender has
     * come first or the batches are no longer the oldest.
     */
    boolean prepare(PreparedTransaction prepared, List<Part> batches) {
        AtomicBoolean isEntered = new AtomicBoolean();
        transactions.commitOrFail(transaction -> {
            Optional<Outbox> free = OutboxBacklog.find(id, transaction.snapshot())
                    .filter(backlog -> backlog.outbox().prepared() == null
                            && backlog.batchesOf(prepared).equals(batches))
                    .map(OutboxBacklog::outbox);
            free.ifPresent(outbox -> transaction.put(outbox.key(), outbox.withPrepared(prepared)));
            isEntered.set(free.isPresent());
        });
        return isEntered.get();
    }

    /** Ends a prepared transaction, unless someone else has. Its batches stay if they are still to be sent. */
    void conclude(PreparedTransaction prepared, boolean isSent) {
        whileEntered(prepared, (backlog, transaction) -> {
            if (isSent) {
                backlog.batchesOf(prepared).forEach(transaction::remove);
            }
            Outbox outbox = backlog.outbox();
            transaction.put(outbox.key(), outbox.withPrepared(null).withFailure(null));
        });
    }

    /** From then on a statement may conclude it. */
    void markInDoubt(PreparedTransaction prepared) {
        whileEntered(
                prepared,
                (backlog, transaction) ->
                        transaction.put(backlog.outbox().key(), backlog.outbox().withPrepared(prepared.asInDoubt())));
    }

    private void whileEntered(PreparedTransaction prepared, BiConsumer<OutboxBacklog, Transaction> changes) {
        transactions.commitOrFail(transaction -> OutboxBacklog.find(id, transaction.snapshot())
                .filter(backlog -> prepared.equals(backlog.outbox().prepared()))
                .ifPresent(backlog -> changes.accept(backlog, transaction)));
    }
}
