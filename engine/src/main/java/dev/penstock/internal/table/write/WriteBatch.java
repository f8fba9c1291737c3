package dev.penstock.internal.table.write;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartitionLineage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableLease;
import dev.penstock.internal.meta.catalog.TopicOffset;
import dev.penstock.internal.meta.commit.CommitWithdrawnException;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.input.SequencedInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.StagedTableRows.LateView;
import dev.penstock.internal.table.write.StagedTableRows.Way;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts that one commit will publish, in every table of a pipeline. Closing it deletes what was not committed.
 *
 * <p>The messages that views give to Kafka tables are among those parts, as rows of an outbox. Other messages are
 * acknowledged before the commit, so they arrive at least once. None is sent before every view has taken the block that
 * it came from.
 */
public final class WriteBatch implements AutoCloseable {
    private record KeyedRows(StagedTableRows arrival, Consumer<Transaction> insertion) {}

    private final WritePurpose purpose;
    private final ViewPipeline pipeline;

    private final Runnable checkpoint;
    private final StageTimer stopwatch;
    private final PendingMessages messages = new PendingMessages();
    private final Map<UUID, Outbox> outboxes = new HashMap<>();
    private final List<StagedPart> staged = new ArrayList<>();
    private final ConcurrentWrites<StagedPart> writes;
    private final List<KeyedRows> keyedRows = new ArrayList<>();
    private final Set<ViewPipeline> latePipelines = new HashSet<>();

    /** Its snapshot has the views that the rows have passed. */
    private QueryContext context;

    private long rowsFromViews;

    private final Set<UUID> awaitedLocks = new HashSet<>();
    private final Map<String, TopicOffset> firstOffsets = new TreeMap<>();

    /** One that only finds out whether rows pass. It writes no parts, and is never committed. */
    public static WriteBatch rehearsal(ViewPipeline pipeline, QueryContext context) {
        return new WriteBatch(new WritePurpose.Rehearsal(), pipeline, context);
    }

    /** One whose parts no query sees until their replay ends. Each table gets, and passes on, the rows that the filter keeps. */
    public static WriteBatch replaying(
            ViewPipeline pipeline, QueryContext context, Set<UUID> targets, BiFunction<Table, Block, Block> filter) {
        return new WriteBatch(new WritePurpose.PastRows(targets, filter), pipeline, context);
    }

    /** One whose first table is the target of a refreshable view. */
    public static WriteBatch refreshing(ViewPipeline pipeline, QueryContext context) {
        return new WriteBatch(new WritePurpose.Refresh(), pipeline, context);
    }

    public WriteBatch(ViewPipeline pipeline, QueryContext context) {
        this(new WritePurpose.Ingest(), pipeline, context);
    }

    private WriteBatch(WritePurpose purpose, ViewPipeline pipeline, QueryContext context) {
        this(purpose, pipeline, context, () -> {}, new StageTimer());
    }

    /** A block of many partitions takes long to write. The checkpoint runs after each part, on any thread, and throws to give up. */
    public WriteBatch(ViewPipeline pipeline, QueryContext context, Runnable checkpoint, StageTimer stopwatch) {
        this(new WritePurpose.Ingest(), pipeline, context, checkpoint, stopwatch);
    }

    private WriteBatch(
            WritePurpose purpose,
            ViewPipeline pipeline,
            QueryContext context,
            Runnable checkpoint,
            StageTimer stopwatch) {
        this.purpose = purpose;
        this.stopwatch = stopwatch;
        this.checkpoint = checkpoint;
        this.pipeline = pipeline;
        this.context = context;
        this.writes = new ConcurrentWrites<>(context.environment().writingWorkers());
    }

    /**
     * Adds a block of the first table's stored columns to that table, and to those below it. Its parts may be written
     * after the call, so the block must not change, and a later call may throw the write's error.
     */
    public void insert(Block block) {
        deliverIfFull();
        insert(pipeline, block, Way.DIRECT);
    }

