package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.testing.TestEngine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NativeTest {
    private static TestEngine engine;

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = new TestEngine(directory);
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/native.csv", delimiter = '|')
    void theBytesAreThoseThatClickHouseWrites(String query, String hex) {
        assertThat(HexFormat.of().formatHex(written(query))).isEqualTo(Objects.requireNonNullElse(hex, ""));
    }

    @ParameterizedTest
    @CsvSource({"54405, ''", "54453, ''", "54454, 00"})
    void theProtocolVersionAddsAPrefixTheZoneAndAByteToEachColumn(int version, String kind) {
        assertThat(HexFormat.of()
                        .formatHex(written(
                                "SELECT toDateTime(1, 'UTC') AS t SETTINGS client_protocol_version = " + version)))
                .isEqualTo("010002ffffffff00" + "0101" + "0174" + "0f"
                        + HexFormat.of().formatHex("DateTime('UTC')".getBytes(UTF_8)) + kind + "01000000");
    }

    @ParameterizedTest
    @ValueSource(ints = {254, 255, 65_534, 65_535})
    void indexesWidenWithTheDictionary(int keys) throws IOException {
        List<Field> fields = List.of(new Field("v", Parser.type("Array(LowCardinality(String))")));
        Block block = Block.ofRows(
                fields,
                List.of(List.of(IntStream.range(0, keys)
                        .mapToObj(key -> Bytes.of("k" + key))
                        .toList())));

        byte[] bytes = Samples.encode("Native", fields, Samples.DEFAULTS, block, block);

        assertThat(Samples.decodeAll(
                                Samples.decoder("Native", fields, Samples.DEFAULTS), new ByteArrayInputStream(bytes))
                        .equals(Collections.nCopies(2, Samples.rows(block).get(0))))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            7 AS v, ['skipped'] AS other                | Decimal(9, 2) DEFAULT 5             | 7
            NULL AS v                                   | UInt8 DEFAULT 5                     | 5
            1 AS n                                      | UInt8 DEFAULT 5                     | 5
            18446744073709551615 AS v                   | Int128                              | 18446744073709551615
            toFloat32(1.5) AS v                         | Nullable(Float64)                   | 1.5
            toDateTime(1, 'Asia/Tokyo') AS v            | DateTime64(3)                       | 1970-01-01 00:00:01.000
            toLowCardinality('b') AS v                  | Enum8('a' = 1, 'b' = 2)             | b
            toFixedString('a', 3) AS v                  | String                              | a
            [] AS v                                     | Array(Array(String))                | []
            [(1, NULL)] AS v                            | Map(String, Nullable(Date))         | {'1':NULL}
            (1, 2)::Tuple(b UInt8, a UInt8) AS v        | Tuple(a Int64, b Int64)             | (2,1)
            """)
    void columnsAreMatchedByNameAndConverted(String sent, String column, String stored) {
        insert(sent, column);

        assertThat(engine.run("SELECT v FROM t FORMAT Raw")).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            arrayJoin([1, 300]) AS v | UInt8        | Row 2: Column v: UInt8 cannot hold 300
            1.5 AS v                 | Int32        | Int32 cannot hold 1.5
            [1] AS v                 | String       | Array(UInt8) cannot become one of String
            1 AS v                   | Array(UInt8) | UInt8 cannot become one of Array(UInt8)
            1 AS w                   | UInt8        | The block has none of the columns, only 'w'
            1 AS v, v                | UInt8        | It is given twice
            """)
    void whatDoesNotFitIsRefused(String sent, String column, String message) {
        assertThatThrownBy(() -> insert(sent, column))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aSmallMessageCannotExpandWithoutBound() {
        BinaryOutput message = new BinaryOutput();
        String type = "LowCardinality(String)";
        int rows = 1 << 16;
        message.varint(1);
        message.varint(rows);
        message.write(new byte[] {1, 'v', (byte) type.length()});
        message.write(type.getBytes(UTF_8));
        List.of(1, 0x600, 1).forEach(word -> message.littleEndian(word, Long.BYTES));
        message.varint(1 << 19);
        message.write(new byte[1 << 19]);
        message.littleEndian(rows, Long.BYTES);
        message.write(new byte[rows]);
        Decoder decoder = Samples.decoder("Native", List.of(new Field("v", SimpleType.STRING)), Samples.DEFAULTS);

        assertThatThrownBy(() -> decoder.decodeMessage(message.bytes(), 0, message.size()))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("limit of 128 MiB");
    }

    private static void insert(String sent, String column) {
        ByteArrayOutputStream statement = new ByteArrayOutputStream();
        statement.writeBytes("INSERT INTO t FORMAT Native\n".getBytes(UTF_8));
        statement.writeBytes(written("SELECT " + sent));
        engine.run("CREATE OR REPLACE TABLE t (n UInt8, v " + column + ") ENGINE = MergeTree ORDER BY n");
        engine.run(statement.toByteArray());
    }

    private static byte[] written(String query) {
        return engine.run((query + " FORMAT Native").getBytes(UTF_8));
    }
}
