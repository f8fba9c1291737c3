package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningPlan;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.spi.RowsAndBytes;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** One plan being run, on a connection of its own. */
final class PlanExecution implements ResultCursor, RunningPlan {
    /** Progress is tracked only for plans that read this many rows. Smaller plans end before anyone asks. */
    private static final long TRACKED_ROWS = 1_000_000;

    /**
     * Limits the states in perfect hash tables, over all aggregates and threads. DuckDB does not count them against its
     * memory limit.
     */
    private static final long MOST_DIRECT_STATES = 1 << 23;

    private static final int DEFAULT_DIRECT_BITS = 12;

    private final Plan plan;
    private final QueryJob job;
    private final boolean isAlone;
    private final DuckDBConnection connection;

    private final BufferAllocator allocator;
    private final JavaInputs inputs;
    private final Function<Exception, PenstockException> failures;
    private final Consumer<PlanExecution> onClose;
    private @Nullable ResultBatchReader batches;
    private int aggregateCount;
    private long returnedRows;

    private volatile @Nullable DuckDBPreparedStatement tracked;
    private volatile RowsAndBytes source = RowsAndBytes.NONE;
    private volatile boolean drained;
    private volatile boolean cancelled;

    PlanExecution(
            Plan plan,
            QueryJob job,
            boolean isAlone,
            DuckDBConnection connection,
            BufferAllocator allocator,
            KernelFunctions kernels,
            Function<Exception, PenstockException> failures,
            Consumer<PlanExecution> onClose) {
        this.failures = failures;
        this.plan = plan;
        this.job = job;
        this.isAlone = isAlone;
        this.connection = connection;

        this.allocator = allocator;
        this.inputs = new JavaInputs(connection, allocator, kernels);
        this.onClose = onClose;
    }

    @Override
    public Optional<Block> next(long maximumRows, long maximumBytes) {
        List<Column> columns =
                plan.fields().stream().map(field -> Column.of(field.type())).toList();
        int rows = 0;
        // The plan may read a topic or compute a stored key on this thread.
        try (TimeZones.Scope unused = TimeZones.enter(TimeZones.server())) {
            if (batches == null) {
                batches = start();
            }
            while (rows < maximumRows
                    && columns.stream().mapToLong(Column::sizeBytes).sum() < maximumBytes
                    && (batches.hasBufferedRows() || load(batches))) {
                boolean isFirstSlice = rows == 0;
                rows = Math.addExact(rows, batches.copySlice(columns));
                if (isFirstSlice && rows > 0) {
                    makeRoom(new Block(columns, rows), maximumRows, maximumBytes);
                }
            }
            returnedRows += rows;
        } catch (SQLException | IOException e) {
            throw failure(e);
        }
        return rows == 0 ? Optional.empty() : Optional.of(new Block(columns, rows));
    }

    /** Where the block's final size can be foreseen from its first rows, that spares copying it at each doubling. */
    private void makeRoom(Block begun, long maximumRows, long maximumBytes) {
        long rows = Math.min(maximumRows, RowWisePlans.rowCount(plan).orElse(0) - returnedRows);
        long bytes = Math.min(maximumBytes, MemoryBudget.PRECOMPUTED_COLUMNS.bytes());
        double factor = Math.min((double) rows / begun.rowCount(), (double) bytes / (1 + begun.sizeBytes()));
        if (factor > 2) {
            begun.columns().forEach(column -> column.expectGrowth(factor));
        }
    }

    /** An interrupted stream may look as if it had ended, so the check comes afterwards. */
    private boolean load(ResultBatchReader result) throws IOException {
        job.awaitTurnToRead(source.rows());
        drained = !result.load();
        requireNotCancelled();
        return !drained;
    }

    private RuntimeException failure(Exception cause) {
        requireNotCancelled();
        inputs.requireNoFailure();
        return failures.apply(cause);
    }

    private ResultBatchReader start() throws SQLException {
        String query = query();
        job.awaitTurnToRead(source.rows());
        try {
            return new ResultBatchReader(
                    (DuckDBResultSet) newStatement().executeQuery(query), allocator, plan.fields());
        } catch (SQLException e) {
            inputs.requireNoFailure();
            if (DuckDbErrors.lacksCause(e)) {
                // A statement that is not streamed fails in the same way, and keeps the cause.
                newStatement().execute("CREATE TEMPORARY TABLE failing AS " + query());
            }
            throw e;
        }
    }

    private String query() {
        RelationSqlWriter writer = new RelationSqlWriter(inputs);
        String query = writer.write(plan);
        source = writer.source();
        aggregateCount = writer.aggregateCount();
        inputs.files().await(this::requireNotCancelled);
        job.begin(this);
        return query;
    }

    /** The statement is closed with the connection. */
    private Statement newStatement() throws SQLException {
        DuckDBPreparedStatement statement = (DuckDBPreparedStatement) connection.createStatement();
        if (job.memoryBytes() > 0) {
            statement.execute("SET operator_memory_limit = '" + job.memoryBytes() + "B'");
        }
        if (directBits() > DEFAULT_DIRECT_BITS) {
            statement.execute("SET perfect_ht_threshold = " + directBits());
        }
        if (job != QueryJob.BACKGROUND && source.rows() >= TRACKED_ROWS) {
            statement.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true");
            tracked = statement;
        }
        requireNotCancelled();
        return statement;
    }

    /**
     * The widest range of integer keys, in bits, that DuckDB may group by with a perfect hash table. That is several
     * times faster than ordinary hashing.
     */
    private int directBits() {
        if (!isAlone || aggregateCount == 0 || job.memoryBytes() > 0) {
            return 0;
        }
        long groups = Math.min(
                source.rows() / 4,
                MOST_DIRECT_STATES / aggregateCount / Runtime.getRuntime().availableProcessors());
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(groups);
    }

    private void requireNotCancelled() {
        job.requireNotCancelled();
        if (cancelled) {
            throw new PenstockException(QUERY_WAS_CANCELLED, "The query was cancelled");
        }
    }

    @Override
    public RowsAndBytes source() {
        return source;
    }

    @Override
    public double progress() {
        DuckDBPreparedStatement statement = tracked;
        if (drained || statement == null) {
            return 1;
        }
        try {
            return Math.max(0, statement.getQueryProgress().getPercentage() / 100);
        } catch (SQLException e) {
            // The driver closes a statement that has failed.
            return 0;
        }
    }

    @Override
    public void interrupt() {
        cancelled = true;
        QueryInterrupter.send(connection);
    }

    @Override
    public void close() {
        job.end(this);
        // The result goes first and the inputs last, since each may still be used by the one before it.
        try (inputs;
                connection) {
            if (batches != null) {
                batches.close();
            }
        } catch (SQLException | IOException e) {
            throw failures.apply(e);
        } finally {
            onClose.accept(this);
        }
    }
}
