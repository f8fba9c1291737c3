package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import com.google.common.base.Ascii;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.exec.duckdb.vector.DuckDbLiterals;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;

/**
 * A Parquet file that a user sends or receives. It is a temporary file, because Parquet's footer comes last. It gets a
 * separate DuckDB that can reach no other file, so a malformed file cannot harm the DuckDB that runs queries. Closing
 * it deletes the file.
 */
final class UploadedParquetFile implements AutoCloseable {
    private static final int BATCH_ROWS = 8192;
    private static final int MEMORY_MEBIBYTES = 1024;
    private static final Pattern KIND = Pattern.compile("^.*?Error: ");

    private final Path path;
    private final DuckDBConnection connection;

    UploadedParquetFile(Path directory) {
        path = directory.resolve(UUID.randomUUID() + ".parquet");
        Properties properties = new Properties();
        properties.putAll(Map.of(
                DuckDBDriver.JDBC_STREAM_RESULTS,
                "true",
                "autoinstall_known_extensions",
                "false",
                "autoload_known_extensions",
                "false",
                "threads",
                "1",
                "memory_limit",
                MEMORY_MEBIBYTES + "MiB",
                "temp_directory",
                ""));
        try {
            connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
            // With one thread the rows keep their order anyway.
            execute(
                    "SET preserve_insertion_order = false; SET TimeZone = 'UTC'; SET enable_external_file_cache = false;"
                            + " SET allowed_paths = [" + DuckDbLiterals.string(path.toString())
                            + "]; SET enable_external_access = false");
        } catch (SQLException e) {
            throw DuckDbErrors.translate(e);
        }
    }

    Path path() {
        return path;
    }

    /** Closing the batches closes this. */
    ArrowReader read(BufferAllocator allocator) {
        String rows = "FROM read_parquet(" + DuckDbLiterals.string(path.toString()) + ", hive_partitioning = false)";
        try {
            Set<String> names = names();
            ArrowReader batches =
                    (ArrowReader) ((DuckDBResultSet) query(rows)).arrowExportStream(allocator, BATCH_ROWS);
            return new Relay(batches, allocator) {
                @Override
                boolean load() {
                    try {
                        batches.getVectorSchemaRoot()
                                .getSchema()
                                .getFields()
                                .forEach(field -> requireOwnName(field, names));
                        return batches.loadNextBatch();
                    } catch (IOException e) {
                        throw unreadable(e);
                    }
                }

                @Override
                protected void closeReadSource() throws IOException {
                    try (UploadedParquetFile file = UploadedParquetFile.this) {
                        batches.close();
                    }
                }
            };
        } catch (SQLException e) {
            throw unreadable(e);
        }
    }

    private ResultSet query(String rows) throws SQLException {
        try {
            return connection.createStatement().executeQuery(rows);
        } catch (SQLException e) {
            if (DuckDbErrors.lacksCause(e)) {
                execute("CREATE TEMPORARY TABLE failing AS SELECT max(hash(COLUMNS(*))) " + rows);
            }
            throw e;
        }
    }

    /**
     * The names of the file's columns and nested fields. Refuses a decimal so wide that DuckDB would read it as a
     * float.
     */
    private Set<String> names() throws SQLException {
        Set<String> names = new HashSet<>();
        execute("CREATE TEMPORARY TABLE fields AS FROM parquet_schema(" + DuckDbLiterals.string(path.toString()) + ")");
        try (ResultSet fields = query("SELECT name, precision FROM fields")) {
            while (fields.next()) {
                names.add(fields.getString(1));
                if (fields.getLong(2) > DecimalType.MAXIMUM_PRECISION) {
                    throw PenstockException.unsupported("Parquet's column %s, a Decimal of more than %d digits,"
                            .formatted(SqlQuoting.name(fields.getString(1)), DecimalType.MAXIMUM_PRECISION));
                }
            }
        }
        return names;
    }

    /** DuckDB ignores case, and renames a column that it takes for a repeat. */
    private static void requireOwnName(Field field, Set<String> names) {
        if (!names.contains(field.getName())) {
            throw PenstockException.unsupported("A Parquet file with two columns of one name, in any case,");
        }
    }

    /** Takes the batches over. */
    void write(ArrowReader batches, BufferAllocator allocator, String compression, QueryJob job) {
        Relay checked = new Relay(batches, allocator) {
            @Override
            boolean load() throws IOException {
                return !job.isCancelled() && batches.loadNextBatch();
            }

            @Override
            protected void closeReadSource() throws IOException {
                batches.close();
            }
        };
        try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
            Data.exportArrayStream(allocator, checked, stream);
            connection.registerArrowStream("batches", stream);
            execute(
                    "COPY (FROM batches) TO %s (FORMAT parquet, COMPRESSION %s, ROW_GROUP_SIZE_BYTES '64MiB', USE_TMP_FILE false)"
                            .formatted(DuckDbLiterals.string(path.toString()), DuckDbLiterals.string(compression)));
        } catch (SQLException e) {
            throw DuckDbErrors.isDuplicateMapKey(e)
                    ? new DataException(
                            INCORRECT_DATA,
                            "A Map has a key twice, which Parquet does not allow. Select its keys and its values as arrays")
                    : DuckDbErrors.translate(e);
        }
        job.requireNotCancelled();
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private PenstockException unreadable(Exception failure) {
        String text = String.valueOf(failure.getMessage());
        if (text.contains("Out of Memory")) {
            return new DataException(
                    LIMIT_EXCEEDED,
                    "The Parquet data needs more than the limit of %d MiB, or is damaged. Write smaller row groups"
                            .formatted(MEMORY_MEBIBYTES));
        }
        String cause = KIND.matcher(text.lines().findFirst().orElse("").replace(path.toString(), "data"))
                .replaceFirst("");
        return new DataException(
                INCORRECT_DATA,
                "Cannot read the Parquet data, which may be damaged or cut short: "
                        + Ascii.truncate(cause, 300, "..."));
    }

    @Override
    public void close() throws IOException {
        try {
            connection.close();
        } catch (SQLException e) {
            throw DuckDbErrors.translate(e);
        } finally {
            Files.deleteIfExists(path);
        }
    }

    /** Passes on another reader's batches. */
    private abstract static class Relay extends ArrowReader {
        private final ArrowReader batches;

        Relay(ArrowReader batches, BufferAllocator allocator) {
            super(allocator);
            this.batches = batches;
        }

        abstract boolean load() throws IOException;

        @Override
        public boolean loadNextBatch() throws IOException {
            return load();
        }

        @Override
        public VectorSchemaRoot getVectorSchemaRoot() throws IOException {
            return batches.getVectorSchemaRoot();
        }

        @Override
        protected Schema readSchema() throws IOException {
            return getVectorSchemaRoot().getSchema();
        }

        @Override
        public long bytesRead() {
            return 0;
        }
    }
}
