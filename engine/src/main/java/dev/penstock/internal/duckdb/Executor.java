package dev.penstock.internal.duckdb;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.arrow.c.jni.JniLoader;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** Runs plans on an embedded DuckDB that holds no data of its own. Many threads may use it at once. */
public final class Executor implements AutoCloseable {
    private final BufferAllocator allocator;
    private final DuckDBConnection database;
    private final Kernels kernels;
    private final Set<Execution> running = new HashSet<>();
    private boolean closed;

    /** DuckDB can reach no files but those in the two directories, and can load no extension. */
    public Executor(Path partsDirectory, Path spillDirectory, long memoryBytes) {
        if (!ByteBuffer.class.getModule().isOpen("java.nio", Executor.class.getModule())) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED, "Penstock needs the JVM option --add-opens=java.base/java.nio=ALL-UNNAMED");
        }
        Properties properties = new Properties();
        properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        try {
            database = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
            for (String setting : List.of(
                    "memory_limit = '" + memoryBytes + "B'",
                    "temp_directory = " + SqlLiterals.string(spillDirectory.toString()),
                    "allowed_directories = [" + SqlLiterals.string(partsDirectory.toString()) + "]",
                    "max_expression_depth = 20000",
                    "TimeZone = 'UTC'",
                    "enable_external_file_cache = false",
                    // It picks rows through sort keys, which turn -0.0 into 0.0.
                    "disabled_optimizers = 'top_n_window_elimination'",
                    "enable_external_access = false",
                    "lock_configuration = true")) {
                try (Statement statement = database.createStatement()) {
                    statement.execute("SET GLOBAL " + setting);
                }
            }
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
        allocator = new RootAllocator();
        kernels = new Kernels(database);
        // Arrow unpacks its library at its first use. That fails for good if the disk is full by then.
        JniLoader.get().ensureLoaded();
    }

    public Cursor open(Plan plan) {
        return begin(plan);
    }

    /** All the rows of a plan, in memory. */
    public Block collect(Plan plan) {
        return Projections.of(plan)
                .map(projections -> projections.compute(this::run))
                .orElseGet(() -> run(plan));
    }

    /** As {@link #open}, but a plan that only derives columns from a block gives them at once, without copying them. */
    public Cursor inPieces(Plan plan) {
        return Projections.of(plan)
                .map(projections -> once(projections.compute(this::run)))
                .orElseGet(() -> open(plan));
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
        return term instanceof Constant constant
                ? constant.value()
                : run(Plan.of(Plan.oneRow(), List.of(term))).column(0).get(0);
    }

    /** Writes the rows of a plan as a Parquet file, which it does not sync, and returns their number. */
    public long write(Plan plan, Path file) {
        try (Execution execution = begin(plan)) {
            return execution.copyTo(file);
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
    }

    private Block run(Plan plan) {
        try (Cursor cursor = open(plan)) {
            return cursor.next(Long.MAX_VALUE).orElseGet(() -> Block.ofRows(plan.fields(), List.of()));
        }
    }

    private synchronized Execution begin(Plan plan) {
        if (closed) {
            throw new PenstockException(ABORTED, "The server is shutting down");
        }
        try {
            Execution execution = new Execution(plan, database.duplicate(), allocator, kernels, this::ended);
            running.add(execution);
            return execution;
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
    }

    private synchronized void ended(Execution execution) {
        running.remove(execution);
    }

    /** Cancels what still runs. DuckDB's memory is freed when the last of that has ended. */
    @Override
    public void close() {
        List<Execution> cancelled;
        synchronized (this) {
            closed = true;
            cancelled = List.copyOf(running);
        }
        cancelled.forEach(Execution::cancel);
        try {
            database.close();
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
    }
}
