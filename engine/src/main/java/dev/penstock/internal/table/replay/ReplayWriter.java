package dev.penstock.internal.table.replay;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Commits the parts of one attempt of a replay, each time together with how far it has read. Any thread may use it.
 *
 * @param total all that the replay has read and has yet to read
 * @param filter gives the rows of a block that a table should get
 * @param isCurrent whether the tables and views are as the attempt planned them
 */
public record ReplayWriter(
        Replay replay,
        long total,
        QueryEnvironment environment,
        BiFunction<Table, Block, Block> filter,
        Predicate<Snapshot> isCurrent) {

    public ReplayWriter withoutWorkers() {
        return new ReplayWriter(replay, total, environment.withoutWorkers(), filter, isCurrent);
    }

    public WriteBatch batch(ViewPipeline pipeline, Snapshot pinned) {
        return WriteBatch.replaying(
                pipeline,
                environment.context(pinned),
                replay.progress().attempt().targets(),
                filter);
    }

    /**
     * Commits the batch, or throws.
     *
     * @param advance gives the new progress. It gives nothing if the stored progress is not where the rows began, as when
     *     another node has taken the replay over, or a commit that seemed to fail has landed
     */
    public void commit(
            WriteBatch batch,
            long read,
            long skipped,
            BiFunction<ReplayProgress, Snapshot, Optional<ReplayProgress>> advance) {
        environment.executor().requireNotCancelled();
        Committer.require(batch.commit(Stream.of(), Optional.empty(), 0, transaction -> {
            Replay stored = requireSameAttempt(transaction.snapshot());
            ReplayProgress next =
                    advance.apply(stored.progress(), transaction.snapshot()).orElseThrow(Committer::changedMeanwhile);
            transaction.put(stored.key(), stored.with(next.counting(read, total, skipped)));
        }));
    }

    /** Gives the replay as it is stored now. */
    public Replay requireSameAttempt(Snapshot latest) {
        return latest.get(replay.key())
                .filter(stored -> stored.isRunning()
                        && stored.progress().attempt().equals(replay.progress().attempt())
                        && isCurrent.test(latest))
                .orElseThrow(Committer::changedMeanwhile);
    }
}
