package dev.penstock.internal.meta.commit;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.REPLICA_IS_ALREADY_ACTIVE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STATUS_OF_INSERT;

import com.google.common.base.Stopwatch;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's commits, one commit or one {@link CommitGroup} at a time, and publishes their snapshots. A commit moves
 * the store's head under a version check. If another node has moved it first, the commit is worked out again.
 *
 * <pre>
 * settled  to settled     the store applied or rejected the commit
 * settled  to in doubt    the store's answer was lost, or something was thrown before it was acted on
 * in doubt to settled     the commit was fenced off and its outcome read; nothing is committed or deleted before
 * any      to superseded  another process has become this node, or the node was dropped; final
 * </pre>
 */
public final class Committer {
    private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
    private static final int MAXIMUM_OVERTAKINGS = 2000;
    private static final int MAXIMUM_LOST_WRITES = 2;
    private static final int MAXIMUM_GROUP_ATTEMPTS = 2;
    private static final Duration POSTPONEMENT = Duration.ofMillis(50);

    private enum Attempt {
        APPLIED,
        REJECTED,
        OVERTAKEN,
        LOST,
        POSTPONED
    }

    /** One call of {@link #commit}, and how far it has come. */
    private static final class Request {
        private final UUID viewer;
        private final PendingFiles newFiles;
        private final Consumer<Transaction> changes;
        private boolean isStaged;
        private boolean mayHaveLanded;
        private int losses;
        private @Nullable Snapshot result;

        Request(UUID viewer, PendingFiles newFiles, Consumer<Transaction> changes) {
            this.viewer = viewer;
            this.newFiles = newFiles;
            this.changes = changes;
        }
    }

    private final MetaStore store;

    private final UUID host;
    private final UUID process = UUID.randomUUID();
    private final CommitLog commitLog;
    private final WriterFence writer;
    private final StagedCommits staged;
    private final CommitSender sender;
    private final Snapshots snapshots;

    private final CommitBackoff backoff = new CommitBackoff();
    private final ReentrantLock lock = new ReentrantLock(true);

    /** The latest state that is known. Readers get it once it is published. */
    private volatile Snapshot head;

    private @Nullable Request doubt;

    /** The group that commits can still join. Its first thread is waiting for the lock, to send it. */
    private @Nullable CommitGroup openGroup;

    private volatile boolean superseded;

    /**
     * The store must have a head.
     *
     * @param logLength how many commits a node can miss and still catch up from them; the same on all nodes
     */
    public Committer(MetaStore store, UUID host, InstantSource clock, int logLength) {
        this.store = store;

        this.host = host;
        this.staged = new StagedCommits(store);
        this.commitLog = new CommitLog(store, staged, logLength);
        this.writer = new WriterFence(store, host);
        this.sender = new CommitSender(store, writer, commitLog, staged);
        writer.fence();
        this.head = commitLog.load(host);
        this.snapshots = new Snapshots(head, clock);
    }

