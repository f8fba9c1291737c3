package dev.penstock.internal.duckdb;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Runs plans on an embedded DuckDB. Many threads may use it at once. */
public final class Executor implements AutoCloseable {
    private final Database database;
    private final Job job;

    /** DuckDB can reach no files but those in the two directories, and can load no extension. */
    public Executor(Path partsDirectory, Spill spill, long memoryBytes) {
        this(new Database(partsDirectory, spill, memoryBytes), Job.BACKGROUND);
    }

    public Executor(Path partsDirectory, Path spillDirectory, long memoryBytes) {
        this(partsDirectory, new Spill(spillDirectory, OptionalLong.empty()), memoryBytes);
    }

    private Executor(Database database, Job job) {
        this.database = database;
        this.job = job;
    }

    /** Unpacks DuckDB's library, which takes about a second and is otherwise done for the first executor. */
    public static void loadLibrary() {
        Database.loadLibrary();
    }

    /** The same DuckDB, for plans that count towards a job and end with it. */
    public Executor serving(Job served) {
        return new Executor(database, served);
    }

    /** False while DuckDB is being opened again after an internal error. */
    public boolean isAvailable() {
        return database.isAvailable();
    }

    /** To be called every second or so. It follows the disk's free space, and opens DuckDB again if that has failed. */
    public void maintain() {
        database.maintain();
    }

    public Job job() {
        return job;
    }

    public Cursor open(Plan given) {
        Plan plan = Precomputation.apply(given);
        return Projections.of(plan)
                .filter(Projections::isOneRowAtHand)
                .map(projections -> once(projections.compute(this::run)))
                .orElseGet(() -> begin(plan));
    }

    /** All the rows of a plan, in memory. */
    public Block collect(Plan given) {
        Plan plan = Precomputation.apply(given);
        return Projections.of(plan)
                .map(projections -> projections.compute(this::run))
                .orElseGet(() -> run(plan));
    }

    /** As {@link #open}, but a plan that only derives columns from a block gives them at once, without copying them. */
    public Cursor inPieces(Plan given) {
        Plan plan = Precomputation.apply(given);
        return Projections.of(plan)
                .map(projections -> once(projections.compute(this::run)))
                .orElseGet(() -> begin(plan));
    }

    private static Cursor once(Block block) {
        Deque<Block> left = new ArrayDeque<>(List.of(block));
        return new Cursor() {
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
        try (Cursor cursor = begin(plan)) {
            return cursor.next(Long.MAX_VALUE).orElseGet(() -> Block.ofRows(plan.fields(), List.of()));
        }
    }

    private Execution begin(Plan plan) {
        job.requireNotCancelled();
        return database.begin(plan, job);
    }

    /** Cancels what still runs, for all jobs. */
    @Override
    public void close() {
        database.close();
    }
}
