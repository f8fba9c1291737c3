package dev.penstock.internal.table.merge;

import static dev.penstock.spi.ErrorCode.ABORTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.sql.syntax.Statement.SwitchMerges.Work;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Runs merges. A merge removes its inputs under version checks, so of two that overlap only one can land. Reserving the
 * inputs first merely saves the loser's work.
 */
public final class Merger {
    private record StoppedWork(UUID table, Work work) {}

    private final QueryEnvironment environment;
    private final PartCopier copies;
    private final Set<StoppedWork> stopped = ConcurrentHashMap.newKeySet();

    /** By the id of their first input. */
    private final Map<UUID, RunningMerge> running = new ConcurrentHashMap<>();

    private final List<BiConsumer<RunningMerge, Throwable>> failureListeners = new CopyOnWriteArrayList<>();

    public Merger(QueryEnvironment environment, PartCopier copies) {
        this.copies = copies;
        this.environment = environment;
    }

    /** Stops or starts one kind of a table's background work, until the next restart. */
    public void setStopped(Table table, Work work, boolean stop) {
        if (stop) {
            stopped.add(new StoppedWork(table.id(), work));
        } else {
            stopped.remove(new StoppedWork(table.id(), work));
        }
    }

    public List<RunningMerge> running() {
        return List.copyOf(running.values());
    }

    /** The listener hears of each merge that fails, and must not block. */
    public void listenForFailures(BiConsumer<RunningMerge, Throwable> listener) {
        failureListeners.add(listener);
    }

    boolean isStopped(Table table) {
        return stopped.contains(new StoppedWork(table.id(), Work.MERGES));
    }

    boolean mayExpire(Table table) {
        return !isStopped(table) && !stopped.contains(new StoppedWork(table.id(), Work.TTL_MERGES));
    }

    boolean mayMove(Table table) {
        return !stopped.contains(new StoppedWork(table.id(), Work.MOVES));
    }

    /**
     * Reserves the parts for a merge of at most the given size in a partition, if one is due. The caller must then run
     * {@link #mergeInBackground} with a pinned snapshot.
     */
    Optional<List<Part>> reserveNext(Table table, List<Part> partition, long maximumBytes, Snapshot snapshot) {
        if (isStopped(table)) {
            return Optional.empty();
        }
        Predicate<Part> usable = mayRewrite(table, snapshot);
        return environment
                .transactions()
                .locks()
                .reserve(
                        table,
                        isFree -> MergeSelector.select(
                                partition,
                                isFree.and(usable),
                                maximumBytes,
                                environment.clock().instant()));
    }

