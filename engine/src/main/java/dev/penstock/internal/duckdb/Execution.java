package dev.penstock.internal.duckdb;

import static dev.penstock.internal.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.plan.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One plan being run, on a connection of its own. */
final class Execution implements Cursor {
    private static final int BATCH_ROWS = 8192;

    private final Plan plan;
    private final DuckDBConnection connection;

    private final BufferAllocator allocator;
    private final Inputs inputs;
    private final Consumer<Execution> onClose;
    private @Nullable ArrowReader reader;
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;

    Execution(
            Plan plan,
            DuckDBConnection connection,
            BufferAllocator allocator,
            Kernels kernels,
            Consumer<Execution> onClose) {
        this.plan = plan;
        this.connection = connection;

        this.allocator = allocator;
        this.inputs = new Inputs(connection, allocator, kernels);
        this.onClose = onClose;
    }

    /** Returns the number of rows written. */
    long copyTo(Path file) throws SQLException {
        String query = new RelationWriter(inputs)
                .write(
                        plan,
                        SqlTypes.storedNames(
                                plan.outputs().stream().map(Plan.Output::name).toList()));
        return newStatement()
                .executeLargeUpdate(
                        "COPY (" + query + ") TO " + SqlLiterals.string(file.toString())
                                + " (FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, COMPRESSION_LEVEL 1, DICTIONARY_SIZE_LIMIT 8192, WRITE_BLOOM_FILTER false, USE_TMP_FILE false)");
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
                    && reader.loadNextBatch()) {
                requireNotCancelled();
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                for (int i = 0; i < columns.size(); i++) {
                    IntConsumer copier =
                            VectorReaders.of(plan.variables().get(i).type(), batch.getVector(i), columns.get(i));
                    for (int row = 0; row < batch.getRowCount(); row++) {
                        copier.accept(row);
                    }
                }
                rows = Math.addExact(rows, batch.getRowCount());
            }
        } catch (SQLException | IOException e) {
            inputs.requireNoFailure();
            throw Failures.translate(e);
        }
        return rows == 0 ? Optional.empty() : Optional.of(new Block(columns, rows));
    }

    private ArrowReader start() throws SQLException {
        try {
            return (ArrowReader)
                    ((DuckDBResultSet) newStatement().executeQuery(query())).arrowExportStream(allocator, BATCH_ROWS);
        } catch (SQLException e) {
            inputs.requireNoFailure();
            if (Failures.lacksCause(e)) {
                // A statement that is not streamed fails in the same way, and keeps the cause.
                newStatement().execute("CREATE TEMPORARY TABLE failing AS " + query());
            }
            throw e;
        }
    }

    /** The connection closes it. */
    private Statement newStatement() throws SQLException {
        Statement statement = connection.createStatement();
        running = statement;
        requireNotCancelled();
        return statement;
    }

    private String query() {
        return new RelationWriter(inputs)
                .write(
                        plan,
                        IntStream.range(0, plan.outputs().size())
                                .mapToObj(i -> "c" + i)
                                .toList());
    }

    /** The driver interrupts a statement only until its first rows. */
    private void requireNotCancelled() {
        if (cancelled) {
            throw new PenstockException(QUERY_WAS_CANCELLED, "The query was cancelled");
        }
    }

    /** Any thread may call this. */
    void cancel() {
        cancelled = true;
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(Execution.class).debug("A statement ended while it was being cancelled", e);
        }
    }

    @Override
    public void close() {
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