    /** Between two blocks, all pending messages have passed every view. */
    private void deliverIfFull() {
        if (messages.isFull() && !isRehearsal()) {
            finishWrites();
            deliverMessages();
        }
    }

    private boolean isRehearsal() {
        return purpose instanceof WritePurpose.Rehearsal;
    }

    private boolean isReplay() {
        return purpose instanceof WritePurpose.PastRows;
    }

    private void deliverMessages() {
        messages.deliver(checkpoint, (outbox, rows) -> {
            outboxes.put(outbox.id(), outbox);
            insertAside(BuiltInTable.OUTBOX.in(context.snapshot()), rows);
        });
    }

    /** After the commit, waits until the messages that it left in outboxes are sent. */
    public void awaitSent(Snapshot committed) {
        outboxes.keySet().stream()
                .flatMap(id -> OutboxBacklog.find(id, committed).stream())
                .forEach(backlog -> backlog.awaitSent(context, "The rows are stored, so do not repeat the statement"));
    }

    /** Adds a block to a table outside the pipeline, which no view reads. */
    public void insertAside(Table table, Block block) {
        insert(new ViewPipeline(table, List.of()), block, Way.DIRECT);
        finishWrites();
    }

    /** The same, for rows of one partition that may not fit in the heap. */
    public void insertAside(MergeTree tree, SequencedInput rows, Part.Partition partition) {
        finishWrites();
        staged.add(new StagedPart(tree, new PartWriter(tree, context).rewrite(rows, partition), Way.DIRECT));
        checkpoint.run();
    }

    /** Adds rows to the tables below the first, which itself stores nothing. */
    public void forward(Supplier<TableInput> rows, boolean diagnoses) {
        deliverIfFull();
        forward(pipeline, rows, diagnoses, Way.DIRECT);
        finishWrites();
    }

    /** Says that rows came from a partition of a topic, and from no message before the offset. */
    public void recordFirstOffset(String topic, int partition, TopicOffset offset) {
        firstOffsets.merge(
                TopicOffset.key(topic, partition),
                offset,
                BinaryOperator.minBy(Comparator.comparingLong(TopicOffset::offset)));
    }

    /** Its commit waits while this is closed to writers, as it does for the tables that it writes to. */
    public void awaitLock(UUID id) {
        awaitedLocks.add(id);
    }

    private void insert(ViewPipeline into, Block given, Way way) {
        Block block = purpose.rowsFor(into.table(), given);
        if (block.rowCount() > 0) {
            QueryContext theirs = into.seenIn(way.contextAtEnd(context));
            ConstraintChecks.require(into.table(), block, into.plans(), theirs);
            if (purpose.stores(into.table())) {
                Sink sink = new Sink(into, block, way);
                context.storages().of(into.table().engine()).write(into.table(), block, sink, theirs);
                rowsFromViews += sink.isUsed && sink.isFromView() ? block.rowCount() : 0;
            }
            boolean diagnoses = MaterializedViews.isWorthDiagnosing(block);
            ShardSplitter.split(
                    into,
                    block,
                    theirs,
                    (shard, share) -> pass(into, shard, () -> BlockInput.of(into.table(), share), diagnoses, way));
            forward(into, () -> BlockInput.of(into.table(), block), diagnoses, way);
        }
    }

    /** Takes one block for one table. */
    private final class Sink implements RowSink {
        private final ViewPipeline into;
        private final Block block;
        private final Way way;
        private boolean isUsed;

        Sink(ViewPipeline into, Block block, Way way) {
            this.into = into;
            this.block = block;
            this.way = way;
        }

        @Override
        public boolean isFromView() {
            return purpose instanceof WritePurpose.Refresh || !way.views().isEmpty();
        }

        @Override
        public void addParts(MergeTree tree) {
            isUsed = true;
            PartWriter writer = new PartWriter(tree, into.plans(), into.seenIn(way.contextAtEnd(context)));
            if (isRehearsal()) {
                writer.rehearse(block);
            } else {
                stopwatch.run(
                        StageTimer.Stage.WRITE,
                        () -> writes.add(
                                block.sizeBytes(),
                                files -> writer.write(block, file -> {
                                    files.accept(new StagedPart(tree, file, way));
                                    checkpoint.run();
                                })));
            }
        }

