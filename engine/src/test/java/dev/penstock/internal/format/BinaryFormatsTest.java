package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.testing.TestEngine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BinaryFormatsTest {
    private static Messages messages;

    @BeforeAll
    static void start() throws IOException {
        messages = new Messages();
    }

    @AfterAll
    static void stop() {
        messages.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RowBinary",
                "RowBinaryWithNames",
                "Native",
                "RowBinaryWithNamesAndTypes",
                "MsgPack",
                "Avro",
                "JSONCompactColumns"
            })
    void rowsOfEveryTypeAndAnyBytesSurviveAStream(String format) throws IOException {
        Block block = Samples.randomRows(Samples.FIELDS, 300, new Random(2));
        byte[] bytes = Samples.encode(format, Samples.FIELDS, Samples.DEFAULTS, block);

        assertThat(Samples.decodeAll(
                        Samples.decoder(format, Samples.FIELDS, Samples.DEFAULTS), new ByteArrayInputStream(bytes)))
                .isEqualTo(Samples.rows(block));
    }

    /** The decoder reads 4096 bytes first, and the padding moves that edge through the rows. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "RowBinaryWithNamesAndTypes",
                "RowBinaryWithDefaults",
                "Native",
                "MsgPack",
                "Avro",
                "AvroConfluent",
                "Protobuf",
                "ProtobufSingle",
                "ProtobufConfluent"
            })
    void aStreamMayBeSplitAtAnyByte(String format) throws IOException {
        int count = format.matches("Protobuf.+") ? 1 : 2;
        List<List<Object>> rows =
                new ArrayList<>(Samples.rows(Samples.randomRows(Messages.FIELDS, count, new Random(3))));
        rows.set(0, new ArrayList<>(rows.get(0)));
        rows.get(0).set(1, Bytes.EMPTY);
        int length = messages.encode(format, Block.ofRows(Messages.FIELDS, rows)).length;
        Decoder decoder = messages.decoder(format);

        for (int padding = 4090 - length; padding < Math.min(4096, 4500 - length); padding++) {
            rows.get(0).set(1, Bytes.of("x".repeat(padding)));
            byte[] bytes = messages.encode(format, Block.ofRows(Messages.FIELDS, rows));

            assertThat(Samples.decodeAll(decoder, new ByteArrayInputStream(bytes)))
                    .isEqualTo(rows);
        }
    }

    @ParameterizedTest
    @CsvSource({"null, zstandard", "deflate, snappy", "snappy, deflate", "zstd, null"})
    void avrosOwnLibraryReadsOurFilesAndWeReadItsCopies(String ours, String theirs) throws IOException {
        Block block = Samples.randomRows(Messages.FIELDS, 500, new Random(5));
        byte[] written =
                Samples.encode("Avro", Messages.FIELDS, Samples.settings("output_format_avro_codec", ours), block);
        ByteArrayOutputStream copy = new ByteArrayOutputStream();

        try (DataFileStream<Object> file =
                        new DataFileStream<>(new ByteArrayInputStream(written), new GenericDatumReader<>());
                DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            writer.setCodec(CodecFactory.fromString(theirs))
                    .setSyncInterval(2000)
                    .create(file.getSchema(), copy);
            for (Object record : file) {
                writer.append(record);
            }
        }

        // The library keeps a map's entries in a hash table.
        List<Field> ordered = Messages.FIELDS.stream()
                .filter(field -> field.type().kind() != TypeKind.MAP)
                .toList();
        assertThat(Samples.decodeAll(
                        Samples.decoder("Avro", ordered, Samples.DEFAULTS),
                        new ByteArrayInputStream(copy.toByteArray())))
                .isEqualTo(Samples.rows(new Block(
                        ordered.stream()
                                .map(field -> block.column(Messages.FIELDS.indexOf(field)))
                                .toList(),
                        500)));
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/written.csv")
    void theBytesAreThoseThatClickHouseWrites(String format, String hex, @TempDir Path directory) throws IOException {
        try (TestEngine engine = new TestEngine(directory)) {
            Files.writeString(
                    directory.resolve("format_schemas/shapes.proto"),
                    Samples.SCHEMAS.files().read("shapes.proto").orElseThrow());

            String written = HexFormat.of().formatHex(engine.run(("""
                    SELECT toInt8(-33) AS id, 'é' AS name, toDecimal32(-1.5, 2) AS price, toDate(3) AS day,
                        toUUID('00112233-4455-6677-8899-aabbccddeeff') AS key, toIPv6('::1') AS address, toInt128(-2) AS huge,
                        'OUT'::Enum8('IN' = 5, 'OUT' = 6) AS side, [[0, 300], []] AS grid, map('k', 4000000000, '', 0) AS counts,
                        [(true, 1.5), (false, 0)]::Array(Tuple(on Bool, x Float32)) AS points, toNullable(toDateTime64(1.5, 3)) AS other
                    SETTINGS format_schema = 'shapes:Row', output_format_avro_codec = 'null'
                    FORMAT\s""" + format).getBytes(UTF_8)));

            assertThat(written).matches(format.equals("Avro") ? ".+" + hex + ".{32}" : hex);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        5 AS a, '' AS b                                    | 020805
        0 AS a, 'x' AS b                                   | 03120178
        toNullable(0) AS a, NULL::Nullable(String) AS b    | 020800
        arrayJoin([5, 0]) AS a, if(a = 0, 'x', '') AS b    | 02080503120178
        5 AS a, 'x' AS b                                   |
        """, quoteCharacter = '"')
    void onlyOneMemberOfAOneofIsWritten(String row, String hex, @TempDir Path directory) throws IOException {
        try (TestEngine engine = new TestEngine(directory)) {
            Files.writeString(
                    directory.resolve("format_schemas/choice.proto"),
                    "syntax = 'proto3'; message M { oneof v { int64 a = 1; string b = 2; } }");
            byte[] query = ("SELECT " + row + " SETTINGS format_schema = 'choice:M' FORMAT Protobuf").getBytes(UTF_8);

            if (hex == null) {
                assertThatThrownBy(() -> engine.run(query))
                        .hasMessageContaining("both a and b of the Protobuf oneof v");
            } else {
                assertThat(HexFormat.of().formatHex(engine.run(query))).isEqualTo(hex);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Avro    | 1700000000123  | DateTime64(3) | 1700000000123
        Avro    | 1700000000.123 | DateTime      | 1700000000
        Avro    | 1700000000.123 | DateTime64(3) |
        MsgPack | 1700000000.123 | DateTime64(3) |
        MsgPack | 0.29           | Decimal(9, 2) | 29
        MsgPack | 2              | Int32         | 2
        MsgPack | 2.5            | Int32         |
        """)
    void aDoubleGoesIntoAColumnThatHoldsIt(String format, double value, String type, String units) throws IOException {
        List<Field> written = List.of(new Field("x", FloatType.FLOAT64));
        byte[] message =
                Samples.encode(format, written, Samples.DEFAULTS, Block.ofRows(written, List.of(List.of(value))));
        Decoder decoder = Samples.decoder(format, List.of(new Field("x", Parser.type(type))), Samples.DEFAULTS);

        if (units == null) {
            assertThatThrownBy(() -> decoder.decodeMessage(message, 0, message.length))
                    .isInstanceOf(DataException.class)
                    .hasMessageContaining("cannot hold");
        } else {
            decoder.decodeMessage(message, 0, message.length);
            assertThat(decoder.takeBlock().column(0).get(0)).hasToString(units);
        }
    }

    @Test
    void aSchemaOfAnotherTypeNamesItsFormat() throws IOException {
        List<String> formats = List.of("AvroConfluent", "ProtobufConfluent", "JSONConfluent");
        for (String written : formats) {
            byte[] message = messages.encode(written, Samples.randomRows(Messages.FIELDS, 1, new Random(3)));
            assertThat(formats)
                    .filteredOn(format -> !format.equals(written))
                    .allSatisfy(format -> assertThatThrownBy(
                                    () -> messages.decoder(format).decodeMessage(message, 0, message.length))
                            .isInstanceOf(DataException.class)
                            .hasMessageEndingWith("which " + format + " cannot read. Use " + written));
        }
    }

    @Test
    void noNameOrLinkLeadsOutOfTheSchemaDirectory(@TempDir Path root) throws IOException {
        Path directory = Files.createDirectory(root.resolve("format_schemas"));
        Path outside = Files.writeString(root.resolve("outside.proto"), "message Row { optional int64 id = 1; }");
        Files.createSymbolicLink(directory.resolve("link.proto"), outside);
        Files.writeString(directory.resolve("importing.proto"), "import '../outside.proto';");

        for (String file : List.of("../outside", "a/../../outside", outside.toString(), "link", "importing")) {
            assertThatThrownBy(() -> Formats.output("Protobuf")
                            .encoder(
                                    Messages.FIELDS,
                                    Samples.settings("format_schema", file + ":Row"),
                                    OutputStream.nullOutputStream(),
                                    new SchemaSources(directory)))
                    .hasMessageContaining("lies outside format_schemas")
                    .isNotInstanceOf(DataException.class);
        }
    }
}
