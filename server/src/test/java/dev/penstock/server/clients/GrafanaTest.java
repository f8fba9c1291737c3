package dev.penstock.server.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.clickhouse.data.ClickHouseInputStream;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Replays the requests of Grafana's ClickHouse data source, and reads the answers as its driver, clickhouse-go, does. */
@SuppressWarnings("deprecation")
@Tag("slow")
class GrafanaTest {
    private static final String RANGE = "at >= toDateTime(1700000000) AND at <= toDateTime(1700000200)";

    private static String database;

    @BeforeAll
    static void fill() {
        database = Fixture.newDatabase();
        Sql sql = Fixture.sql().with("database", database);
        sql.run(
                "CREATE TABLE logs (at DateTime('UTC'), level LowCardinality(String), labels Map(String, String)) ENGINE = MergeTree ORDER BY at");
        sql.run(
                "INSERT INTO logs VALUES (1700000040, 'info', {'host': 'a'}), (1700000050, 'error', {'pod': 'b'}), (1700000100, 'info', {})");
    }

    @Test
    void itConnects() throws Exception {
        assertThat(query("SELECT displayName(), version(), revision(), timezone()"))
                .containsExactly(
                        Map.entry(
                                "displayName() String",
                                List.of(Fixture.sql().post("SELECT 1").header("X-ClickHouse-Server-Display-Name"))),
                        Map.entry("version() String", List.of("26.7.2.1")),
                        Map.entry("revision() UInt32", List.of(54_513L)),
                        Map.entry("timezone() String", List.of("UTC")));
        assertThat(query("SELECT 1")).isEqualTo(Map.of("1 UInt8", List.of(1L)));
    }

    @Test
    void theQueryBuilderFindsDatabasesTablesColumnsAndValues() throws Exception {
        assertThat(query("SHOW DATABASES").get("name String")).contains(database);
        assertThat(query("SHOW TABLES FROM \"%s\"")).isEqualTo(Map.of("name String", List.of("logs")));
        assertThat(query("DESC TABLE \"%s\".\"logs\"").get("type String"))
                .containsExactly("DateTime('UTC')", "LowCardinality(String)", "Map(String, String)");
        assertThat(query("SELECT name, type, table FROM system.columns WHERE database IN ('%s')")
                        .get("name String"))
                .containsExactly("at", "level", "labels");
        assertThat(query("select distinct level from %s.logs limit 1000").get("level LowCardinality(String)"))
                .containsExactlyInAnyOrder("info", "error");
        assertThat(query(
                                "SELECT DISTINCT arrayJoin(mapKeys(\"labels\")) as keys FROM (SELECT \"labels\" FROM \"%s\".\"logs\" LIMIT 100) LIMIT 1000")
                        .get("keys String"))
                .containsExactlyInAnyOrder("host", "pod");
        assertThat(query(
                                "SELECT name, is_aggregate, case_insensitive, alias_to, origin, description, syntax, arguments, returned_value, examples, categories FROM system.functions LIMIT 10000")
                        .get("name String"))
                .contains("toStartOfInterval");
    }

    @Test
    void aPanelGetsItsSeries() throws Exception {
        assertThat(query(
                        "SELECT toStartOfInterval(toDateTime(at), INTERVAL 60 second) as \"time\", count() AS n FROM \"%s\".\"logs\" WHERE ( "
                                + RANGE + " ) GROUP BY time ORDER BY time ASC LIMIT 1000"))
                .isEqualTo(Map.of(
                        "time DateTime('UTC')", List.of(1_700_000_040L, 1_700_000_100L), "n UInt64", List.of(2L, 1L)));
        assertThat(query(
                        "SELECT sum(multiSearchAny(toString(\"level\"), ['error','err'])) as error FROM \"%s\".\"logs\""
                                + " WHERE at >= fromUnixTimestamp64Milli(1700000000000)"))
                .isEqualTo(Map.of("error UInt64", List.of(1L)));
        assertThat(query("SELECT at FROM %s.logs WHERE at < toDateTime(1)")).isEmpty();
    }

    @Test
    void adHocFiltersNarrowAPanel() throws Exception {
        assertThat(
                        query(
                                "SELECT count() AS n FROM \"%s\".\"logs\" settings additional_table_filters={'%s.logs' : ' level = \\'info\\' AND labels[\\'host\\'] != \\'a\\' '}"))
                .isEqualTo(Map.of("n UInt64", List.of(1L)));
    }

    @Test
    void theRowLimitCutsAResult() throws Exception {
        assertThat(query("SELECT number FROM numbers(1000000)").get("number UInt64"))
                .hasSize(10_000);
    }

    /** The values of each column, by its name and type. */
    private static Map<String, List<Object>> query(String statement) throws IOException, InterruptedException {
        HttpRequest request = Fixture.sql()
                .with("database", "default")
                .with("default_format", "Native")
                .with("client_protocol_version", "54460")
                .with("max_execution_time", "64")
                .with("limit", "10000")
                .request()
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("default:".getBytes(UTF_8)))
                .header("Accept-Encoding", "gzip")
                .POST(HttpRequest.BodyPublishers.ofString(statement.replace("%s", database)))
                .build();
        HttpResponse<InputStream> response = Sql.HTTP.send(request, HttpResponse.BodyHandlers.ofInputStream());
        try (InputStream body = new GZIPInputStream(response.body())) {
            byte[] bytes = body.readAllBytes();
            assertThat(response.statusCode()).as(() -> new String(bytes, UTF_8)).isEqualTo(200);
            return columns(ClickHouseInputStream.of(bytes));
        }
    }

    private static Map<String, List<Object>> columns(ClickHouseInputStream blocks) throws IOException {
        Map<String, List<Object>> columns = new LinkedHashMap<>();
        while (blocks.peek() >= 0) {
            assertThat(blocks.readBytes(8)).asHexString().isEqualTo("010002FFFFFFFF00");
            int width = blocks.readVarInt();
            int rows = blocks.readVarInt();
            for (int i = 0; i < width; i++) {
                String name = blocks.readUnicodeString();
                String type = blocks.readUnicodeString();
                assertThat(blocks.readByte()).as("custom serialization").isZero();
                columns.computeIfAbsent(name + " " + type, key -> new ArrayList<>())
                        .addAll(values(blocks, type, rows));
            }
        }
        return columns;
    }

    private static List<Object> values(ClickHouseInputStream blocks, String type, long count) throws IOException {
        if (type.equals("LowCardinality(String)")) {
            assertThat(List.of(number(blocks, 8), number(blocks, 8))).containsExactly(1L, 0x600L);
            List<Object> keys = values(blocks, "String", number(blocks, 8));
            return values(blocks, "UInt8", number(blocks, 8)).stream()
                    .map(index -> keys.get(((Long) index).intValue()))
                    .toList();
        }
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            values.add(
                    switch (type) {
                        case "String" -> blocks.readUnicodeString();
                        case "UInt8" -> number(blocks, 1);
                        case "UInt32", "DateTime('UTC')" -> number(blocks, 4);
                        case "UInt64" -> number(blocks, 8);
                        default -> throw new AssertionError(type);
                    });
        }
        return values;
    }

    private static long number(ClickHouseInputStream blocks, int width) throws IOException {
        return ByteBuffer.wrap(Arrays.copyOf(blocks.readBytes(width), Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }
}
