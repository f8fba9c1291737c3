package dev.penstock.internal.commit;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.internal.error.ErrorCode.REPLICA_IS_ALREADY_ACTIVE;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_STATUS_OF_INSERT;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.concurrent.Threads;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.disk.PartId;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's commits, one at a time, and publishes their snapshots. A commit moves
 * the store's head under a version check. If another node has moved it first, the commit is worked out again.
 *
 * <pre>
 * settled  to settled     the store applied or rejected the commit
 * settled  to in doubt    the store's answer was lost
 * in doubt to settled     the writer's entry was bumped and read; nothing is committed or deleted before
 * any      to superseded  another process has become this node, or the node was dropped; final
 * </pre>
 */
public final class Committer {
    private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
    private static final int MAXIMUM_OVERTAKINGS = 2000;
    private static final int MAXIMUM_LOSSES = 2;
    private static final Duration POSTPONEMENT = Duration.ofMillis(50);

    private enum Attempt {
        APPLIED,
        REJECTED,
        OVERTAKEN,
        LOST,
        POSTPONED
    }

    private record Doubt(long commit, List<PartId> newFiles) {}

    private final MetaStore store;
    private final DataDirectory directory;
    private final PartFiles files;
    private final UUID host;
    private final UUID process = UUID.randomUUID();
    private final Journal journal;
    private final WriterEntry writer;
    private final Snapshots snapshots;
    private final Sweeper sweeper;
    private final Courtesy courtesy = new Courtesy();
    private final Lock lock = new ReentrantLock(true);

    /** The latest state that is known. Readers get it once it is published. */
    private volatile Snapshot head;

    private @Nullable Doubt doubt;
    private volatile boolean superseded;

    /**
     * The store must have a head, and belong to the directory.
     *
     * @param journalLength how many commits a node can miss and still catch up from them; the same on all nodes
     */
    public Committer(MetaStore store, DataDirectory directory, UUID host, InstantSource clock, int journalLength) {
        this.store = store;
        this.directory = directory;
        this.files = directory.parts();
        this.host = host;
        this.journal = new Journal(store, journalLength);
        this.writer = new WriterEntry(store, host);
        writer.bump();
        this.head = journal.load(host);
        this.snapshots = new Snapshots(head, clock);
        this.sweeper = new Sweeper(snapshots, files, clock);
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

    public Sweeper sweeper() {
        return sweeper;
    }

    public Optional<Snapshot> commit(Consumer<Transaction> changes) {
        return commit(host, List.of(), changes);
    }

    /**
     * Takes the new files over: those that do not end up as parts are deleted.
     *
     * @param viewer the node whose catalog the transaction sees
     * @param newFiles already synced, because a crash may orphan a file but must never leave a commit that names a lost one
     * @param changes runs on the latest state, and runs again if another node commits first
     * @return the snapshot that the commit made, or nothing if a version check rejected it
     * @throws PenstockException UNKNOWN_STATUS_OF_INSERT if the commit may have landed; any other if it has not
     */
    public Optional<Snapshot> commit(UUID viewer, List<PartId> newFiles, Consumer<Transaction> changes) {
        try {
            for (int losses = 0; ; ) {
                lock.lock();
                try {
                    resolveDoubt();
                    Transaction transaction;
                    Attempt attempt;
                    int overtakings = 0;
                    do {
                        transaction = new Transaction(head.as(viewer));
                        changes.accept(transaction);
                        attempt = send(transaction, newFiles, losses < MAXIMUM_LOSSES);
                    } while (attempt == Attempt.OVERTAKEN && ++overtakings < MAXIMUM_OVERTAKINGS);
                    if (attempt == Attempt.LOST) {
                        losses++;
                    } else if (attempt != Attempt.POSTPONED) {
                        conclude(newFiles);
                        return attempt == Attempt.APPLIED ? Optional.of(transaction.snapshot()) : Optional.empty();
                    }
                } finally {
                    lock.unlock();
                }
                Threads.sleep(POSTPONEMENT);
                follow();
            }
        } catch (RuntimeException e) {
            if (!(e instanceof PenstockException failure && failure.code() == UNKNOWN_STATUS_OF_INSERT)) {
                newFiles.forEach(files::delete);
            }
            throw e;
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

    private Attempt send(Transaction transaction, List<PartId> newFiles, boolean mayRetry) {
        if (transaction.isPostponed() || transaction.isEmpty()) {
            return transaction.isPostponed() ? Attempt.POSTPONED : Attempt.APPLIED;
        }
        transaction.moveHead();
        List<Operation> operations = new ArrayList<>(List.of(writer.next()));
        operations.addAll(transaction.operations());
        operations.addAll(journal.append(transaction.snapshot().head().commit(), transaction.changes()));
        Outcome outcome = courtesy.inTurn(head, () -> store.commit(operations));
        if (outcome instanceof Outcome.InDoubt lost) {
            return findOut(new Doubt(writer.lastCommit() + 1, newFiles), lost.cause(), mayRetry);
        }
        if (outcome instanceof Outcome.Rejected rejected) {
            if (rejected.path().equals(writer.path())) {
                writer.bump();
            } else if (!rejected.path().equals(Key.HEAD.path())) {
                return Attempt.REJECTED;
            }
            advance();
            return Attempt.OVERTAKEN;
        }
        writer.advanced();
        head = transaction.snapshot().as(host);
        return Attempt.APPLIED;
    }

    private Attempt findOut(Doubt sent, Exception cause, boolean mayRetry) {
        doubt = sent;
        try {
            writer.bump();
            advance();
        } catch (RuntimeException e) {
            throw new PenstockException(
                    UNKNOWN_STATUS_OF_INSERT, "It is not known whether the change was stored. " + e.getMessage(), e);
        }
        doubt = null;
        if (writer.lastCommit() == sent.commit()) {
            return Attempt.APPLIED;
        }
        if (!mayRetry) {
            throw new PenstockException(
                    CANNOT_WRITE_TO_FILE, "The change was not stored: " + cause.getMessage(), cause);
        }
        return Attempt.LOST;
    }

    private void resolveDoubt() {
        requireCurrent();
        Doubt earlier = doubt;
        if (earlier != null) {
            writer.bump();
            advance();
            doubt = null;
            conclude(earlier.newFiles());
        }
    }

    private void conclude(List<PartId> newFiles) {
        publish(head);
        for (PartId file : newFiles) {
            if (head.keeps(file)) {
                sweeper.adopt(file);
            } else {
                files.delete(file);
            }
        }
    }

    private void advance() {
        boolean wasCurrent = isCurrentIn(head);
        Snapshot next = journal.follow(head);
        if (wasCurrent && !isCurrentIn(next)) {
            superseded = true;
            store.close();
            LOG.error("Another process has become this node, or the node was dropped. This one now only serves reads");
        }
        requireCurrent();
        head = next;
    }

    private boolean isCurrentIn(Snapshot snapshot) {
        return snapshot.get(Key.HOSTS.child(host))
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
            return head;
        } finally {
            lock.unlock();
        }
    }

    /** Afterwards the published snapshot has every commit that any node made before the call. */
    public void settle() {
        store.catchUp();
        publish(follow());
    }

    /** Does nothing if a later snapshot is already published. */
    public void publish(Snapshot snapshot) {
        synchronized (snapshots) {
            if (snapshots.publish(snapshot)) {
                directory.recordCommit(snapshot.head().commit());
            }
        }
        sweeper.confirm(snapshot);
    }
}