        @Override
        public void addEntries(Consumer<Transaction> insertion) {
            isUsed = true;
            keyedRows.add(new KeyedRows(
                    new StagedTableRows(into.table(), way, null, (later, unused) -> BlockInput.of(later, block)),
                    insertion));
        }

        @Override
        public void addMessages(LongFunction<Messages> encoder) {
            isUsed = true;
            messages.add(encoder);
            if (isRehearsal()) {
                messages.requireRoom();
            }
        }
    }

    private void finishWrites() {
        staged.addAll(stopwatch.get(StageTimer.Stage.WRITE, writes::finish));
    }

    private void forward(ViewPipeline from, Supplier<TableInput> rows, boolean diagnoses, Way way) {
        from.branches().stream()
                .filter(branch -> branch.shard() == null)
                .forEach(branch -> pass(from, branch, rows, diagnoses, way));
    }

    /** The rows that views have given to tables that keep or send them. */
    public long rowsFromViews() {
        return rowsFromViews;
    }

    private void pass(
            ViewPipeline from, ViewPipeline.Branch branch, Supplier<TableInput> rows, boolean diagnoses, Way way) {
        Way onward = (context.storages().has(from.table(), Storage.Feature.STREAMING) ? way : way.from(from.table()))
                .through(branch);
        MaterializedViews.run(
                branch,
                rows,
                diagnoses,
                branch.target().seenIn(onward.contextAtEnd(context)),
                piece -> insert(branch.target(), piece, onward));
    }

    /** One for each table that it may write to. */
    public Stream<ViewPipeline> targets() {
        return Stream.concat(Stream.of(pipeline), latePipelines.stream()).flatMap(ViewPipeline::withAllBelow);
    }

    /**
     * Commits rows that cannot be read again from where they came. A view that has been created meanwhile has not found
     * them with POPULATE, so it first gets them from the parts of this batch.
     */
    public Optional<Snapshot> commitInsert(Optional<String> identity, long quorum, Consumer<Transaction> changes) {
        while (true) {
            try {
                return commit(Stream.of(), identity, quorum, changes.andThen(transaction -> {
                    outboxes.keySet()
                            .forEach(id -> OutboxBacklog.find(
                                            id, context.transactions().latest())
                                    .ifPresent(OutboxBacklog::requireSending));
                    if (!lateViews(transaction.snapshot()).isEmpty()) {
                        throw new CommitWithdrawnException();
                    }
                }));
            } catch (CommitWithdrawnException e) {
                runLateViews();
            }
        }
    }

    private List<LateView> lateViews(Snapshot latest) {
        return Stream.concat(
                        staged.stream()
                                .filter(part -> part.file().rowCount() > 0)
                                .map(StagedPart::arrival),
                        keyedRows.stream().map(KeyedRows::arrival))
                .flatMap(arrival -> arrival.lateViews(
                        arrival.way().seenIn(context.snapshot()), arrival.way().seenIn(latest)))
                .toList();
    }

    private void runLateViews() {
        context.transactions().settle();
        try (Snapshots.Pin pin = context.transactions().pin()) {
            List<LateView> views = lateViews(pin.snapshot());
            context = context.over(pin.snapshot());
            for (LateView late : views) {
                QueryContext theirs = context.asOtherNode(late.way().seenIn(context.snapshot()));
                ViewPipeline target = ViewPipeline.into(ViewPipeline.target(late.view(), theirs), theirs);
                latePipelines.add(target);
                ViewPipeline source =
                        new ViewPipeline(late.chain().get(0), List.of(new ViewPipeline.Branch(late.view(), target)));
                forward(source, () -> late.rows(theirs), false, late.way());
            }
        }
    }

