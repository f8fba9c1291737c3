package dev.penstock.internal.store;

import static dev.penstock.internal.error.ErrorCode.CANNOT_OPEN_FILE;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.DiskReserve;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The store of a lone node: one SQLite table, with its log synced at every commit. */
public final class SqliteMetaStore implements MetaStore {
    private static final int SQLITE_FULL = 13;

    private final Path file;
    private final DiskReserve reserve;
    private final Connection connection;

    public SqliteMetaStore(Path file) {
        this(file, new DiskReserve(file.resolveSibling(".")));
    }

    public SqliteMetaStore(Path file, DiskReserve reserve) {
        this.file = file;
        this.reserve = reserve;
        reserve.releaseIfDiskIsFull();
        try {
            connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
        } catch (SQLException e) {
            throw unreadable(e);
        }
        try {
            execute("PRAGMA journal_mode = WAL");
            execute("PRAGMA synchronous = FULL");
            execute("PRAGMA fullfsync = ON");
            execute(
                    "CREATE TABLE IF NOT EXISTS entries (path TEXT PRIMARY KEY, value TEXT NOT NULL, version INTEGER NOT NULL) WITHOUT ROWID");
        } catch (SQLException e) {
            close();
            throw unreadable(e);
        }
    }

    @Override
    public synchronized Optional<Entry> read(String path) {
        try {
            return find(path);
        } catch (SQLException e) {
            throw unreadable(e);
        }
    }

    @Override
    public synchronized List<Entry> list(String path) {
        try {
            // '0' is the character after '/'.
            return select("path > ? AND path < ?", path + "/", path + "0");
        } catch (SQLException e) {
            throw unreadable(e);
        }
    }

    /** There is no other node. */
    @Override
    public void catchUp() {}

    @Override
    public void watch(String path, Runnable listener) {}

    @Override
    public boolean fits(List<Operation> operations) {
        return true;
    }

    @Override
    public synchronized Outcome commit(List<Operation> operations) {
        reserve.releaseIfDiskIsFull();
        Outcome outcome = attempt(operations);
        while (lackedRoom(outcome) && reserve.release()) {
            outcome = attempt(operations);
        }
        return outcome;
    }

    /** A transaction that found no room has not been written whole, so it can be sent again. */
    private static boolean lackedRoom(Outcome outcome) {
        return outcome instanceof Outcome.InDoubt doubt
                && doubt.cause() instanceof SQLException failure
                && failure.getErrorCode() == SQLITE_FULL;
    }

    private Outcome attempt(List<Operation> operations) {
        try {
            execute("BEGIN IMMEDIATE");
            for (Operation operation : operations) {
                if (find(operation.path()).map(Entry::version).orElse(Operation.ABSENT)
                        != operation.expectedVersion()) {
                    execute("ROLLBACK");
                    return new Outcome.Rejected(operation.path());
                }
                apply(operation);
            }
            execute("COMMIT");
            return new Outcome.Applied();
        } catch (SQLException e) {
            rollBack(e);
            return new Outcome.InDoubt(e);
        } catch (RuntimeException | Error e) {
            rollBack(e);
            throw e;
        }
    }

    /** Reads use the same connection, so they would see half of a transaction that an error had left open. */
    private void rollBack(Throwable cause) {
        try {
            execute("ROLLBACK");
        } catch (SQLException alreadyEnded) {
            cause.addSuppressed(alreadyEnded);
        }
    }

    private void apply(Operation operation) throws SQLException {
        if (operation instanceof Operation.Put put) {
            update(
                    "INSERT INTO entries VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET value = excluded.value, version = version + 1",
                    put.path(),
                    put.value());
        } else if (operation instanceof Operation.Delete) {
            update("DELETE FROM entries WHERE path = ?", operation.path());
        }
    }

    private Optional<Entry> find(String path) throws SQLException {
        return select("path = ?", path).stream().findFirst();
    }

    private List<Entry> select(String condition, String... values) throws SQLException {
        try (PreparedStatement statement =
                connection.prepareStatement("SELECT path, value, version FROM entries WHERE " + condition)) {
            bind(statement, values);
            List<Entry> entries = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    entries.add(new Entry(rows.getString(1), rows.getString(2), rows.getLong(3)));
                }
            }
            return entries;
        }
    }

    private void update(String sql, String... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            statement.executeUpdate();
        }
    }

    private static void bind(PreparedStatement statement, String... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setString(i + 1, values[i]);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private PenstockException unreadable(SQLException cause) {
        return new PenstockException(
                CANNOT_OPEN_FILE, "Cannot use the store " + file + ": " + cause.getMessage(), cause);
    }

    @Override
    public synchronized void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw unreadable(e);
        }
    }
}
