package dev.penstock.internal.exec.duckdb;

import dev.penstock.internal.exec.duckdb.vector.DuckDbLiterals;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import org.duckdb.DuckDBConnection;

/** One DuckDB, from its opening until it is closed. After an internal error it refuses all statements, for good. */
final class DuckDbInstance implements AutoCloseable {
    private final DuckDBConnection root;
    private final SpillDirectory spill;
    private final KernelFunctions kernels;

    /** Takes the connection over. */
    DuckDbInstance(DuckDBConnection root, List<Path> readable, SpillDirectory spill, long memoryBytes) {
        this.root = root;
        this.spill = spill;
        this.kernels = new KernelFunctions(root);
        try {
            for (String setting : List.of(
                    "memory_limit = '" + memoryBytes + "B'",
                    "temp_directory = "
                            + DuckDbLiterals.string(spill.newSubdirectory().toString()),
                    spillLimit(),
                    readable.stream()
                            .map(path -> DuckDbLiterals.string(path.toString()))
                            .collect(Collectors.joining(", ", "allowed_directories = [", "]")),
                    "max_expression_depth = 20000",
                    "TimeZone = 'UTC'",
                    "enable_external_file_cache = false",
                    // Parts are local, so handing each read to another thread only costs time.
                    "async_threads = 0",
                    "read_ahead_depth = 0",
                    // This optimizer passes values through sort keys, which turns -0.0 into 0.0.
                    "disabled_optimizers = 'top_n_window_elimination'",
                    "allowed_configs = ['max_temp_directory_size', 'operator_memory_limit', 'perfect_ht_threshold', 'enable_progress_bar', 'enable_progress_bar_print']",
                    "enable_external_access = false",
                    "lock_configuration = true")) {
                try (Statement statement = root.createStatement()) {
                    statement.execute("SET GLOBAL " + setting);
                }
            }
        } catch (SQLException e) {
            close();
            throw DuckDbErrors.translate(e);
        }
    }

    private String spillLimit() {
        return "max_temp_directory_size = '" + spill.limitBytes() + "B'";
    }

    DuckDBConnection connect() throws SQLException {
        return root.duplicate();
    }

    KernelFunctions kernels() {
        return kernels;
    }

    /** DuckDB refuses a limit below what it has spilled already, and then keeps the one that it has. */
    void updateSpillLimit() throws SQLException {
        execute("SET GLOBAL " + spillLimit());
    }

    /** Asks DuckDB, because the error that invalidates it may have any text. */
    boolean isInvalid() {
        try {
            execute("SELECT 1");
            return false;
        } catch (SQLException e) {
            return !DuckDbErrors.lacksMemory(e);
        }
    }

    private void execute(String sql) throws SQLException {
        try (DuckDBConnection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** DuckDB's memory is freed when the last of its other connections has been closed too. */
    @Override
    public void close() {
        try {
            root.close();
        } catch (SQLException e) {
            throw DuckDbErrors.translate(e);
        }
    }
}
