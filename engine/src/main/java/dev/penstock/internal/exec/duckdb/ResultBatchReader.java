package dev.penstock.internal.exec.duckdb;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.duckdb.vector.ArrowVectorReaders;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;

/** Copies the batches of a statement's result into columns, in slices that the heap can take. */
final class ResultBatchReader implements AutoCloseable {

    private static final int BATCH_ROWS = 8192;

    private final ArrowReader reader;
    private final List<Field> fields;
    private int batchRows;
    private int copiedRows;

    ResultBatchReader(DuckDBResultSet result, BufferAllocator allocator, List<Field> fields) throws SQLException {
        this.reader = (ArrowReader) result.arrowExportStream(allocator, BATCH_ROWS);
        this.fields = fields;
    }

    boolean hasBufferedRows() {
        return copiedRows < batchRows;
    }

    /** Returns false at the end of the result. */
    boolean load() throws IOException {
        boolean loaded = reader.loadNextBatch();
        batchRows = loaded ? reader.getVectorSchemaRoot().getRowCount() : 0;
        copiedRows = 0;
        return loaded;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    /** Returns the number of rows. */
    int copySlice(List<Column> columns) throws IOException {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        if (copiedRows == 0 && sizeBytes(batch) <= MemoryBudget.RESULT_SLICE.bytes()) {
            return copy(batch, columns);
        }
        int rows = (int)
                Math.min(batchRows - copiedRows, 1 + MemoryBudget.RESULT_SLICE.bytes() * batchRows / sizeBytes(batch));
        for (; ; rows /= 2) {
            try (VectorSchemaRoot slice = batch.slice(copiedRows, rows)) {
                if (rows == 1 || sizeBytes(slice) <= 2 * MemoryBudget.RESULT_SLICE.bytes()) {
                    return copy(slice, columns);
                }
            }
        }
    }

    private int copy(VectorSchemaRoot rows, List<Column> columns) {

        for (int i = 0; i < columns.size(); i++) {
            ArrowVectorReaders.of(fields.get(i).type(), rows.getVector(i), columns.get(i))
                    .append(0, rows.getRowCount());
        }
        copiedRows += rows.getRowCount();
        return rows.getRowCount();
    }

    private static long sizeBytes(VectorSchemaRoot rows) {
        return rows.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
    }
}
