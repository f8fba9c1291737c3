package dev.penstock.internal.duckdb;

import static dev.penstock.internal.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Amount;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Step;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term.Variable;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** One plan being run, on a connection of its own. */
final class Execution implements Cursor, Step {
    private static final int BATCH_ROWS = 8192;

    /** A batch of large values is copied to the heap in slices of about this size. */
    private static final long SLICE_BYTES =
            Math.min(8L << 20, Runtime.getRuntime().maxMemory() / 128);

    /** A plan that reads fewer rows ends before anyone asks how far it is. */
    private static final long TRACKED_ROWS = 1_000_000;

    /** Of all aggregates and threads together. DuckDB does not count these against its memory limit. */
    private static final long MOST_DIRECT_STATES = 1 << 23;

    private static final int DEFAULT_DIRECT_BITS = 12;

    private final Plan plan;
    private final Job job;
    private final boolean isAlone;
    private final DuckDBConnection connection;

    private final BufferAllocator allocator;
    private final Inputs inputs;
    private final Consumer<Execution> onClose;
    private @Nullable ArrowReader reader;
    private int aggregateCount;
    private int batchRows;
    private int copiedRows;
    private volatile @Nullable DuckDBPreparedStatement tracked;
    private volatile Amount source = Amount.NONE;
    private volatile boolean drained;
    private volatile boolean cancelled;

    Execution(
            Plan plan,
            Job job,
            boolean isAlone,
            DuckDBConnection connection,
            BufferAllocator allocator,
            Kernels kernels,
            Consumer<Execution> onClose) {
        this.plan = plan;
        this.job = job;
        this.isAlone = isAlone;
        this.connection = connection;

        this.allocator = allocator;
        this.inputs = new Inputs(connection, allocator, kernels);
        this.onClose = onClose;
    }

    @Override
    public Optional<Block> next(long maximumRows, long maximumBytes) {
        List<Column> columns =
                plan.fields().stream().map(field -> Column.of(field.type())).toList();
        int rows = 0;
        try {
            if (reader == null) {
                reader = start();
            }
            while (rows < maximumRows
                    && columns.stream().mapToLong(Column::sizeBytes).sum() < maximumBytes
                    && (copiedRows < batchRows || loadBatch(reader))) {
                rows = Math.addExact(rows, copySlice(reader.getVectorSchemaRoot(), columns));
            }
        } catch (SQLException | IOException e) {
            throw failure(e);
        }
        return rows == 0 ? Optional.empty() : Optional.of(new Block(columns, rows));
    }

    /** Returns the number of rows. */
    private int copySlice(VectorSchemaRoot batch, List<Column> columns) {
        if (copiedRows == 0 && sizeBytes(batch) <= SLICE_BYTES) {
            return copy(batch, columns);
        }
        int rows = (int) Math.min(batchRows - copiedRows, 1 + SLICE_BYTES * batchRows / sizeBytes(batch));
        for (; ; rows /= 2) {
            try (VectorSchemaRoot slice = batch.slice(copiedRows, rows)) {
                if (rows == 1 || sizeBytes(slice) <= 2 * SLICE_BYTES) {
                    return copy(slice, columns);
                }
            }
        }
    }

    private int copy(VectorSchemaRoot rows, List<Column> columns) {
        List<Variable> variables = plan.variables();
        for (int i = 0; i < columns.size(); i++) {
            IntConsumer copier = VectorReaders.of(variables.get(i).type(), rows.getVector(i), columns.get(i));
            for (int row = 0; row < rows.getRowCount(); row++) {
                copier.accept(row);
            }
        }
        copiedRows += rows.getRowCount();
        return rows.getRowCount();
    }

    private static long sizeBytes(VectorSchemaRoot rows) {
        return rows.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
    }

    /** An interrupted stream may look as if it had ended, so the check comes afterwards. */
    private boolean loadBatch(ArrowReader batches) throws IOException {
        drained = !batches.loadNextBatch();
        requireNotCancelled();
        batchRows = drained ? 0 : batches.getVectorSchemaRoot().getRowCount();
        copiedRows = 0;
        return !drained;
    }

    private RuntimeException failure(Exception cause) {
        requireNotCancelled();
        inputs.requireNoFailure();
        return Failures.translate(cause);
    }

    private ArrowReader start() throws SQLException {
        String query = query();
        try {
            return (ArrowReader)
                    ((DuckDBResultSet) newStatement().executeQuery(query)).arrowExportStream(allocator, BATCH_ROWS);
        } catch (SQLException e) {
            inputs.requireNoFailure();
            if (Failures.lacksCause(e)) {
                // A statement that is not streamed fails in the same way, and keeps the cause.
                newStatement().execute("CREATE TEMPORARY TABLE failing AS " + query());
            }
            throw e;
        }
    }

    private String query() {
        RelationWriter writer = new RelationWriter(inputs);
        String query = writer.write(plan);
        source = writer.source();
        aggregateCount = writer.aggregateCount();
        job.begin(this);
        return query;
    }

    /** The connection closes it. */
    private Statement newStatement() throws SQLException {
        DuckDBPreparedStatement statement = (DuckDBPreparedStatement) connection.createStatement();
        if (job.memoryBytes() > 0) {
            statement.execute("SET operator_memory_limit = '" + job.memoryBytes() + "B'");
        }
        if (directBits() > DEFAULT_DIRECT_BITS) {
            statement.execute("SET perfect_ht_threshold = " + directBits());
        }
        if (job != Job.BACKGROUND && source.rows() >= TRACKED_ROWS) {
            statement.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true");
            tracked = statement;
        }
        requireNotCancelled();
        return statement;
    }

    /** Integer keys of a range this wide index their groups directly, which is several times faster than hashing. */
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
    public Amount source() {
        return source;
    }

    @Override
    public double shareDone() {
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
        Interrupts.send(connection);
    }

    @Override
    public void close() {
        job.end(this);
        // The reader goes first and the inputs last, since each may still be used by the one before it.
        try (inputs;
                connection) {
            if (reader != null) {
                reader.close();
            }
        } catch (SQLException | IOException e) {
            throw Failures.translate(e);
        } finally {
            onClose.accept(this);
        }
    }
}
