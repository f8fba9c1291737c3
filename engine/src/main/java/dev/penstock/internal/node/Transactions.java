package dev.penstock.internal.node;

import static dev.penstock.internal.error.ErrorCode.NO_REPLICA_HAS_PART;

import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Holds;
import dev.penstock.internal.commit.PendingFiles;
import dev.penstock.internal.commit.Reservations;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.replica.Copies;
import dev.penstock.internal.replica.NewPart;
import dev.penstock.internal.replica.Spread;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.store.Presence;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** The snapshots that tables are read from, and the commits that change them, on behalf of one statement or of the server. */
public final class Transactions {
    private final Committer committer;
    private final Copies copies;
    private final Reservations reservations;
    private final Presence presence;
    private final Job job;
    private final Optional<Errand> errand;

    public Transactions(Committer committer, Copies copies, Presence presence) {
        this(
                committer,
                copies,
                new Reservations(new Holds(committer, presence)),
                presence,
                Job.BACKGROUND,
                Optional.empty());
    }

    private Transactions(
            Committer committer,
            Copies copies,
            Reservations reservations,
            Presence presence,
            Job job,
            Optional<Errand> errand) {
        this.committer = committer;
        this.copies = copies;
        this.reservations = reservations;
        this.presence = presence;
        this.job = job;
        this.errand = errand;
    }

    Transactions serving(Job statement) {
        return new Transactions(committer, copies, reservations, presence, statement, errand);
    }

    /** Snapshots then show the catalog of the task's node, and each commit also concludes the task. */
    public Transactions on(Errand task) {
        return new Transactions(committer, copies, reservations, presence, job, Optional.of(task));
    }

    /** Present for a statement that was given ON CLUSTER. */
    public Optional<Errand> errand() {
        return errand;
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
        return errand.map(given -> snapshot.as(given.host())).orElse(snapshot);
    }

    /** Afterwards the published snapshot has every commit that any node made before the call. */
    public void settle() {
        committer.settle();
    }

    /** For how long the store has been out of reach. Zero while commits are possible. */
    public Duration outage() {
        return presence.outage();
    }

    public boolean isLive(Host host) {
        return presence.isLive(host.name());
    }

    public Reservations reservations() {
        return reservations;
    }

    /** Waits for this statement's turn at some tables. */
    public Reservations.Hold hold(Set<UUID> tables) {
        return reservations.hold(tables, job);
    }

    public Optional<Snapshot> commit(Consumer<Transaction> changes) {
        return commit(List.of(), Spread.EVERYWHERE, changes);
    }

    /** Syncs the new files, here and on other replicas, and then commits as {@link Committer} does. */
    public Optional<Snapshot> commit(List<NewPart> newFiles, Spread policy, Consumer<Transaction> changes) {
        Snapshot own = committer.snapshots().latest();
        UUID viewer = errand.map(Errand::host).orElse(own.hostId());
        PendingFiles pending = copies.pending(newFiles);
        Consumer<Transaction> holders;
        try {
            if (!newFiles.isEmpty() && !viewer.equals(own.hostId())) {
                throw new PenstockException(NO_REPLICA_HAS_PART, "Only the node itself can write its parts");
            }
            holders = copies.make(newFiles, policy, own);
        } catch (RuntimeException | Error e) {
            pending.discard();
            throw e;
        }
        boolean acceptsOneCopy = job.settings().get(QuerySettings.INSERT_QUORUM) == 1;
        return committer.commit(
                viewer,
                pending,
                holders.andThen(changes)
                        .andThen(transaction -> copies.underReplication().account(transaction, acceptsOneCopy))
                        .andThen(errand.map(Errand::conclusion).orElse(transaction -> {})));
    }

    /** Changes the catalog of another node, which is down. */
    public Optional<Snapshot> commitAs(UUID host, Consumer<Transaction> changes) {
        return committer.commit(host, PendingFiles.NONE, changes);
    }
}
