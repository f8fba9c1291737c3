package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.LOGICAL_ERROR;
import static dev.penstock.spi.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.sql.plan.Plan;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.arrow.c.jni.JniLoader;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An embedded DuckDB that stores no data, with its own memory and threads. If an internal error invalidates it, a new
 * instance is opened, and only the running statements fail.
 */
final class EmbeddedDuckDb implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedDuckDb.class);

    private final Supplier<DuckDbInstance> opener;
    private final SpillDirectory spill;
    private final BufferAllocator allocator;
    private final Set<PlanExecution> running = new HashSet<>();

    /** Null between finding an instance invalid and opening the next one. */
    private volatile @Nullable DuckDbInstance current;

    private boolean closed;

    /** With a thread for each core. */
    static EmbeddedDuckDb parallel(List<Path> readable, SpillDirectory spill, long memoryBytes) {
        return new EmbeddedDuckDb(() -> new DuckDbInstance(connect(), readable, spill, memoryBytes), spill);
    }

    /** With no threads of its own: each plan runs on the thread that reads its result. */
    static EmbeddedDuckDb serial(List<Path> readable, SpillDirectory spill, long memoryBytes) {
        return new EmbeddedDuckDb(
                () -> new DuckDbInstance(
                        connect(Map.of("threads", "1", "async_threads", "0")), readable, spill, memoryBytes),
                spill);
    }

    EmbeddedDuckDb(Supplier<DuckDbInstance> opener, SpillDirectory spill) {
        if (!ByteBuffer.class.getModule().isOpen("java.nio", EmbeddedDuckDb.class.getModule())) {
            throw new PenstockException(
                    SUPPORT_IS_DISABLED, "Penstock needs the JVM option --add-opens=java.base/java.nio=ALL-UNNAMED");
        }
        this.opener = opener;
        this.spill = spill;
        current = opener.get();
        allocator = new RootAllocator();
        // Arrow unpacks its library at its first use. That fails for good if the disk is full by then.
        JniLoader.get().ensureLoaded();
    }

    static DuckDBConnection connect() {
        return connect(Map.of());
    }

    private static DuckDBConnection connect(Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        try {
            return (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
        } catch (SQLException e) {
            throw DuckDbErrors.translate(e);
        }
    }

    static void loadLibrary() {
        Properties properties = new Properties();
        properties.setProperty("threads", "1");
        try {
            new DuckDBDriver().connect("jdbc:duckdb:", properties).close();
        } catch (SQLException e) {
            throw DuckDbErrors.translate(e);
        }
    }

    synchronized void requireOpen() {
        if (closed) {
            throw PenstockException.shuttingDown();
        }
    }

    boolean isAvailable() {
        return current != null;
    }

    private synchronized DuckDbInstance instance() {
        requireOpen();
        DuckDbInstance instance = current;
        if (instance == null) {
            instance = opener.get();
            current = instance;
            LOG.info("The query engine has been opened again");
        }
        return instance;
    }

    /** Opens DuckDB again if an earlier attempt has failed, and fits the limit on spilling to the disk's free space. */
    void maintain() {
        DuckDbInstance instance = instance();
        try {
            instance.updateSpillLimit();
        } catch (SQLException e) {
            LOG.debug("The limit on spilling stays as it is", e);
            replaceIfInvalid(instance, e);
        }
    }

    synchronized PlanExecution begin(Plan plan, QueryJob job) {
        DuckDbInstance instance = instance();
        try {
            PlanExecution execution = new PlanExecution(
                    plan,
                    job,
                    running.isEmpty(),
                    instance.connect(),
                    allocator,
                    instance.kernels(),
                    cause -> failure(instance, cause),
                    this::ended);
            running.add(execution);
            return execution;
        } catch (SQLException e) {
            throw failure(instance, e);
        }
    }

    /** Whatever an invalid DuckDB reports, it is no fault of the data, and must not be blamed on a message. */
    private PenstockException failure(DuckDbInstance instance, Exception cause) {
        if (replaceIfInvalid(instance, cause)) {
            return new PenstockException(
                    LOGICAL_ERROR,
                    "The query engine had an internal error, in this statement or in another, and is opened again. Run the statement again. The server's log has the details",
                    cause);
        }
        return DuckDbErrors.lacksSpillRoom(cause) ? spill.exhausted(cause) : DuckDbErrors.translate(cause);
    }

    /** Returns whether it was invalid. */
    private boolean replaceIfInvalid(DuckDbInstance instance, Exception cause) {
        if (!instance.isInvalid()) {
            return false;
        }
        synchronized (this) {
            if (instance == current && !closed) {
                current = null;
                LOG.error("An internal error has invalidated the query engine", cause);
                instance.close();
                DuckDbInstance unused = instance();
            }
            requireOpen();
            return true;
        }
    }

    private synchronized void ended(PlanExecution execution) {
        running.remove(execution);
    }

    /** Cancels what still runs. */
    @Override
    public void close() {
        List<PlanExecution> cancelled;
        synchronized (this) {
            closed = true;
            cancelled = List.copyOf(running);
        }
        cancelled.forEach(PlanExecution::interrupt);
        Optional.ofNullable(current).ifPresent(DuckDbInstance::close);
    }
}
