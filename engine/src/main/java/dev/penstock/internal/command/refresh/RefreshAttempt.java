package dev.penstock.internal.command.refresh;

import com.google.common.base.Ascii;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.exec.duckdb.NumberRangesCursor;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.Deduplication;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.RowsAndBytes;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a refreshable view's query. One commit stores the rows and moves the state of the view on all its replicas.
 * That commit checks the version of the state that the run started from, so of two nodes that race only one lands.
 *
 * @param wasDue false for a refresh that was only asked for
 */
record RefreshAttempt(RefreshableView view, boolean wasDue) {
    private static final Logger LOG = LoggerFactory.getLogger(RefreshAttempt.class);
    private static final long BLOCK_ROWS = 262_144;
    private static final long BLOCK_BYTES = 64L << 20;
    private static final int LONGEST_ERROR = 2000;

    /** Returns whether its success or its failure was recorded. Otherwise it has changed nothing, and is to be run again. */
    boolean run() {
        QueryContext context = view.context();
        try {
            return write(context);
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            // A shutdown, which cancels jobs with a transient error, or a lost store says nothing about the refresh.
            // One that a
            // user has cancelled counts as failed, or it would start again at once.
            if (FailureKind.of(e) == (context.job().isCancelled() ? FailureKind.TRANSIENT : FailureKind.INTERRUPTED)) {
                LOG.debug("The refresh of {} will be run again", view.table().name(), e);
                return false;
            }
            String error = Ascii.truncate(
                    e instanceof PenstockException known ? known.getMessage() : e.toString(), LONGEST_ERROR, "...");
            boolean recorded = context.transactions()
                    .commit(transaction -> record(error, transaction))
                    .isPresent();
            if (recorded) {
                LOG.warn("The refresh of {} failed: {}", view.table().name(), error);
            }
            return recorded;
        }
    }

    private boolean write(QueryContext context) {
        ViewPipeline pipeline = view.pipeline();
        Plan rows = MaterializedViews.planRefresh(view.table(), context);
        try (WriteBatch batch = WriteBatch.refreshing(pipeline, context)) {
            try (ResultCursor cursor =
                    NumberRangesCursor.open(rows, context.executor(), context.environment()::spareWorkers)) {
                for (Optional<Block> block = cursor.next(BLOCK_ROWS, BLOCK_BYTES);
                        block.isPresent();
                        block = cursor.next(BLOCK_ROWS, BLOCK_BYTES)) {
                    batch.insert(block.get());
                    context.job()
                            .addWritten(new RowsAndBytes(
                                    block.get().rowCount(), block.get().sizeBytes()));
                }
            }
            context.job().requireNotCancelled();
            long quorum = context.settings().get(QuerySettings.INSERT_QUORUM);
            return batch.commit(pipeline.allKeys(context.snapshot()), Optional.empty(), quorum, transaction -> {
                        if (!view.table().requireRefresh().appends()) {
                            removeOldRows(pipeline.table(), transaction);
                        }
                        record("", transaction);
                    })
                    .isPresent();
        }
    }

    /**
     * The old rows are discarded, not rewritten. So the new parts need only the copies that an INSERT needs, and refreshes go
     * on while a replica is down.
     */
    private static void removeOldRows(Table target, Transaction transaction) {
        Set<UUID> added = transaction.addedParts().stream().map(Part::id).collect(Collectors.toSet());
        for (Part part : transaction.snapshot().parts(target)) {
            if (!added.contains(part.id())) {
                transaction.remove(StoreKey.of(part));
                transaction.remove(StoreKey.underReplicated(part.file()));
            }
        }
        Deduplication.forget(target, token -> true, transaction);
    }

    private void record(String error, Transaction transaction) {
        QueryContext context = view.context();
        Snapshot seen = context.snapshot();
        Table table = view.table();
        Stream.of(
                        RefreshableView.key(table),
                        StoreKey.of(table),
                        StoreKey.of(seen.catalog().database(table.name().requireDatabase())))
                .forEach(key -> transaction.check(key, seen.version(key)));
        QueryJob job = context.job();
        RefreshState.Attempt attempt = new RefreshState.Attempt(
                context.now().toEpochMilli(),
                context.clock().millis(),
                seen.head().commit(),
                transaction.snapshot().head().commit(),
                seen.host().profile().isLone() ? "" : seen.host().name(),
                error,
                job.read(),
                job.written());
        RefreshState next = view.schedule().after(attempt, wasDue, !job.isCancelled());
        new RefreshableView(table, context.over(transaction.snapshot()))
                .replicas()
                .forEach(replica -> transaction.put(RefreshableView.key(replica.table()), next));
    }
}
