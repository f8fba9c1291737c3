package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet, Arrow and ArrowStream. The files in {@code columnar} are ClickHouse 26.7's results of {@code row.sql}. */
class ColumnarFormatsTest {
    private static final Path SAMPLES = Path.of("src/test/resources/columnar");

    @TempDir
    static Path directory;

    private static TestEngine engine;
    private static String row;

    @BeforeAll
    static void open() throws IOException {
        engine = new TestEngine(directory);
        row = Files.readString(SAMPLES.resolve("row.sql"));
        engine.run("CREATE TABLE model ENGINE = Memory AS " + row);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(directory.resolve("spill-parquet")).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Parquet", "ArrowStream", "Arrow"})
    void everyTypeComesFromClickHouseAndFromOurselves(String format) throws IOException {
        engine.run("CREATE OR REPLACE TABLE t AS model");
        insert(format, sample(format));
        insert(format, select(row, format));
        insert(format, select(row + " LIMIT 0", format));
        insert(format, new byte[0]);

        assertThat(engine.run("SELECT * FROM t")).isEqualTo(engine.run(row) + "\n" + engine.run(row));
    }

    @Test
    void arrowHasClickHousesTypes() throws IOException {
        assertThat(types(select(row, "ArrowStream")))
                .isEqualTo(types(sample("ArrowStream")).replace("Etc/UTC", "UTC"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Parquet", "ArrowStream"})
    void manyBatchesKeepTheirRowsAndTheirOrder(String format) {
        String rows =
                "SELECT number AS n, if(n % 3 = 0, NULL, toString(n)) AS s, arrayMap(i -> (i, [s]), range(n % 3)) AS a FROM numbers(20000)";
        engine.run("CREATE OR REPLACE TABLE t ENGINE = Memory AS " + rows + " LIMIT 0");
        insert(format, select(rows, format));

        assertThat(engine.run("SELECT * FROM t").equals(engine.run(rows))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Parquet", "ArrowStream"})
    void columnsAreMatchedByNameAndValuesConverted(String format) {
        engine.run(
                "CREATE OR REPLACE TABLE t (id UInt8, price Decimal(9, 2), day Date, `n.a` Array(String), absent UInt8 DEFAULT id + 1, nulled UInt8 DEFAULT 9) ENGINE = Memory");
        insert(
                format,
                select(
                        "SELECT 'x' AS unknown, '2024-02-09' AS day, 3 AS price, toInt64(7) AS ID, CAST([(1, 2)] AS Array(Tuple(b UInt8, a UInt8))) AS n, NULL AS nulled",
                        format));

        assertThat(engine.run("SELECT * FROM t")).isEqualTo("7\t3\t2024-02-09\t['2']\t8\t9");
        Map.of(
                        "number + 255 AS id FROM numbers(2)", "Row 2: Column id: UInt8 cannot hold 256",
                        "1.5 AS id", "cannot hold 1.5",
                        "toDecimal32(1.5, 1) AS id", "cannot hold 1.5",
                        "toDate32('1950-01-01') AS day", "Date cannot hold",
                        "[1] AS id", "cannot be read as UInt8",
                        "1 AS other", "none of the names")
                .forEach((columns, error) -> assertThatThrownBy(
                                () -> insert(format, select("SELECT " + columns, format)))
                        .hasMessageContaining(error));
        assertThat(engine.run("SELECT count() FROM t")).isEqualTo("1");

        engine.run(
                "CREATE OR REPLACE TABLE t (id String, f32 String, d64 String, d String, u64 String) ENGINE = Memory");
        insert(format, select(row, format));
        assertThat(engine.run("SELECT * FROM t")).isEqualTo(engine.run("SELECT id, f32, d64, d, u64 FROM model"));
    }

    @Test
    void whatParquetCannotHoldIsRefused() {
        Map.of(
                        "unhex('ff') AS s",
                        "string_as_string = 0",
                        "1 AS a, 2 AS A",
                        "twice",
                        "map(1, 2, 1, 3) AS m",
                        "a key twice")
                .forEach((columns, error) -> assertThatThrownBy(() -> select("SELECT " + columns, "Parquet"))
                        .hasMessageContaining(error));

        engine.run("CREATE OR REPLACE TABLE t (s String) ENGINE = Memory");
        insert(
                "Parquet",
                select("SELECT unhex('ff00') AS s SETTINGS output_format_parquet_string_as_string = 0", "Parquet"));
        assertThat(engine.run("SELECT hex(s) FROM t")).isEqualTo("FF00");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Parquet", "ArrowStream"})
    void damagedDataGivesRowsOrAClearError(String format) throws IOException {
        engine.run("CREATE OR REPLACE TABLE t AS model ENGINE = Null");
        byte[] whole = sample(format);
        for (byte[] bad : List.of(
                Arrays.copyOf(whole, whole.length / 2),
                Arrays.copyOf(whole, whole.length - 3),
                "a,b\n1,2\n".getBytes(UTF_8))) {
            assertThatThrownBy(() -> insert(format, bad))
                    .hasMessageContaining("damaged or cut short")
                    .hasMessageNotContaining(directory.toString());
        }
        Random random = new Random(1);
        for (int i = 0; i < Integer.getInteger("mutations", 6); i++) {
            byte[] damaged = (i % 2 == 0 ? whole : select(row, format)).clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            try {
                insert(format, damaged);
            } catch (PenstockException e) {
                assertThat(e.getSuppressed())
                        .as("memory that mutation %d has left", i)
                        .isEmpty();
                assertThat(e.errorCode())
                        .as("mutation %d: %s", i, e.getMessage())
                        .isNotEqualTo(ErrorCode.LOGICAL_ERROR);
            }
        }
    }

    private static String types(byte[] stream) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader reader = new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
            return reader.getVectorSchemaRoot().getSchema().getFields().stream()
                    .map(Object::toString)
                    .collect(joining("\n"));
        }
    }

    private static byte[] sample(String format) throws IOException {
        return Files.readAllBytes(SAMPLES.resolve("row." + format.toLowerCase(Locale.ROOT)));
    }

    private static byte[] select(String query, String format) {
        return engine.run((query + " FORMAT " + format).getBytes(UTF_8));
    }

    private static void insert(String format, byte[] data) {
        engine.run(Bytes.concat(("INSERT INTO t FORMAT " + format + "\n").getBytes(UTF_8), data));
    }
}
