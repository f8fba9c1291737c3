package dev.penstock.server.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ServerException;
import com.clickhouse.client.api.data_formats.ClickHouseBinaryFormatReader;
import com.clickhouse.client.api.insert.InsertResponse;
import com.clickhouse.client.api.query.GenericRecord;
import com.clickhouse.client.api.query.QueryResponse;
import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.data.ClickHouseFormat;
import dev.penstock.server.testing.Fixture;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real client-v2, at its default settings and with each of its compressions. */
@Tag("slow")
class JavaClientTest {
    private static final String TEXT = "it's\té\n\\";
    private static final UUID KEY = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");
    private static final ZonedDateTime NOON = ZonedDateTime.parse("2024-02-29T12:34:56.789Z");

    private final String database = Fixture.newDatabase();

    /** The client finds a column's value by its getter. */
    public static final class Event {
        public long getId() {
            return 4_000_000_000L;
        }

        public BigInteger getHuge() {
            return BigInteger.TWO.pow(100).negate();
        }

        public double getRatio() {
            return 0.1;
        }

        public boolean getFlag() {
            return true;
        }

        public String getName() {
            return TEXT;
        }

        public String getCity() {
            return "Oslo";
        }

        public String getSide() {
            return "out";
        }

        public UUID getKey() {
            return KEY;
        }

        public Inet4Address getAddress() throws UnknownHostException {
            return (Inet4Address) InetAddress.getByAddress(new byte[] {10, 0, 0, 1});
        }

        public LocalDate getDay() {
            return NOON.toLocalDate();
        }

        public ZonedDateTime getAt() {
            return NOON;
        }

        public BigDecimal getPrice() {
            return new BigDecimal("-12.3456");
        }

        public Integer getMissing() {
            return null;
        }

        public String getFilled() {
            return null;
        }

        public List<String> getTags() {
            return List.of("a", "", "a");
        }

        public Map<String, Integer> getCounts() {
            return Map.of("a", 1);
        }

        public List<Object> getPair() {
            return List.of(-1, "p");
        }
    }

    private Client.Builder builder() {
        return new Client.Builder()
                .addEndpoint(Fixture.server().url().toString())
                .setUsername("default")
                .setPassword("")
                .setDefaultDatabase(database);
    }

    @Test
    void anObjectOfEveryCommonTypeComesBack() throws Exception {
        try (Client client = builder().build()) {
            client.queryAll("""
                    CREATE TABLE t (id UInt32, huge Int128, ratio Float64, flag Bool, name String, city LowCardinality(String),
                        side Enum8('in' = 1, 'out' = 2), key UUID, address IPv4, day Date, at DateTime64(3, 'Asia/Tokyo'),
                        price Decimal(18, 4), missing Nullable(Int32), filled String DEFAULT upper(city), tags Array(String),
                        counts Map(String, Int32), pair Tuple(x Int32, label String))
                    ENGINE = MergeTree ORDER BY id""");
            client.register(Event.class, client.getTableSchema("t"));
            Event event = new Event();

            try (InsertResponse response = client.insert("t", List.of(event)).get()) {
                assertThat(response.getWrittenRows()).isEqualTo(1);
            }
            GenericRecord row = client.queryAll("SELECT * FROM t").get(0);

            assertThat(List.of(
                            row.getLong("id"),
                            row.getBigInteger("huge"),
                            row.getDouble("ratio"),
                            row.getBoolean("flag"),
                            row.getString("name"),
                            row.getString("city"),
                            row.getString("side"),
                            row.getUUID("key"),
                            row.getInet4Address("address"),
                            row.getLocalDate("day"),
                            row.getInstant("at"),
                            row.getBigDecimal("price"),
                            row.hasValue("missing"),
                            row.getString("filled"),
                            row.getList("tags"),
                            row.getObject("counts"),
                            List.of(row.getTuple("pair"))))
                    .isEqualTo(List.of(
                            event.getId(),
                            event.getHuge(),
                            0.1,
                            true,
                            TEXT,
                            "Oslo",
                            "out",
                            KEY,
                            event.getAddress(),
                            event.getDay(),
                            NOON.toInstant(),
                            event.getPrice(),
                            false,
                            "OSLO",
                            event.getTags(),
                            event.getCounts(),
                            event.getPair()));
        }
    }

    @Test
    void itLearnsAboutTheServerAndAboutAQuery() {
        try (Client client = builder().build()) {
            client.loadServerInfo();

            assertThat(client.ping()).isTrue();
            assertThat(client.getServerVersion()).startsWith("26.7.");
            assertThat(client.getTableSchemaFromQuery("SELECT 1 AS n, ['a'] AS list")
                            .getColumns())
                    .extracting(column -> column.getColumnName() + " " + column.getOriginalTypeName())
                    .containsExactly("n UInt8", "list Array(String)");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void parametersAreBoundInTheUrlOrInAForm(boolean inForm) {
        try (Client client = builder().useHttpFormDataForQuery(inForm).build()) {
            GenericRecord row = client.queryAll(
                            "SELECT {n:UInt8} + 1 AS n, {s:String} AS s, {list:Array(Int8)} AS list",
                            Map.of("n", 2, "s", "it's é", "list", List.of(1, 2)))
                    .get(0);

            assertThat(row.getInteger("n")).isEqualTo(3);
            assertThat(row.getString("s")).isEqualTo("it's é");
            assertThat(row.getByteArray("list")).containsExactly(1, 2);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void streamsAndErrorsPassEachCompression(boolean ofRequests, boolean byHttp) throws Exception {
        byte[] rows = IntStream.range(0, 200_000)
                .mapToObj(n -> n + "\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        try (Client client = builder()
                .compressClientRequest(ofRequests)
                .useHttpCompression(byHttp)
                .build()) {
            QuerySettings withProgress = new QuerySettings()
                    .serverSetting("send_progress_in_http_headers", "1")
                    .serverSetting("max_execution_time", "0.3");
            assertThatThrownBy(() -> client.query("SELECT max(number * 3) FROM numbers(1000000000000000)", withProgress)
                            .get())
                    .hasMessageContaining("TIMEOUT_EXCEEDED");

            client.queryAll("CREATE TABLE t (n UInt32) ENGINE = MergeTree ORDER BY n");
            client.insert("t", new ByteArrayInputStream(rows), ClickHouseFormat.CSV)
                    .get()
                    .close();

            try (QueryResponse response = client.query(
                            "SELECT n FROM t ORDER BY n", new QuerySettings().setFormat(ClickHouseFormat.CSV))
                    .get()) {
                assertThat(Arrays.equals(response.getInputStream().readAllBytes(), rows))
                        .isTrue();
            }
            assertThatExceptionOfType(ServerException.class)
                    .isThrownBy(() -> client.query("SELECT * FROM missing"))
                    .withMessageContaining("missing does not exist")
                    .returns(60, ServerException::getCode);
        }
    }

    @Test
    void itReadsNative() throws Exception {
        try (Client client = builder().build();
                QueryResponse response = client.query(
                                "SELECT number AS n, toString(n) AS s FROM numbers(5000)",
                                new QuerySettings().setFormat(ClickHouseFormat.Native))
                        .get()) {
            ClickHouseBinaryFormatReader reader = client.newBinaryFormatReader(response);
            List<String> rows = new ArrayList<>();
            while (reader.next() != null) {
                rows.add(reader.getLong("n") + " " + reader.getString("s"));
            }

            assertThat(rows).hasSize(5000).endsWith("4999 4999");
        }
    }
}