    /**
     * Commits the parts together with the caller's changes, provided that the fenced entries are as the batch saw them.
     *
     * @param identity names the source of the rows, for the tables that drop a repeat of it
     * @return nothing if the commit was rejected
     */
    public Optional<Snapshot> commit(
            Stream<StoreKey<?>> fenced, Optional<String> identity, long quorum, Consumer<Transaction> changes) {
        finishWrites();
        deliverMessages();
        List<StoreKey<?>> fence = fenced.distinct().toList();
        Set<UUID> tables = new HashSet<>(awaitedLocks);
        if (!isReplay()) {
            staged.forEach(part -> tables.add(part.file().table()));
            keyedRows.forEach(rows ->
                    tables.add(context.storages().storageId(rows.arrival().table())));
        }
        return context.transactions()
                .locks()
                .commitNewParts(
                        tables,
                        context.job(),
                        () -> handOver(quorum, transaction -> {
                            if (tables.stream().anyMatch(table -> isClosed(table, transaction))) {
                                transaction.postpone();
                                return;
                            }
                            fence.forEach(key ->
                                    transaction.check(key, context.snapshot().version(key)));
                            add(identity, transaction);
                            changes.accept(transaction);
                            keyedRows.forEach(rows -> rows.insertion().accept(transaction));
                        }));
    }

    /** The commit takes the files over, whatever becomes of it, unless it is withdrawn. */
    private Optional<Snapshot> handOver(long quorum, Consumer<Transaction> changes) {
        boolean withdrawn = false;
        try {
            return context.transactions()
                    .commit(
                            staged.stream().map(StagedPart::file).toList(),
                            new ReplicationPolicy(quorum, false, foreignTables()),
                            changes);
        } catch (CommitWithdrawnException e) {
            withdrawn = true;
            throw e;
        } finally {
            if (!withdrawn) {
                staged.clear();
            }
        }
    }

    private Map<UUID, List<Host>> foreignTables() {
        Snapshot latest = context.transactions().latest();
        return staged.stream()
                .filter(part -> part.way().host() != null
                        && !latest.hostId().equals(part.way().host()))
                .map(part -> part.file().table())
                .distinct()
                .filter(table -> latest.table(table).isEmpty())
                .collect(Collectors.toMap(table -> table, latest::hosts));
    }

    private boolean isClosed(UUID table, Transaction transaction) {
        return context.transactions()
                .locks()
                .leases()
                .ofOtherNode(table, transaction.snapshot())
                .filter(TableLease::closed)
                .isPresent();
    }

    private void add(Optional<String> identity, Transaction transaction) {
        List<MergeTree> shards = identity.isPresent() && pipeline.isSharded()
                ? pipeline.tables()
                        .flatMap(table -> context.storages().mergeTree(table).stream())
                        .toList()
                : List.of();
        Deduplication deduplication =
                new Deduplication(transaction, shards, context.clock().instant());
        Set<PartId> added = new HashSet<>();
        for (StagedPart part : staged) {
            NewPart file = part.file();
            Optional<String> token = part.deduplicationToken(identity, context);
            if (file.rowCount() > 0
                    && (part.way().origin() == null || added.contains(part.way().origin()))
                    && (token.isEmpty() || deduplication.admit(part.tree(), file.partition(), token.get()))) {
                added.add(file.id());
                Part stored = part.numbered(transaction, context);
                PartitionLineage.Origin origin =
                        new PartitionLineage.Origin(part.way().passed(), Map.copyOf(firstOffsets));
                if (isReplay()) {
                    new LineageRecorder(transaction).addReplayed(stored, origin);
                } else {
                    new LineageRecorder(transaction).add(stored, origin);
                }
            }
        }
        deduplication.record();
        outboxes.values().stream()
                .filter(outbox -> transaction.snapshot().get(outbox.key()).isEmpty())
                .forEach(outbox -> transaction.put(outbox.key(), outbox));
    }

    @Override
    public void close() {
        staged.addAll(writes.cancel());
        staged.forEach(part -> context.parts().delete(part.file().id()));
    }
}
