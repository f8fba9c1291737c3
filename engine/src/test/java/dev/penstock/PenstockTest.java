package dev.penstock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PenstockTest {
    @TempDir
    static Path directory;

    private static Penstock penstock;

    @BeforeAll
    static void open() {
        penstock = Penstock.open(directory.resolve("shared"));
    }

    @AfterAll
    static void close() {
        penstock.close();
    }

    @Test
    void aValueOfEachClassComesBackAsItWasGiven() {
        ZonedDateTime time = ZonedDateTime.parse("1969-12-31T23:59:58.25+09:00[Asia/Tokyo]");
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("Bool", true);
        values.put("Int32", Integer.MIN_VALUE);
        values.put("UInt32", 4_000_000_000L);
        values.put("UInt64", new BigInteger("18446744073709551615"));
        values.put("Int256", BigInteger.TWO.pow(200).negate());
        values.put("Float32", 0.1f);
        values.put("Float64", Double.NEGATIVE_INFINITY);
        values.put("Decimal(20, 9)", new BigDecimal("-1E-9"));
        values.put("String", "'); DROP TABLE t; \\N \t\né");
        values.put("Enum8('a' = 1, 'b' = -2)", "b");
        values.put("Date32", LocalDate.of(1950, 1, 2));
        values.put("DateTime64(3, 'Asia/Tokyo')", time);
        values.put("UUID", new UUID(-1, 2));
        values.put("IPv4", InetAddresses.forString("200.1.2.3"));
        values.put("IPv6", InetAddresses.forString("fe80::1"));
        values.put("Nullable(String)", null);
        values.put("Array(Nullable(String))", Arrays.asList("a'\\", null));
        values.put("Map(String, Array(DateTime64(2, 'Asia/Tokyo')))", Map.of("k", List.of(time)));

        values.forEach(
                (type, value) -> assertThat(select(type, value).get(0)).as(type).isEqualTo(value));
        assertThat(select("Tuple(UInt8, String)", new Object[] {1, "x"}).get(0)).isEqualTo(List.of(1, "x"));
        assertThat(select("String", new byte[] {-1, 0}).get("v", byte[].class)).containsExactly(-1, 0);
        assertThat(select("DateTime('Asia/Tokyo')", LocalDateTime.of(2024, 1, 2, 3, 0))
                        .get("v", ZonedDateTime.class)
                        .getHour())
                .isEqualTo(3);
    }

    @Test
    void aMappedAddressStaysAnIpv6One() {
        assertThat(penstock.query("SELECT toIPv6('::ffff:1.2.3.4') AS v")
                        .get(0)
                        .get("v", InetAddress.class)
                        .getAddress())
                .hasSize(16)
                .endsWith(-1, -1, 1, 2, 3, 4);
    }

    @Test
    void aLineEndAfterAnInsertIsNoData() {
        penstock.execute("CREATE TABLE binary (n UInt8) ENGINE = MergeTree ORDER BY n");

        penstock.insert("INSERT INTO binary FORMAT RowBinary\n", new ByteArrayInputStream(new byte[] {7}));

        assertThat(penstock.query("SELECT n FROM binary"))
                .extracting(row -> row.get(0))
                .containsExactly(7);
    }

    @Test
    void aTimeWhoseNanosecondsDoNotFitIsRefused() {
        penstock.execute("CREATE TABLE late (t DateTime64(7)) ENGINE = MergeTree ORDER BY t");
        byte[] ticks = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(100_000_000_000_000_000L)
                .array();

        assertThatThrownBy(() -> penstock.execute("INSERT INTO late FORMAT CSV 2299-12-31 00:00:00"))
                .hasMessageContaining("too far from 1970");
        assertThatThrownBy(() -> penstock.insert("INSERT INTO late FORMAT RowBinary", new ByteArrayInputStream(ticks)))
                .hasMessageContaining("DateTime64(7)");
    }

    @Test
    void aQueryWhoseBatchesNobodyReadsCanBeKilled() throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader unread =
                        penstock.queryArrow("SELECT number AS unread FROM system.numbers", Map.of(), allocator)) {
            assertThat(penstock.query("KILL QUERY WHERE query LIKE 'SELECT number AS unread%' SYNC"))
                    .extracting(row -> row.get(0))
                    .containsExactly("finished");
        }
    }

    @Test
    void rowsOutliveTheInstanceWhoseDirectoryIsLockedMeanwhile() {
        Path own = directory.resolve("own");
        Penstock first = Penstock.open(own, new Penstock.Options(64L << 20, Optional.of(directory.resolve("backups"))));
        try (first) {
            first.execute("CREATE TABLE t (id UInt8) ENGINE = MergeTree ORDER BY id");
            first.insert("INSERT INTO t FORMAT CSV", new ByteArrayInputStream("1\n2\n".getBytes(UTF_8)));
            first.execute("INSERT INTO t VALUES ({id:UInt8})", Map.of("id", 3));
            assertThat(first.query("BACKUP DATABASE default TO File('one')")
                            .get(0)
                            .get("status", String.class))
                    .isEqualTo("BACKUP_CREATED");
            assertThatThrownBy(() -> Penstock.open(own))
                    .isInstanceOf(PenstockException.class)
                    .hasMessageContaining("Another Penstock");
        }
        assertThatThrownBy(() -> first.execute("SELECT 1")).isInstanceOf(IllegalStateException.class);
        try (Penstock second = Penstock.open(own)) {
            Row row = second.query("SELECT sum(id) AS total FROM t").get(0);
            assertThat(row.getLong("total")).isEqualTo(6);
            assertThat(row.types()).containsExactly("UInt64");
        }
    }

    @Test
    void failuresHaveClickHousesCodes() {
        assertThatThrownBy(() -> penstock.query("SELECT * FROM absent"))
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        e -> assertThat(e.code() + " " + e.codeName()).isEqualTo("60 UNKNOWN_TABLE"));
        assertThatThrownBy(() -> penstock.query("SELECT 1 FORMAT CSV")).hasMessageContaining("Leave FORMAT out");
        assertThatThrownBy(() -> arrowRows("SELECT * FROM absent")).isInstanceOf(PenstockException.class);
        assertThatThrownBy(() -> arrowRows("SELECT throwIf(number = 2000000) FROM numbers(3000000)"))
                .isInstanceOf(PenstockException.class);
    }

    @Test
    void anArrowResultStreamsAndEndsWithItsReader() throws IOException {
        assertThat(arrowRows("SELECT number FROM numbers(20000)")).isEqualTo(20_000);
        assertThat(arrowRows("SELECT number FROM numbers(0)")).isZero();

        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader endless = penstock.queryArrow(
                        "SELECT number FROM numbers({n:UInt64})", Map.of("n", 1L << 50), allocator)) {
            assertThat(endless.loadNextBatch()).isTrue();
        }
        Instant deadline = Instant.now().plusSeconds(60);
        while (penstock.query("SELECT 1 FROM system.processes").size() > 1) {
            assertThat(Instant.now()).isBefore(deadline);
        }
    }

    private static Row select(String type, Object value) {
        return penstock.query("SELECT {v:" + type + "} AS v", Collections.singletonMap("v", value))
                .get(0);
    }

    private static long arrowRows(String query) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader batches = penstock.queryArrow(query, Map.of(), allocator)) {
            long rows = 0;
            while (batches.loadNextBatch()) {
                rows += batches.getVectorSchemaRoot().getRowCount();
            }
            return rows;
        }
    }
}
