package dev.penstock.internal.table.write;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.CommitWithdrawnException;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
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
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The parts that one commit will publish, in every table of a pipeline. Closing it deletes what was not committed.
 *
 * <p>The messages that views give to Kafka tables are among those parts, as rows of an outbox. Other messages are
 * acknowledged before the commit, so they arrive at least once. None is sent before every view has taken the block that
 * it came from.
 */
public final class WriteBatch implements AutoCloseable {
    private final WritePurpose purpose;
    private final ViewPipeline pipeline;

    private final Runnable checkpoint;
    private final StageTimer stopwatch;
    private final PendingMessages messages = new PendingMessages();
    private final StagedWrites staged;
    private final ConcurrentWrites<StagedPart> writes;
    private final Set<ViewPipeline> latePipelines = new HashSet<>();

    /** Its snapshot has the views that the rows have passed. */
    private QueryContext context;

    private long rowsFromViews;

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
        this.staged = new StagedWrites(pipeline, purpose);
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

    private void deliverMessages() {
        messages.deliver(checkpoint, (outbox, rows) -> {
            staged.addOutbox(outbox);
            insertAside(BuiltInTable.OUTBOX.in(context.snapshot()), rows);
        });
    }

    /** After the commit, waits until the messages that it left in outboxes are sent. */
    public void awaitSent(Snapshot committed) {
        staged.backlogs(committed)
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
        staged.addParts(
                List.of(new StagedPart(tree, new PartWriter(tree, context).rewrite(rows, partition), Way.DIRECT)));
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
        staged.recordFirstOffset(topic, partition, offset);
    }

    /** Its commit waits while this is closed to writers, as it does for the tables that it writes to. */
    public void awaitLock(UUID id) {
        staged.awaitLock(id);
    }

    private void insert(ViewPipeline into, Block given, Way way) {
        Block block = purpose.rowsFor(into.table(), given);
        if (block.rowCount() > 0) {
            QueryContext theirs = into.seenIn(way.contextAtEnd(context));
            ConstraintChecks.require(into.table(), block, into.plans(), theirs);
            if (purpose.stores(into.table())) {
                context.storages()
                        .of(into.table().engine())
                        .write(into.table(), block, new Sink(into, block, way), theirs);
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
            count();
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
            count();
            staged.addKeyedRows(
                    new StagedTableRows(into.table(), way, null, (later, unused) -> BlockInput.of(later, block)),
                    insertion);
        }

        @Override
        public void addMessages(LongFunction<Messages> encoder) {
            count();
            messages.add(encoder);
            if (isRehearsal()) {
                messages.requireRoom();
            }
        }

        private void count() {
            rowsFromViews += isFromView() ? block.rowCount() : 0;
        }
    }

    private void finishWrites() {
        staged.addParts(stopwatch.get(StageTimer.Stage.WRITE, writes::finish));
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
                    staged.backlogs(context.transactions().latest()).forEach(OutboxBacklog::requireSending);
                    if (!staged.lateViews(context.snapshot(), transaction.snapshot())
                            .isEmpty()) {
                        throw new CommitWithdrawnException();
                    }
                }));
            } catch (CommitWithdrawnException e) {
                runLateViews();
            }
        }
    }

    private void runLateViews() {
        context.transactions().settle();
        try (Snapshots.Pin pin = context.transactions().pin()) {
            List<LateView> views = staged.lateViews(context.snapshot(), pin.snapshot());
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
        return staged.commit(fenced.distinct().toList(), identity, quorum, changes, context);
    }

    @Override
    public void close() {
        staged.addParts(writes.cancel());
        staged.discard(context.parts());
    }
}
