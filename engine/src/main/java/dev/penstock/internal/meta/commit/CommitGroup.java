package dev.penstock.internal.meta.commit;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.store.MetaStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * Commits of several threads that are sent as one, and so share the store's sync. Each is worked out on top of those
 * before it. All methods but {@link #await} need the committer's lock.
 *
 * <p>A group only ever lands whole, and decides nothing else: a commit that cannot join, or whose group has not
 * landed, is tried again, in the end alone. So no commit fails, or is found to be a repeat, because of changes that never land.
 */
final class CommitGroup implements PendingFiles {
    private static final int MAXIMUM_MEMBERS = 64;

    enum Outcome {
        LANDED,
        NOT_LANDED,
        IN_DOUBT
    }

    private final List<PendingFiles> files = new ArrayList<>();
    private final CountDownLatch decided = new CountDownLatch(1);
    private Transaction transaction;
    private Outcome outcome = Outcome.IN_DOUBT;

    CommitGroup(Snapshot head) {
        this.transaction = new Transaction(head);
    }

    /** Gives the state after the changes, or nothing if they must be made alone. */
    Optional<Snapshot> add(PendingFiles newFiles, Consumer<Transaction> changes, MetaStore store) {
        if (files.size() == MAXIMUM_MEMBERS) {
            return Optional.empty();
        }
        Transaction next = transaction.continued();
        try {
            changes.accept(next);
        } catch (RuntimeException | VirtualMachineError e) {
            // If the failure is real, the commit meets it again alone.
            return Optional.empty();
        }
        if (next.isPostponed() || next.isStale() || !store.fits(next.operations())) {
            return Optional.empty();
        }
        files.add(newFiles);
        transaction = next;
        return Optional.of(next.snapshot());
    }

    /** The changes of all members. */
    Transaction transaction() {
        return transaction;
    }

    void decide(Outcome given) {
        outcome = given;
        decided.countDown();
    }

    Outcome await() {
        Uninterruptibles.awaitUninterruptibly(decided);
        return outcome;
    }

    @Override
    public void settle(Snapshot published) {
        files.forEach(member -> member.settle(published));
    }

    /** The files go back to the members, who try again alone. */
    @Override
    public void discard() {}
}
