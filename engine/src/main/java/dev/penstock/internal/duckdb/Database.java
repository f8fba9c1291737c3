package dev.penstock.internal.duckdb;

import static dev.penstock.internal.error.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.plan.Plan;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.arrow.c.jni.JniLoader;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** An embedded DuckDB that holds no data of its own. Its memory and its threads are shared with no other. */
final class Database implements AutoCloseable {
    private final DuckDBConnection root;
    private final BufferAllocator allocator;
    private final Kernels kernels;
    private final Set<Execution> running = new HashSet<>();
    private boolean closed;

    Database(Path partsDirectory, Path spillDirectory, long memoryBytes) {
        if (!ByteBuffer.class.getModule().isOpen("java.nio", Database.class.getModule())) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED, "Penstock needs the JVM option --add-opens=java.base/java.nio=ALL-UNNAMED");
        }
        Properties properties = new Properties();
        properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        try {
            root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
            for (String setting : List.of(
                    "memory_limit = '" + memoryBytes + "B'",
                    "temp_directory = " + SqlLiterals.string(spillDirectory.toString()),
                    "allowed_directories = [" + SqlLiterals.string(partsDirectory.toString()) + "]",
                    "max_expression_depth = 20000",
                    "TimeZone = 'UTC'",
                    "enable_external_file_cache = false",
                    // Parts are local, so handing each read to another thread only costs time.
                    "async_threads = 0",
                    "read_ahead_depth = 0",
                    // It picks rows through sort keys, which turn -0.0 into 0.0.
                    "disabled_optimizers = 'top_n_window_elimination'",
                    "allowed_configs = ['operator_memory_limit', 'perfect_ht_threshold', 'enable_progress_bar', 'enable_progress_bar_print']",
                    "enable_external_access = false",
                    "lock_configuration = true")) {
                try (Statement statement = root.createStatement()) {
                    statement.execute("SET GLOBAL " + setting);
                }
            }
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
        allocator = new RootAllocator();
        kernels = new Kernels(root);
        // Arrow unpacks its library at its first use. That fails for good if the disk is full by then.
        JniLoader.get().ensureLoaded();
    }

    static void loadLibrary() {
        Properties properties = new Properties();
        properties.setProperty("threads", "1");
        try {
            new DuckDBDriver().connect("jdbc:duckdb:", properties).close();
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
    }

    synchronized void requireOpen() {
        if (closed) {
            throw PenstockException.shuttingDown();
        }
    }

    synchronized Execution begin(Plan plan, Job job) {
        requireOpen();
        try {
            Execution execution =
                    new Execution(plan, job, running.isEmpty(), root.duplicate(), allocator, kernels, this::ended);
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
        cancelled.forEach(Execution::interrupt);
        try {
            root.close();
        } catch (SQLException e) {
            throw Failures.translate(e);
        }
    }
}