    /** Tells this process from the node's others. Once the node's entry has held it, no other may stand there. */
    public UUID process() {
        return process;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    /** The latest state that is known, which may not be published yet. */
    public Snapshot known() {
        return head;
    }

    public boolean isSuperseded() {
        return superseded;
    }

    public Optional<Snapshot> commit(Consumer<Transaction> changes) {
        return commit(host, PendingFiles.NONE, changes);
    }

    /**
     * Takes the new files over: those that do not end up as parts are deleted, unless the changes throw
     * {@link CommitWithdrawnException}.
     *
     * @param viewer the node whose catalog the transaction sees
     * @param newFiles already synced, because a crash may orphan a file but must never leave a commit that names a lost one
     * @param changes runs on the latest state, and runs again if another node commits first
     * @return the snapshot that the commit made, or nothing if a version check rejected it
     * @throws PenstockException UNKNOWN_STATUS_OF_INSERT if the commit may have landed; any other if it has not
     */
    public Optional<Snapshot> commit(UUID viewer, PendingFiles newFiles, Consumer<Transaction> changes) {
        Request request = new Request(viewer, newFiles, changes);
        boolean withdrawn = false;
        try {
            while (true) {
                lock.lock();
                try {
                    resolveDoubt();
                    Attempt attempt = attempt(request);
                    if (attempt != Attempt.LOST && attempt != Attempt.POSTPONED) {
                        publishAndCleanUp(newFiles);
                        return Optional.ofNullable(request.result);
                    }
                } finally {
                    lock.unlock();
                }
                Threads.sleep(POSTPONEMENT);
                follow();
            }
        } catch (CommitWithdrawnException e) {
            withdrawn = true;
            throw e;
        } finally {
            if (!request.mayHaveLanded && !withdrawn) {
                newFiles.discard();
            }
        }
    }

    /**
     * As {@link #commit}, but while other commits are waiting, it shares one write to the store with them. So the changes
     * must not need a commit number of their own, and the head in the snapshot that is returned may be the earlier one.
     */
    public Optional<Snapshot> commitInGroup(PendingFiles newFiles, Consumer<Transaction> changes) {
        for (int attempt = 0; attempt < MAXIMUM_GROUP_ATTEMPTS; attempt++) {
            CommitGroup group;
            Optional<Snapshot> result;
            lock.lock();
            try {
                boolean leads = openGroup == null && lock.hasQueuedThreads();
                group = leads ? new CommitGroup(head) : openGroup;
                if (group == null) {
                    break;
                }
                result = group.add(newFiles, changes, store);
                if (leads) {
                    gatherAndSend(group);
                }
            } finally {
                lock.unlock();
            }
            // A commit that could not join waits too, since going first would make the group's work outdated.
            CommitGroup.Outcome outcome = group.await();
            if (result.isPresent() && outcome == CommitGroup.Outcome.LANDED) {
                return result;
            }
            if (result.isPresent() && outcome == CommitGroup.Outcome.IN_DOUBT) {
                throw new PenstockException(
                        UNKNOWN_STATUS_OF_INSERT,
                        "It is not known whether the change was stored. The store did not answer");
            }
        }
        return commit(host, newFiles, changes);
    }

    /** If the head moves while the group gathers, the store rejects the group, as it would for another node's commit. */
    private void gatherAndSend(CommitGroup group) {
        Request request = new Request(host, group, transaction -> {});
        boolean landed = false;
        try {
            openGroup = group;
            // The lock is fair, so all that are waiting for it come first.
            lock.unlock();
            lock.lock();
            openGroup = null;
            resolveDoubt();
            Transaction all = group.transaction();
            if (!all.isEmpty()
                    && !backoff.mustWait(head.head(), process)
                    && send(request, all, all.snapshot().head().next()) == Attempt.APPLIED) {
                publishAndCleanUp(group);
                landed = true;
            }
        } catch (RuntimeException | VirtualMachineError e) {
            LOG.warn("A group of commits has failed: {}", e.getMessage());
        } finally {
            group.decide(
                    landed
                            ? CommitGroup.Outcome.LANDED
                            : request.mayHaveLanded ? CommitGroup.Outcome.IN_DOUBT : CommitGroup.Outcome.NOT_LANDED);
        }
    }

    /** For a statement, which fails if its commit was rejected. */
    public static void require(Optional<Snapshot> outcome) {
        if (outcome.isEmpty()) {
            throw changedMeanwhile();
        }
    }

    public static PenstockException changedMeanwhile() {
        return new PenstockException(
                ABORTED, "Another statement changed a table meanwhile, so this one had no effect. Run it again");
    }

    private Attempt attempt(Request request) {
        Attempt attempt = Attempt.OVERTAKEN;
        for (int overtakings = 0; attempt == Attempt.OVERTAKEN && overtakings < MAXIMUM_OVERTAKINGS; overtakings++) {
            if (backoff.mustWait(head.head(), process)) {
                return Attempt.POSTPONED;
            }
            Stopwatch stopwatch = Stopwatch.createStarted();
            Transaction transaction = new Transaction(head.as(request.viewer));
            request.changes.accept(transaction);
            if (transaction.isPostponed()) {
                return Attempt.POSTPONED;
            }
            attempt = transaction.isEmpty()
                    ? Attempt.APPLIED
                    : send(request, transaction, transaction.snapshot().head().next());
            if (attempt == Attempt.APPLIED) {
                request.result = transaction.snapshot();
            } else if (attempt == Attempt.OVERTAKEN && request.isStaged) {
                reserve(CommitBackoff.reservation(process, stopwatch.elapsed()));
            }
        }
        return attempt;
    }

    /** Commits nothing but a head that asks the other nodes to wait. It gives way to a node that has asked first. */
    private void reserve(StoreHead.Reservation reservation) {
        Request request = new Request(host, PendingFiles.NONE, transaction -> {});
        Attempt attempt = Attempt.OVERTAKEN;
        while (attempt == Attempt.OVERTAKEN && !backoff.mustWait(head.head(), process)) {
            attempt = send(request, new Transaction(head), head.head().next().with(reservation));
        }
        publishAndCleanUp(PendingFiles.NONE);
    }

    private Attempt send(Request request, Transaction transaction, StoreHead next) {
        staged.apply(head.head());
        Optional<CommitSender.Writes> writes = sender.prepare(transaction, next);
        if (writes.isEmpty()) {
            return Attempt.REJECTED;
        }
        request.isStaged = !writes.get().staging().isEmpty();
        long commit = writer.lastCommit() + 1;
        // Whatever is thrown from here on, the files stay until it is known whether the commit has landed.
        doubt = request;
        request.mayHaveLanded = true;
        CommitOutcome outcome = outcome(request, writes.get());
        if (outcome instanceof CommitOutcome.InDoubt lost) {
            return resolveLostReply(request, commit, lost.cause());
        }
        if (outcome instanceof CommitOutcome.Rejected rejected) {
            notLanded(request);
            if (rejected.path().equals(writer.path())) {
                writer.fence();
            } else if (!rejected.path().equals(StoreKey.HEAD.path())) {
                return Attempt.REJECTED;
            }
            advance();
            return Attempt.OVERTAKEN;
        }
        writer.advanced();
        head = transaction.snapshot().as(host);
        return Attempt.APPLIED;
    }

    private CommitOutcome outcome(Request request, CommitSender.Writes writes) {
        try {
            return backoff.sendWithBackoff(head, () -> sender.send(writes));
        } catch (PenstockException notSent) {
            notLanded(request);
            throw notSent;
        } catch (RuntimeException | VirtualMachineError e) {
            return new CommitOutcome.InDoubt(new ExecutionException(e));
        }
    }

    private Attempt resolveLostReply(Request request, long commit, Exception cause) {
        try {
            writer.fence();
            advance();
        } catch (RuntimeException | VirtualMachineError e) {
            throw new PenstockException(
                    UNKNOWN_STATUS_OF_INSERT, "It is not known whether the change was stored. " + e.getMessage(), e);
        }
        if (writer.lastCommit() == commit) {
            return Attempt.APPLIED;
        }
        notLanded(request);
        if (++request.losses > MAXIMUM_LOST_WRITES) {
            throw new PenstockException(
                    CANNOT_WRITE_TO_FILE, "The change was not stored: " + cause.getMessage(), cause);
        }
        return Attempt.LOST;
    }

    private void notLanded(Request request) {
        doubt = null;
        request.mayHaveLanded = false;
    }

    private void resolveDoubt() {
        requireCurrent();
        Request earlier = doubt;
        if (earlier != null) {
            writer.fence();
            advance();
            publishAndCleanUp(earlier.newFiles);
        }
    }

    /** The head must already show the outcome of the last commit that was sent. */
    private void publishAndCleanUp(PendingFiles newFiles) {
        publish(head);
        newFiles.settle(head);
        doubt = null;
    }

    private void advance() {
        boolean wasCurrent = isCurrentIn(head);
        Snapshot next = commitLog.follow(head);
        if (wasCurrent && !isCurrentIn(next)) {
            superseded = true;
            store.close();
            LOG.error("Another process has become this node, or the node was dropped. This one now only serves reads");
        }
        requireCurrent();
        head = next;
    }

    private boolean isCurrentIn(Snapshot snapshot) {
        return snapshot.get(StoreKey.HOSTS.child(host))
                .filter(own -> own.process().equals(process))
                .isPresent();
    }

    private void requireCurrent() {
        if (superseded) {
            throw new PenstockException(
                    REPLICA_IS_ALREADY_ACTIVE,
                    "Another process has become this node, or the node was dropped. Stop this one");
        }
    }

    /** Learns of other nodes' commits, without publishing them. */
    public Snapshot follow() {
        lock.lock();
        try {
            resolveDoubt();
            advance();
            staged.deleteStaleBatches(head.head());
            return head;
        } finally {
            lock.unlock();
        }
    }

    /** Afterwards the published snapshot has every commit that any node made before the call. */
    public void syncWithStore() {
        store.catchUp();
        publish(follow());
    }

    /** Does nothing if a later snapshot is already published. */
    public void publish(Snapshot snapshot) {
        snapshots.publish(snapshot);
    }
}
