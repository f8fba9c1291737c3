package dev.penstock.server.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real clickhouse-jdbc, at its default settings. */
@Tag("slow")
class JdbcTest {
    private final String database = Fixture.newDatabase();
    private Connection connection;

    @BeforeEach
    void connect() throws SQLException {
        connection = DriverManager.getConnection(
                "jdbc:clickhouse:" + Fixture.server().url() + "/" + database, "default", "");
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void aBatchOfEveryCommonTypeComesBack() throws SQLException, IOException {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("Int8", Byte.MIN_VALUE);
        values.put("Int16", Short.MAX_VALUE);
        values.put("Int32", -7);
        values.put("UInt32", 4_000_000_000L);
        values.put("Int64", Long.MIN_VALUE);
        values.put("UInt64", BigInteger.TWO.pow(64).subtract(BigInteger.ONE));
        values.put("Int128", BigInteger.TWO.pow(100).negate());
        values.put("Float32", 1.5f);
        values.put("Float64", 0.1);
        values.put("Decimal(18, 4)", new BigDecimal("-12.3456"));
        values.put("Bool", true);
        values.put("String", "it's\té\n\\?");
        values.put("FixedString(2)", "ab");
        values.put("LowCardinality(String)", "Oslo");
        values.put("Enum8('in' = 1, 'out' = 2)", "out");
        values.put("UUID", UUID.fromString("00112233-4455-6677-8899-aabbccddeeff"));
        values.put("IPv4", InetAddress.getByAddress(new byte[] {10, 0, 0, 1}));
        values.put("IPv6", InetAddress.getByAddress(HexFormat.of().parseHex("20010db8000000000000000000000001")));
        values.put("Date", LocalDate.of(2024, 2, 29));
        values.put("Date32", LocalDate.of(1901, 1, 1));
        values.put("DateTime", LocalDateTime.of(2024, 2, 29, 12, 34, 56));
        values.put("DateTime64(3, 'Asia/Tokyo')", Instant.parse("2024-02-29T12:34:56.789Z"));
        values.put("Nullable(Int32)", null);
        values.put("Array(String)", List.of("a'b", ""));
        values.put("Map(String, Int32)", Map.of("a", 1));
        List<String> types = List.copyOf(values.keySet());
        execute("CREATE TABLE t (%s, pair Tuple(Int32, String) DEFAULT (1, 'p')) ENGINE = MergeTree ORDER BY c0"
                .formatted(eachColumn(types, i -> "c" + i + " " + types.get(i))));

        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t (%s) VALUES (%s)"
                .formatted(eachColumn(types, i -> "c" + i), eachColumn(types, i -> "?")))) {
            for (int row = 0; row < 2; row++) {
                for (int i = 0; i < types.size(); i++) {
                    insert.setObject(i + 1, values.get(types.get(i)));
                }
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsExactly(1, 1);
        }

        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM t")) {
            for (int row = 0; row < 2; row++) {
                assertThat(rows.next()).isTrue();
                for (int i = 0; i < types.size(); i++) {
                    Object value = values.get(types.get(i));
                    assertThat(rows.getMetaData().getColumnTypeName(i + 1)).isEqualTo(types.get(i));
                    assertThat(read(rows, i + 1, value)).as(types.get(i)).isEqualTo(value);
                }
                assertThat((Object[]) rows.getObject("pair")).containsExactly(1, "p");
            }
            assertThat(rows.next()).isFalse();
        }
    }

    private static String eachColumn(List<String> types, IntFunction<String> text) {
        return IntStream.range(0, types.size()).mapToObj(text).collect(Collectors.joining(", "));
    }

    private static Object read(ResultSet rows, int column, Object like) throws SQLException {
        if (like instanceof List) {
            return List.of((Object[]) rows.getArray(column).getArray());
        }
        return like == null || like instanceof Map ? rows.getObject(column) : rows.getObject(column, like.getClass());
    }

    @Test
    void aPreparedQueryDescribesItselfAndBindsItsParameters() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT number AS n, concat(?, '!') AS s FROM numbers(9) WHERE number > ? ORDER BY n")) {
            ResultSetMetaData columns = query.getMetaData();
            query.setString(1, "it's");
            query.setInt(2, 6);
            query.setQueryTimeout(60);

            assertThat(columns.getColumnName(1) + " " + columns.getColumnTypeName(1))
                    .isEqualTo("n UInt64");
            assertThat(rows(query.executeQuery(), "n", "s")).containsExactly("7 it's!", "8 it's!");
        }
    }

    @Test
    void aLongResultArrivesWholeOrUpToTheMaximum() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            assertThat(rows(statement.executeQuery("SELECT number FROM numbers(300000)"), "number"))
                    .hasSize(300_000)
                    .endsWith("299999");
            statement.setMaxRows(2);
            assertThat(rows(statement.executeQuery("SELECT number FROM numbers(300000)"), "number"))
                    .containsExactly("0", "1");
        }
    }

    @Test
    void errorsHaveTheirCodes() {
        assertThatExceptionOfType(SQLException.class)
                .isThrownBy(() -> execute("SELECT * FROM missing"))
                .withMessageContaining("missing does not exist")
                .returns(60, SQLException::getErrorCode);
    }

    @Test
    void aWrongPasswordHasItsCodeToo() throws SQLException {
        try (Connection stranger = DriverManager.getConnection(
                        "jdbc:clickhouse:" + Fixture.server().url(), "default", "wrong");
                Statement statement = stranger.createStatement()) {
            assertThatExceptionOfType(SQLException.class)
                    .isThrownBy(() -> statement.execute("SELECT 1"))
                    .returns(516, SQLException::getErrorCode);
        }
    }

    @Test
    void aQueryTimesOutOrIsCancelled() throws SQLException {
        String endless = "SELECT sum(number %% 7) AS %s FROM numbers(1000000000000)".formatted(database);
        try (Statement statement = connection.createStatement()) {
            CompletableFuture<Throwable> failure =
                    CompletableFuture.supplyAsync(() -> catchThrowable(() -> statement.execute(endless)));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Fixture.sql()
                            .run("SELECT count() FROM system.processes WHERE startsWith(query, '%s')"
                                    .formatted(endless))
                            .equals("1"));
            statement.cancel();
            assertThat(failure.join()).hasMessageContaining("QUERY_WAS_CANCELLED");

            statement.setQueryTimeout(1);
            assertThatExceptionOfType(SQLTimeoutException.class).isThrownBy(() -> statement.execute(endless));
        }
    }

    @Test
    void tablesColumnsAndKeysAreListed() throws SQLException {
        execute(
                "CREATE TABLE events (id UInt64, day Date, note Nullable(String) COMMENT 'why') ENGINE = MergeTree ORDER BY (day, id)");
        execute("CREATE VIEW days AS SELECT day FROM events");
        DatabaseMetaData metadata = connection.getMetaData();

        assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).contains(database, "system");
        assertThat(rows(metadata.getTables(null, database, "%", null), "TABLE_NAME", "TABLE_TYPE"))
                .containsExactlyInAnyOrder("days VIEW", "events TABLE");
        assertThat(rows(metadata.getColumns(null, database, "events", "%"), "COLUMN_NAME", "TYPE_NAME", "REMARKS"))
                .containsExactly("id UInt64 ", "day Date ", "note Nullable(String) why");
        assertThat(rows(metadata.getPrimaryKeys(null, database, "events"), "COLUMN_NAME", "KEY_SEQ"))
                .containsExactlyInAnyOrder("day 1", "id 2");
    }

    @Test
    void theServerDescribesItself() throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();

        assertThat(connection.isValid(60)).isTrue();
        assertThat(metadata.getDatabaseMajorVersion()).isEqualTo(26);
        assertThat(metadata.getUserName()).isEqualTo("default");
        assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME", "DATA_TYPE"))
                .contains("Int32 " + Types.INTEGER, "String " + Types.VARCHAR);
        assertThat(rows(metadata.getFunctions(null, null, "toDate"), "FUNCTION_NAME"))
                .containsExactly("toDate");
    }

    @Test
    void whatThereIsNoneOfIsListedAsEmpty() throws Exception {
        DatabaseMetaData metadata = connection.getMetaData();

        for (Callable<ResultSet> none : List.<Callable<ResultSet>>of(
                () -> metadata.getCatalogs(),
                () -> metadata.getProcedures(null, null, "%"),
                () -> metadata.getProcedureColumns(null, null, "%", "%"),
                () -> metadata.getImportedKeys(null, database, "t"),
                () -> metadata.getExportedKeys(null, database, "t"),
                () -> metadata.getCrossReference(null, database, "t", null, database, "t"),
                () -> metadata.getIndexInfo(null, database, "t", false, false),
                () -> metadata.getTablePrivileges(null, database, "t"),
                () -> metadata.getColumnPrivileges(null, database, "t", "%"),
                () -> metadata.getBestRowIdentifier(null, database, "t", 0, true),
                () -> metadata.getVersionColumns(null, database, "t"),
                () -> metadata.getUDTs(null, database, "%", null),
                () -> metadata.getSuperTypes(null, database, "%"),
                () -> metadata.getSuperTables(null, database, "%"),
                () -> metadata.getAttributes(null, database, "%", "%"),
                () -> metadata.getFunctionColumns(null, database, "%", "%"),
                () -> metadata.getPseudoColumns(null, database, "%", "%"))) {
            assertThat(rows(none.call())).isEmpty();
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static List<String> rows(ResultSet result, String... columns) throws SQLException {
        try (result) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (String column : columns) {
                    values.add(result.getString(column));
                }
                rows.add(String.join(" ", values));
            }
            return rows;
        }
    }
}
