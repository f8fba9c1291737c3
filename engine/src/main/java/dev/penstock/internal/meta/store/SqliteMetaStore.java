package dev.penstock.internal.meta.store;

import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.DiskReserve;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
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
    public synchronized Optional<StoreEntry> read(String path) {
        return query("path = ?", path).stream().findFirst();
    }

    @Override
    public synchronized List<StoreEntry> list(String path) {
        // '0' is the character after '/'.
        return query("path > ? AND path < ?", path + "/", path + "0");
    }

    private List<StoreEntry> query(String condition, String... values) {
        try {
            return select(condition, values);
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
    public boolean fits(List<StoreOperation> operations) {
        return true;
    }

    @Override
    public synchronized CommitOutcome commit(List<StoreOperation> operations) {
        reserve.releaseIfDiskIsFull();
        CommitOutcome outcome = attempt(operations);
        while (lackedRoom(outcome) && reserve.release()) {
            outcome = attempt(operations);
        }
        return outcome;
    }

    /** A transaction that found no room has not been written whole, so it can be sent again. */
    private static boolean lackedRoom(CommitOutcome outcome) {
        return outcome instanceof CommitOutcome.InDoubt doubt
                && doubt.cause() instanceof SQLException failure
                && failure.getErrorCode() == SQLITE_FULL;
    }

    private CommitOutcome attempt(List<StoreOperation> operations) {
        try {
            execute("BEGIN IMMEDIATE");
            for (StoreOperation operation : operations) {
                List<StoreEntry> found = select("path = ?", operation.path());
                if ((found.isEmpty() ? StoreOperation.ABSENT : found.get(0).version()) != operation.expectedVersion()) {
                    execute("ROLLBACK");
                    return new CommitOutcome.Rejected(operation.path());
                }
                apply(operation);
            }
            execute("COMMIT");
            return new CommitOutcome.Applied();
        } catch (SQLException e) {
            rollBack(e);
            return new CommitOutcome.InDoubt(e);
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

    private void apply(StoreOperation operation) throws SQLException {
        if (operation instanceof StoreOperation.Put put) {
            execute(
                    "INSERT INTO entries VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET value = excluded.value, version = version + 1",
                    put.path(),
                    put.value());
        } else if (operation instanceof StoreOperation.Delete) {
            execute("DELETE FROM entries WHERE path = ?", operation.path());
        }
    }

    private List<StoreEntry> select(String condition, String... values) throws SQLException {
        try (PreparedStatement statement =
                connection.prepareStatement("SELECT path, value, version FROM entries WHERE " + condition)) {
            bind(statement, values);
            List<StoreEntry> entries = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    entries.add(new StoreEntry(rows.getString(1), rows.getString(2), rows.getLong(3)));
                }
            }
            return entries;
        }
    }

    private void execute(String sql, String... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            statement.execute();
        }
    }

    private static void bind(PreparedStatement statement, String... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setString(i + 1, values[i]);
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
