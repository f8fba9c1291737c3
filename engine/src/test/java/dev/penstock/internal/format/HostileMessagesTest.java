package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.google.common.base.Strings;
import com.sun.management.ThreadMXBean;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.sql.parse.Parser;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xerial.snappy.Snappy;

/** Small messages that ask for much memory, time or stack are refused, as messages and as streams. */
@Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HostileMessagesTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final String HUGE = "feffffff0f";
    private static final Map<String, Type> TYPES = Map.of(
            "text",
            SimpleType.STRING,
            "array",
            new ArrayType(new NullableType(IntegerType.INT64)),
            "map",
            new MapType(SimpleType.STRING, IntegerType.INT64),
            "number",
            IntegerType.INT64);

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
    @CsvSource({
        "RowBinary, text, ffffffff07, impossible length",
        "RowBinary, text, ffffff1f, ends too soon",
        "RowBinary, array, ffffffffffffffffff01, impossible length",
        "RowBinary, map, ffffff1f, ends too soon",
        "RowBinary, text, ffffffffffffffffffff01, more than 64 bits",
        "RowBinaryWithNames, text, ffffffff07, impossible length",
        "RowBinaryWithNamesAndTypes, text, 01ffffffff07, impossible length",
        "RowBinaryWithDefaults, array, 00ffffffff07, impossible length",
        "MsgPack, text, dbffffffff, impossible length",
        "MsgPack, array, dd03ffffff, ends too soon",
        "MsgPack, map, df7fffffff, impossible length",
        "MsgPack, text, c97fffffff01, extension of type 1",
        "Avro, text, 4f626a01feffffff0f, impossible length",
        "Avro, text, 4f626a0102feffffff0f, impossible length",
        "AvroConfluent, text, 000000000102feffffff0f, impossible length",
        "Protobuf, text, ffffffff07, impossible length",
        "ProtobufSingle, text, 12ffffffff07, impossible length",
        "ProtobufSingle, text, 7affffff1f, ends too soon",
        "ProtobufConfluent, text, 0000000002feffffff0f, message indexes",
        "ProtobufConfluent, text, 00000000020012ffffffff07, impossible length"
    })
    void aLengthIsNotBelieved(String format, String column, String hex, String expected) {
        assertRefused(format, column, HexFormat.of().parseHex(hex), expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'string' | text | 1 | " + HUGE + " | impossible length",
                "'long' | number | 4000000000 | 02 | impossible length",
                "'null' | number | 4000000000 | '' | take no bytes",
                "{'type':'array','items':'long'} | array | 1 | " + HUGE + " | impossible length",
                "{'type':'array','items':'null'} | array | 1 | " + HUGE + " | take no bytes",
                "{'type':'array','items':'null'} | array | 1 | ffffffffffffffffff0100 | take no bytes",
                "{'type':'array','items':'null'} | array | 2 | feff0700feff0700 | take no bytes",
                "{'type':'map','values':'null'} | map | 1 | " + HUGE + " | impossible length",
                "{'type':'fixed','name':'F','size':2000000000} | text | 1 | 00 | impossible length"
            },
            quoteCharacter = '"')
    void anAvroCountIsNotBelieved(String type, String column, long rows, String hex, String expected) {
        byte[] file = avro(
                "{'name':'name','type':" + type + "}",
                "null",
                rows,
                HexFormat.of().parseHex(hex.replace("'", "")));

        assertThatThrownBy(() -> decoder("Avro", column).decodeMessage(file, 0, file.length))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(expected);
    }

    @Test
    void anAvroValueThatIsSkippedIsBoundedToo() {
        String kept = ",{'name':'name','type':'long'}";
        String emptyRecords = "{'name':'a','type':{'type':'array','items':{'type':'record','name':'E','fields':[]}}}";
        assertRefused(
                "Avro",
                "number",
                avro(emptyRecords + kept, "null", 1, HexFormat.of().parseHex(HUGE)),
                "take no bytes");
        assertRefused(
                "Avro", "number", avro("{'name':'self','type':'R'}" + kept, "null", 1, new byte[1]), "nests deeper");
        byte[] list = "\2".repeat(100_000).getBytes(UTF_8);
        assertRefused(
                "Avro", "number", avro("{'name':'next','type':['null','R']}" + kept, "null", 1, list), "nests deeper");
        assertRefused(
                "Avro", "number", avro("[".repeat(100_000), "null", 1, new byte[1]), "Cannot parse the Avro schema");
    }

    @Test
    void anAvroSchemaThatDoublesAtEachLevelCostsNothing() {
        String type = "{'type':'record','name':'E0','fields':[]}";
        for (int level = 1; level <= 100; level++) {
            type = "{'type':'record','name':'E%d','fields':[{'name':'a','type':%s},{'name':'b','type':'E%d'}]}"
                    .formatted(level, type, level - 1);
        }
        byte[] file =
                avro("{'name':'tree','type':" + type + "},{'name':'name','type':'long'}", "null", 1, new byte[] {14});
        Decoder decoder = decoder("Avro", "number");

        decoder.decodeMessage(file, 0, file.length);

        assertThat(Samples.rows(decoder.takeBlock())).containsExactly(List.of(7L));
    }

    @Test
    void aCompressedAvroBlockIsNotBelieved() {
        String field = "{'name':'name','type':'long'}";
        assertRefused(
                "Avro",
                "number",
                avro(field, "snappy", 1, HexFormat.of().parseHex("ffffffff07000000000000")),
                "damaged");
        // A frame that declares a window, or a content, of 1 GiB.
        assertRefused(
                "Avro",
                "number",
                avro(field, "zstandard", 1, HexFormat.of().parseHex("28b52ffd00a009000000")),
                "Cannot decompress");
        assertRefused(
                "Avro",
                "number",
                avro(field, "zstandard", 1, HexFormat.of().parseHex("28b52ffda00000004009000000")),
                "Cannot decompress");
        assertRefused("Avro", "number", avro(field, "xz", 1, new byte[1]), "codec 'xz' is not supported");
    }

    @Test
    void aCompressedAvroArrayHasALimit() {
        BinaryOutput block = new BinaryOutput();
        block.zigzag(5_000_000);
        byte[] packed = Zstd.compress(Arrays.copyOf(block.bytes(), block.size() + 5_000_001));
        byte[] file = avro("{'name':'name','type':{'type':'array','items':'long'}}", "zstandard", 1, packed);

        assertThatThrownBy(() -> decoder("Avro", "array").decodeMessage(file, 0, file.length))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("limit of 4194304 elements");
    }

    @Test
    void aCompressedAvroMessageHasALimit() throws IOException {
        byte[] zeros = new byte[17 << 20];
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream stream = new DeflaterOutputStream(deflated, new Deflater(1, true))) {
            stream.write(zeros);
        }
        byte[] snapped = Snappy.compress(zeros);
        Map.of(
                        "deflate",
                        deflated.toByteArray(),
                        "zstandard",
                        Zstd.compress(zeros),
                        "snappy",
                        Arrays.copyOf(snapped, snapped.length + 4))
                .forEach((codec, block) -> {
                    byte[] file = avro("{'name':'name','type':'long'}", codec, zeros.length, block);

                    assertThatThrownBy(() -> decoder("Avro", "number").decodeMessage(file, 0, file.length))
                            .isInstanceOf(DataException.class)
                            .hasMessageContaining("limit of 16 MiB");
                });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "JSONEachRow | {\"other\":",
                "JSONEachRow | {\"name\":",
                "JSONStringsEachRow | {\"other\":",
                "JSONAsString | {\"name\":",
                "JSONCompactEachRow | [",
                "JSONCompact | {\"data\":[[",
                "JSONCompact | {\"meta\":[{\"other\":",
                "JSONCompactColumns | [["
            })
    void jsonCannotNestWithoutEnd(String format, String start) {
        for (String nested : List.of(
                "[".repeat(100_000) + "]".repeat(100_000), "{\"a\":".repeat(100_000) + 1 + "}".repeat(100_000))) {
            assertRefused(format, "text", (start + nested + "}").getBytes(UTF_8), "nested deeper than the limit");
        }
    }

    @Test
    void otherFormatsCannotNestWithoutEndEither() {
        assertRefused(
                "MsgPack", "array", HexFormat.of().parseHex("91".repeat(100_000)), "array cannot be read as Int64");
        assertRefused("ProtobufSingle", "text", HexFormat.of().parseHex("7b".repeat(100_000)), "ends too soon");
        assertRefused(
                "JSONConfluent", "text", ("\0\0\0\0\3{\"a\":" + "[".repeat(100_000)).getBytes(UTF_8), "nested deeper");
    }

    /** Each piece stands for a row, or an element, of 10 kB. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        JSONEachRow    | Nullable(FixedString(10000))                         |            | {}      |
        CSV            | Nullable(FixedString(10000))                         |            | a\\r\\n |
        Protobuf       | Nullable(FixedString(10000))                         |            | \\0     |
        JSONEachRow    | Tuple(Array(Array(Nullable(FixedString(10000)))))    | {"name":[[ | [null], | []]]}
        JSONEachRow    | Map(String, FixedString(10000))                      | {"name":{  | "":"",  | "":""}}
        TSV            | Array(Nullable(FixedString(10000)))                  | [          | NULL,   | NULL]
        RowBinary      | Array(Nullable(FixedString(10000)))                  | \\220\\116 | \\1     |
        MsgPack        | Array(Nullable(FixedString(10000)))                  | \\334\\47\\20 | \\300 |
        """)
    void whatOneMessageBecomesHasALimit(String format, String type, String start, String piece, String end) {
        String text = Strings.nullToEmpty(start) + piece.repeat(10_000) + Strings.nullToEmpty(end);
        assertTooLarge(format, "name", type, text.translateEscapes().getBytes(ISO_8859_1));
    }

    @Test
    void whatAnAvroOrProtobufArrayBecomesHasALimit() {
        String symbols = "{'type':'enum','name':'E','symbols':['%s']}".formatted("s".repeat(1000));
        byte[] array = Arrays.copyOf(HexFormat.of().parseHex("c09a0c"), 3 + 100_000 + 1);

        assertTooLarge(
                "Avro",
                "name",
                "String",
                avro("{'name':'name','type':" + symbols + "}", "null", 100_000, new byte[100_000]));
        assertTooLarge(
                "Avro",
                "name",
                "Array(String)",
                avro("{'name':'name','type':{'type':'array','items':" + symbols + "}}", "null", 1, array));
        assertTooLarge(
                "ProtobufSingle",
                "points",
                "Array(Tuple(x Float32, wide FixedString(10000)))",
                HexFormat.of().parseHex("c2b80200".repeat(10_000)));
        assertRefused(
                "Avro",
                "text",
                avro("{'name':'name','type':" + symbols.replace("ss", "sss") + "}", "null", 1, new byte[1]),
                "limit of 1024 bytes");
    }

    @Test
    void theErrorsOfSkippedRowsAreNotAllKept() {
        byte[] message = "x\n".repeat(1000).getBytes(UTF_8);

        assertThat(decoder("CSV", "number").decodeMessageSkipping(message, 0, message.length, 1000))
                .hasSize(100);
        assertThatThrownBy(() -> decoder("CSV", "number").decodeMessageSkipping(message, 0, message.length, 999))
                .isInstanceOf(DataException.class);
    }

    /** It cannot be skipped as one bad row, and the rows of an earlier message stay. */
    private static void assertTooLarge(String format, String column, String type, byte[] message) {
        Decoder decoder = Samples.decoder(format, List.of(new Field(column, Parser.type(type))), messages.settings());
        byte[] earlier = format.equals("JSONEachRow") ? "{}".getBytes(UTF_8) : new byte[0];
        decoder.decodeMessage(earlier, 0, earlier.length);
        int rows = decoder.rowCount();

        assertThatThrownBy(() -> decoder.decodeMessageSkipping(message, 0, message.length, Long.MAX_VALUE))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("The message takes more than the limit of 64 MiB");
        decoder.decodeMessage(earlier, 0, earlier.length);
        assertThat(decoder.takeBlock().column(0).size()).isEqualTo(2 * rows);
    }

    private static void assertRefused(String format, String column, byte[] data, String expected) {
        assertThatThrownBy(() -> Samples.decodeAll(decoder(format, column), new ByteArrayInputStream(data)))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(expected);
        Decoder decoder = decoder(format, column);
        long allocated = THREADS.getCurrentThreadAllocatedBytes();
        assertThatThrownBy(() -> decoder.decodeMessage(data, 0, data.length))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(expected);
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - allocated).isLessThan(2 << 20);
    }

    private static Decoder decoder(String format, String column) {
        return Samples.decoder(format, List.of(new Field("name", TYPES.get(column))), messages.settings());
    }

    /** A container file of one block. The record is named R, and its fields are written with single quotes. */
    private static byte[] avro(String fields, String codec, long rows, byte[] block) {
        BinaryOutput file = new BinaryOutput();
        file.write("Obj\1\4".getBytes(UTF_8));
        String schema = ("{'type':'record','name':'R','fields':[" + fields + "]}").replace('\'', '"');
        for (String text : List.of("avro.schema", schema, "avro.codec", codec)) {
            file.zigzag(text.length());
            file.write(text.getBytes(UTF_8));
        }
        file.write(new byte[1 + 16]);
        file.zigzag(rows);
        file.zigzag(block.length);
        file.write(block);
        file.write(new byte[16]);
        return Arrays.copyOf(file.bytes(), file.size());
    }
}
