package dev.penstock.internal.exec.duckdb;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.exec.compute.BlockFilters;
import dev.penstock.internal.exec.compute.KernelPrecomputation;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Runs plans on an embedded DuckDB. Many threads may use it at once. */
public final class PlanExecutor implements AutoCloseable {
    private final EmbeddedDuckDb database;

    /**
     * Runs the {@link RowWisePlans}, which are one task or a few. Given to a thread of DuckDB's, such a task would join the
     * JVM anew for each call of a kernel, while the caller spins until it has ended.
     */
    private final EmbeddedDuckDb serialDatabase;

    private final QueryJob job;

    /** DuckDB can reach no files but those in these directories, and can load no extension. */
    public PlanExecutor(List<Path> readable, SpillDirectory spill, long memoryBytes) {
        this(
                EmbeddedDuckDb.parallel(readable, spill, memoryBytes),
                EmbeddedDuckDb.serial(readable, spill, memoryBytes),
                QueryJob.BACKGROUND);
    }

    public PlanExecutor(Path partsDirectory, Path spillDirectory, long memoryBytes) {
        this(List.of(partsDirectory), new SpillDirectory(spillDirectory, OptionalLong.empty()), memoryBytes);
    }

    private PlanExecutor(EmbeddedDuckDb database, EmbeddedDuckDb serialDatabase, QueryJob job) {
        this.database = database;
        this.serialDatabase = serialDatabase;
        this.job = job;
    }

    /** Unpacks DuckDB's library, which takes about a second and is otherwise done for the first executor. */
    public static void loadLibrary() {
        EmbeddedDuckDb.loadLibrary();
    }

    /** The same DuckDB, for plans that count towards a job and end with it. */
    public PlanExecutor forJob(QueryJob served) {
        return new PlanExecutor(database, serialDatabase, served);
    }

    /** False while DuckDB is being opened again after an internal error. */
    public boolean isAvailable() {
        return database.isAvailable() && serialDatabase.isAvailable();
    }

    /** To be called every second or so. It follows the disk's free space, and opens DuckDB again if that has failed. */
    public void maintain() {
        database.maintain();
        serialDatabase.maintain();
    }

    public QueryJob job() {
        return job;
    }

    public ResultCursor open(Plan given) {
        Plan plan = KernelPrecomputation.apply(given);
        return BlockProjectionRunner.of(plan)
                .filter(BlockProjectionRunner::isOneKnownRow)
                .flatMap(projections -> projections.compute(this::run))
                .map(PlanExecutor::once)
                .orElseGet(() -> begin(plan));
    }

    /** All the rows of a plan, in memory. */
    public Block collect(Plan given) {
        Plan plan = KernelPrecomputation.apply(BlockFilters.apply(given, this::collect));
        return BlockProjectionRunner.of(plan)
                .flatMap(projections -> projections.compute(this::run))
                .orElseGet(() -> run(plan));
    }

    /**
     * As {@link #open}, but a plan that only derives columns from a block gives them at once, without copying them.
     *
     * @param maximumBytes if the columns that DuckDB computes are larger, the plan is streamed after all
     */
    public ResultCursor openWithoutCopying(Plan given, long maximumBytes) {
        Plan plan = KernelPrecomputation.apply(BlockFilters.apply(given, this::collect));
        return BlockProjectionRunner.of(plan)
                .flatMap(projections -> projections.compute(computed -> run(computed, maximumBytes)))
                .map(PlanExecutor::once)
                .orElseGet(() -> begin(plan));
    }

    private static ResultCursor once(Block block) {
        Deque<Block> left = new ArrayDeque<>(List.of(block));
        return new ResultCursor() {
            @Override
            public Optional<Block> next(long maximumRows, long maximumBytes) {
                return Optional.ofNullable(left.poll());
            }

            @Override
            public void close() {}
        };
    }

    /** The value of a term that reads no variable. */
    public @Nullable Object evaluate(Term term) {
        Term source = term instanceof Term.Argument argument
                        && argument.source() instanceof Constant given
                        && given.value() != null
                ? given
                : term;
        return source instanceof Constant constant
                ? constant.value()
                : run(Plan.of(Plan.oneRow(), List.of(term))).column(0).get(0);
    }

    /** Throws if the job was cancelled or this executor was closed. Long work between plans calls it regularly. */
    public void requireNotCancelled() {
        job.requireNotCancelled();
        database.requireOpen();
    }

    private Block run(Plan plan) {
        return run(plan, Long.MAX_VALUE);
    }

    /** The first rows, up to about so many bytes. */
    private Block run(Plan plan, long maximumBytes) {
        try (ResultCursor cursor = begin(plan)) {
            return cursor.next(Long.MAX_VALUE, maximumBytes).orElseGet(() -> Block.ofRows(plan.fields(), List.of()));
        }
    }

    private PlanExecution begin(Plan plan) {
        job.requireNotCancelled();
        return (RowWisePlans.matches(plan) || RowWisePlans.readsOneSmallBlock(plan) ? serialDatabase : database)
                .begin(plan, job);
    }

    /** Cancels what still runs, for all jobs. */
    @Override
    public void close() {
        try (serialDatabase) {
            database.close();
        }
    }
}
