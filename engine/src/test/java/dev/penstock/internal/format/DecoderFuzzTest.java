package dev.penstock.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every decoder, on damaged messages: whole rows or a DataException. {@code -Dmutations=N} tries more. */
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DecoderFuzzTest {
    private static final int MUTATIONS = Integer.getInteger("mutations", 200);
    private static final List<byte[]> SPLICES = Stream.of(
                    "ffffffffffffffffff01",
                    "feffffff0f",
                    "ffffffff07",
                    "ddffffffff",
                    "dbffffffff",
                    "00",
                    "01",
                    "7b",
                    "5b",
                    "22",
                    "5c",
                    "0a",
                    "653939393939393939")
            .map(HexFormat.of()::parseHex)
            .toList();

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
                "Avro",
                "AvroConfluent",
                "CSV",
                "CSVWithNamesAndTypes",
                "JSONAsString",
                "JSONCompact",
                "JSONCompactColumns",
                "JSONCompactEachRowWithNames",
                "JSONCompactStringsEachRow",
                "JSONConfluent",
                "JSONEachRow",
                "JSONStringsEachRow",
                "LineAsString",
                "MsgPack",
                "Native",
                "Protobuf",
                "ProtobufConfluent",
                "ProtobufSingle",
                "RawBLOB",
                "RowBinary",
                "RowBinaryWithDefaults",
                "RowBinaryWithNamesAndTypes",
                "TSKV",
                "TSV",
                "TSVRaw",
                "Values"
            })
    void aDamagedMessageLeavesNoTraceInTheNext(String format) throws IOException {
        Random random = new Random(format.hashCode());
        Decoder decoder = messages.decoder(format);
        Decoder streamed = messages.decoder(format);
        int refused = 0;
        for (int attempt = 0; attempt < MUTATIONS; ) {
            byte[] good = good(format, random);
            if (!accepts(decoder, good)) {
                assertThat(format).as("only this one cannot escape every value").isEqualTo("TSVRaw");
                continue;
            }
            List<List<Object>> expected = Samples.rows(decoder.takeBlock());
            for (int i = 0; i < 20; i++, attempt++) {
                byte[] bad = mutated(good, random);
                try {
                    boolean accepted = accepts(decoder, bad);
                    refused += accepted ? 0 : 1;
                    int kept = decoder.rowCount();
                    decoder.decodeMessage(good, 0, good.length);
                    List<List<Object>> rows = Samples.rows(decoder.takeBlock());

                    assertThat(rows.subList(accepted ? kept : 0, rows.size())).isEqualTo(expected);
                    stream(streamed, bad);
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError(format + " on " + HexFormat.of().formatHex(bad), e);
                }
            }
        }
        assertThat(refused).isGreaterThanOrEqualTo(format.matches("LineAsString|RawBLOB") ? 0 : MUTATIONS / 10);
    }

    private static byte[] good(String format, Random random) throws IOException {
        Block rows = Samples.randomRows(
                Messages.FIELDS, format.startsWith("Protobuf") && format.length() > 8 ? 1 : 2, random);
        if (!format.equals("Avro")) {
            return messages.encode(format, rows);
        }
        String codec = List.of("null", "null", "deflate", "snappy", "zstd").get(random.nextInt(5));
        return Samples.encode(format, Messages.FIELDS, Samples.settings("output_format_avro_codec", codec), rows);
    }

    private static byte[] mutated(byte[] good, Random random) {
        byte[] bad = good;
        for (int changes = 1 + random.nextInt(3); changes > 0 && bad.length > 0; changes--) {
            int from = random.nextInt(bad.length);
            int source = random.nextInt(good.length);
            byte[] put = switch (random.nextInt(5)) {
                case 0 -> new byte[0];
                case 1 -> SPLICES.get(random.nextInt(SPLICES.size()));
                case 2 -> Arrays.copyOfRange(good, source, Math.min(good.length, source + random.nextInt(12)));
                case 3 -> new byte[] {(byte) (bad[from] ^ (1 << random.nextInt(Byte.SIZE)))};
                default -> new byte[] {Samples.anyByte(random)};
            };
            int to = random.nextInt(10) == 0
                    ? bad.length
                    : Math.min(bad.length, from + (random.nextBoolean() ? put.length : random.nextInt(3)));
            bad = ByteBuffer.allocate(from + put.length + bad.length - to)
                    .put(bad, 0, from)
                    .put(put)
                    .put(bad, to, bad.length - to)
                    .array();
        }
        return bad;
    }

    private static boolean accepts(Decoder decoder, byte[] message) {
        try {
            decoder.decodeMessage(message, 0, message.length);
            return true;
        } catch (DataException e) {
            return false;
        }
    }

    private static void stream(Decoder decoder, byte[] data) throws IOException {
        try {
            Samples.decodeAll(decoder, new ByteArrayInputStream(data));
        } catch (DataException e) {
            assertThat(e).hasMessageMatching("(?s).{20,1000}");
            decoder.takeBlock();
        }
    }
}
