package dev.penstock.internal.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A DuckDB that knows nothing of Penstock, to see a part's file as another program does. */
public final class PlainDuckDb {
    private PlainDuckDb() {}

    /** The first value of a query's result, as text. Times are in UTC. */
    public static String ask(String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
            try (ResultSet result = statement.executeQuery(query)) {
                result.next();
                return result.getString(1);
            }
        }
    }
}
