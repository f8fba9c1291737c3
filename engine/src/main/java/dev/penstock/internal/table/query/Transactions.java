package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.NO_REPLICA_HAS_PART;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.PendingFiles;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.table.lock.TableLeases;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.spi.Host;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The snapshots that tables are read from, and the commits that change them, on behalf of one statement or of the server. */
public final class Transactions {
    private final Committer committer;
    private final PartCopier copies;
    private final TableLocks locks;
    private final NodeLiveness presence;
    private final QueryJob job;
    private final Optional<DdlTaskContext> ddlTask;
    private final List<BiConsumer<Transaction, QueryJob>> listeners;

    public Transactions(Committer committer, PartCopier copies, NodeLiveness presence) {
        this(
                committer,
                copies,
                new TableLocks(new TableLeases(committer, presence)),
                presence,
                QueryJob.BACKGROUND,
                Optional.empty(),
                new CopyOnWriteArrayList<>());
    }

    private Transactions(
            Committer committer,
            PartCopier copies,
            TableLocks reservations,
            NodeLiveness presence,
            QueryJob job,
            Optional<DdlTaskContext> ddlTask,
            List<BiConsumer<Transaction, QueryJob>> listeners) {
        this.committer = committer;
        this.copies = copies;
        this.locks = reservations;
        this.presence = presence;
        this.job = job;
        this.ddlTask = ddlTask;
        this.listeners = listeners;
    }

    Transactions serving(QueryJob statement) {
        return new Transactions(committer, copies, locks, presence, statement, ddlTask, listeners);
    }

    /** Snapshots then show the catalog of the task's node, and each commit also concludes the task. */
    public Transactions on(DdlTaskContext task) {
        return new Transactions(committer, copies, locks, presence, job, Optional.of(task), listeners);
    }

    /** The listener hears of each commit of new parts that has landed, on the thread that made it. It must not block. */
    public void listen(BiConsumer<Transaction, QueryJob> listener) {
        listeners.add(listener);
    }

    /** Present for a statement that was given ON CLUSTER. */
    public Optional<DdlTaskContext> ddlTask() {
        return ddlTask;
    }

    /** The published snapshot, for callers that open no part. */
    public Snapshot latest() {
        return seen(committer.snapshots().latest());
    }

    /** The latest state that this node has heard of, whose parts may not have arrived yet. */
    public Snapshot known() {
        return committer.known();
    }

    public Snapshots.Pin pin() {
        return committer.snapshots().pin();
    }

    Snapshot seen(Snapshot snapshot) {
        return ddlTask.map(given -> snapshot.as(given.host())).orElse(snapshot);
    }

    /** Afterwards the published snapshot has every commit that any node made before the call. */
    public void settle() {
        committer.syncWithStore();
    }

    /** For how long the store has been out of reach. Zero while commits are possible. */
    public Duration outage() {
        return presence.storeOutage();
    }

    public boolean isLive(Host host) {
        return presence.isLive(host.name());
    }

    public TableLocks locks() {
        return locks;
    }

    /** Waits for this statement's turn at some tables. */
    public TableLocks.TableLock lock(Set<UUID> tables) {
        return locks.lock(tables, job);
    }

    public Optional<Snapshot> commit(Consumer<Transaction> changes) {
        return commit(List.of(), ReplicationPolicy.EVERYWHERE, changes);
    }

    /** For a statement, which fails if its commit is rejected. */
    public void commitOrFail(Consumer<Transaction> changes) {
        Committer.require(commit(changes));
    }

    /** Syncs the new files, here and on other replicas, or uploads them, and then commits as {@link Committer} does. */
    public Optional<Snapshot> commit(List<NewPart> newFiles, ReplicationPolicy policy, Consumer<Transaction> changes) {
        Snapshot own = committer.snapshots().latest();
        UUID viewer = ddlTask.map(DdlTaskContext::host).orElse(own.hostId());
        PendingFiles pending = copies.pending(newFiles);
        Consumer<Transaction> holders;
        try {
            if (!newFiles.isEmpty() && !viewer.equals(own.hostId())) {
                throw new PenstockException(NO_REPLICA_HAS_PART, "Only the node itself can write its parts");
            }
            holders = copies.persist(newFiles, policy, own);
        } catch (RuntimeException | Error e) {
            pending.discard();
            throw e;
        }
        boolean acceptsOneCopy = job.settings().get(QuerySettings.INSERT_QUORUM) == 1;
        AtomicReference<Transaction> lastAttempt = new AtomicReference<>();
        Consumer<Transaction> all = holders.andThen(lastAttempt::set)
                .andThen(changes)
                .andThen(transaction -> new LineageRecorder(transaction).account())
                .andThen(transaction -> copies.underReplication().account(transaction, acceptsOneCopy))
                .andThen(ddlTask.map(DdlTaskContext::conclusion).orElse(transaction -> {}));
        Optional<Snapshot> outcome = newFiles.isEmpty() || ddlTask.isPresent()
                ? committer.commit(viewer, pending, all)
                : committer.commitInGroup(pending, all);
        if (outcome.isPresent() && !newFiles.isEmpty()) {
            listeners.forEach(listener -> listener.accept(lastAttempt.get(), job));
        }
        return outcome;
    }

    /** Uploads or copies one file ahead of its commit. Returns the step that records there where the file lies. */
    public Consumer<Transaction> persist(NewPart file, ReplicationPolicy policy) {
        return copies.persist(List.of(file), policy, committer.snapshots().latest());
    }

    /** Changes the catalog of the given node, which may be down. It concludes no ON CLUSTER task. */
    public Optional<Snapshot> commitAs(UUID host, Consumer<Transaction> changes) {
        return committer.commit(host, PendingFiles.NONE, changes);
    }
}
