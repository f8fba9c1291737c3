package dev.penstock.internal.node;

import static dev.penstock.internal.error.ErrorCode.NO_REPLICA_HAS_PART;

import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Reservations;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.log.Brokers;
import dev.penstock.internal.replica.Copies;
import dev.penstock.internal.replica.LocalParts;
import dev.penstock.internal.replica.NewPart;
import dev.penstock.internal.replica.Reach;
import dev.penstock.internal.replica.Spread;
import dev.penstock.internal.replica.UnderReplication;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.table.KafkaConfig;
import dev.penstock.internal.table.KafkaTable;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** What all the statements, streams and merges of one node share. */
public record Node(
        Committer committer,
        LocalParts parts,
        Copies copies,
        Reach reach,
        Executor executor,
        InstantSource clock,
        SystemTables systemTables,
        SchemaSources schemas,
        Reservations reservations,
        Dictionaries dictionaries,
        KafkaConfig kafkaConfig,
        Brokers brokers,
        Optional<Errand> errand) {
    public Node on(Errand errand) {
        return with(executor, Optional.of(errand));
    }

    /** The same node, for work that counts towards a job and ends with it. */
    public Node serving(Job job) {
        return using(executor.serving(job));
    }

    public Node using(Executor other) {
        return with(other, errand);
    }

    /** The statement that this node is seen by. */
    public Job job() {
        return executor.job();
    }

    private Node with(Executor executor, Optional<Errand> errand) {
        return new Node(
                committer,
                parts,
                copies,
                reach,
                executor,
                clock,
                systemTables,
                schemas,
                reservations,
                dictionaries,
                kafkaConfig,
                brokers,
                errand);
    }

    /** With the collections as they are now. */
    public KafkaTable kafka(Table table) {
        return KafkaTable.of(table, latest(), kafkaConfig);
    }

    public UnderReplication underReplication() {
        return copies.underReplication();
    }

    public PartFiles files() {
        return parts.files();
    }

    public Snapshot latest() {
        return seen(committer.snapshots().latest());
    }

    public Snapshots.Pin pin() {
        return committer.snapshots().pin();
    }

    Snapshot seen(Snapshot snapshot) {
        return errand.map(given -> snapshot.as(given.host())).orElse(snapshot);
    }

    /** Waits for this statement's turn at some tables. */
    public Reservations.Hold hold(Set<UUID> tables) {
        return reservations.hold(tables, job());
    }

    public Optional<Snapshot> commit(Consumer<Transaction> changes) {
        return commit(List.of(), Spread.EVERYWHERE, changes);
    }

    /** Syncs the new files, here and on other replicas, and then commits as {@link Committer} does. */
    public Optional<Snapshot> commit(List<NewPart> newFiles, Spread spread, Consumer<Transaction> changes) {
        Snapshot own = committer.snapshots().latest();
        UUID viewer = errand.map(Errand::host).orElse(own.hostId());
        Consumer<Transaction> holders;
        try {
            if (!newFiles.isEmpty() && !viewer.equals(own.hostId())) {
                throw new PenstockException(NO_REPLICA_HAS_PART, "Only the node itself can write its parts");
            }
            holders = copies.make(newFiles, spread, own);
        } catch (RuntimeException | Error e) {
            newFiles.forEach(file -> files().delete(file.id()));
            throw e;
        }
        boolean acceptsOneCopy = job().settings().get(QuerySettings.INSERT_QUORUM) == 1;
        return committer.commit(
                viewer,
                newFiles.stream().map(NewPart::id).toList(),
                holders.andThen(changes)
                        .andThen(transaction -> underReplication().account(transaction, acceptsOneCopy))
                        .andThen(errand.map(Errand::conclusion).orElse(transaction -> {})));
    }

    /** For work that no session asked for. */
    public QueryContext context(Snapshot snapshot) {
        return context(snapshot, Database.DEFAULT, QuerySettings.defaults());
    }

    public QueryContext context(Snapshot snapshot, String database, Settings settings) {
        return new QueryContext(
                this, seen(snapshot), database, settings, clock.instant(), Map.of(), Nesting.NONE, false);
    }
}