    /** Makes one merge of at most the given size in a table, on this thread, if one is due. Returns whether it tried. */
    public boolean mergeNext(Table table, long maximumBytes) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            Optional<List<Part>> due = pin.snapshot().partitions(table).stream()
                    .sorted(Comparator.<List<Part>>comparingInt(List::size).reversed())
                    .flatMap(parts -> reserveNext(table, parts, maximumBytes, pin.snapshot()).stream())
                    .findFirst();
            due.ifPresent(inputs -> mergeInBackground(inputs, pin.snapshot()));
            return due.isPresent();
        }
    }

    /**
     * Leaves a partition's present rows in one part.
     *
     * @param isFinal whether a lone part is rewritten too, where that could change it
     */
    public void optimize(Table table, String partitionId, boolean isFinal, MergeOptions options, QueryJob job) {
        boolean done = false;
        while (!done) {
            if (isStopped(table)) {
                throw new PenstockException(
                        ABORTED, "The merges of " + table.name() + " are stopped. Use SYSTEM START MERGES");
            }
            try (Snapshots.Pin pin = environment.transactions().pin()) {
                Snapshot snapshot = pin.snapshot();
                List<Part> parts = snapshot.parts(table).stream()
                        .filter(part -> part.partition().id().equals(partitionId))
                        .toList();
                if (parts.stream().anyMatch(Replay.partsRead(table.id(), snapshot))) {
                    throw new PenstockException(
                            ABORTED,
                            "A POPULATE or a REBUILD is reading " + table.name()
                                    + ". Wait until it has ended in system.replays");
                }
                done = parts.isEmpty()
                        || (parts.size() == 1
                                && options.distinctBy() == null
                                && (!isFinal || (!options.cleansUp() && isSettled(parts.get(0), snapshot))))
                        || (environment.transactions().locks().reserveOrWait(table, parts, job)
                                && mergeReserved(
                                        parts, options, environment.serving(job).context(snapshot)));
            }
        }
    }

    private boolean isSettled(Part part, Snapshot snapshot) {
        MergeTree tree = tree(part, snapshot);
        return part.level() > 0
                && part.schemaVersion() == tree.table().schemas().version()
                && (!TtlRules.isDeclared(tree)
                        || new TtlRules(tree, environment.context(snapshot))
                                        .outlook(part)
                                        .first()
                                > environment.clock().instant().getEpochSecond());
    }

    /** Leaves out the parts whose successor would not be committed: it could not get its copies, or a replay has read them. */
    Predicate<Part> mayRewrite(Table table, Snapshot snapshot) {
        return mayReplace(table, snapshot, part -> environment.parts().disks().uploadsSuccessors(table, part));
    }

    /** The same, given whether a part's successor goes to object storage, where it needs no copies. */
    Predicate<Part> mayReplace(Table table, Snapshot snapshot, Predicate<Part> isUploaded) {
        long available = copies.healthyReplicas(table.id(), snapshot);
        boolean degraded = copies.isDegraded(table.id(), snapshot);

        Predicate<Part> isRead = Replay.partsRead(table.id(), snapshot);
        return part -> environment.parts().isAvailable(part)
                && !isRead.test(part)
                && (!degraded
                        || isUploaded.test(part)
                        || copies.underReplication().copiesRequiredToReplace(part, snapshot) <= available);
    }

    boolean mergeInBackground(List<Part> inputs, Snapshot snapshot) {
        return mergeReserved(inputs, MergeOptions.NONE, environment.context(snapshot));
    }

    /** Releases the inputs. Returns false if the commit was rejected. */
    private boolean mergeReserved(List<Part> inputs, MergeOptions options, QueryContext context) {
        Snapshot snapshot = context.snapshot();
        Part first = inputs.get(0);
        try {

            MergeTree tree = tree(first, snapshot);
            MergeWriter writer = new MergeWriter(tree, TtlRules.isDeclared(tree) && mayExpire(tree.table()), context);
            RunningMerge merge =
                    new RunningMerge(tree.table(), inputs, environment.clock().instant(), writer::rowsWritten);
            running.put(first.id(), merge);
            NewPart file = writer.write(inputs, options);
            return context.transactions()
                    .commit(List.of(file), ReplicationPolicy.EVERYWHERE, transaction -> {
                        fence(first.table(), snapshot, transaction);
                        if (Replay.partsRead(first.table(), transaction.snapshot())
                                .test(first)) {
                            // The part exists, so this rejects the commit.
                            transaction.check(StoreKey.of(first), StoreOperation.ABSENT);
                        }
                        Part result = file.asPart(
                                first.firstBlock(),
                                merge.lastBlock(),
                                merge.level(),
                                environment.clock().instant());
                        new LineageRecorder(transaction)
                                .merge(inputs, Optional.of(result).filter(part -> part.rowCount() > 0));
                        if (!options.removesRows()) {
                            transaction.recordStreamed(part -> PartSourceOffsets.of(inputs, transaction.snapshot()));
                        }
                    })
                    .isPresent();
        } catch (RuntimeException | OutOfMemoryError e) {
            RunningMerge failed = running.get(first.id());
            if (failed != null) {
                failureListeners.forEach(listener -> listener.accept(failed, e));
            }
            throw e;
        } finally {
            running.remove(first.id());
            environment.transactions().locks().release(inputs);
        }
    }

    /** Rejects background work if its table has changed, or another node has taken a turn at it. */
    void fence(UUID table, Snapshot seen, Transaction transaction) {
        transaction.check(StoreKey.TABLES.child(table), seen.version(StoreKey.TABLES.child(table)));
        if (environment
                .transactions()
                .locks()
                .leases()
                .ofOtherNode(table, transaction.snapshot())
                .isPresent()) {
            transaction.check(StoreKey.LEASES.child(table), StoreOperation.ABSENT);
        }
    }

    private MergeTree tree(Part part, Snapshot snapshot) {
        return snapshot.table(part.table())
                .flatMap(environment.tables().storages()::mergeTree)
                .orElseThrow();
    }
}
