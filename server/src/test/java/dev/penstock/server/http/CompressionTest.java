package dev.penstock.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.clickhouse.data.ClickHouseCityHash;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.hash.CityHash128;
import dev.penstock.server.http.encoding.BodyCompression;
import dev.penstock.server.http.encoding.ContentCoding;
import dev.penstock.server.http.encoding.DecompressedBody;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.FaultyServer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class CompressionTest {
    private static final String LARGE = "SELECT number FROM numbers(300000)";
    private static final String LARGE_RESULT =
            IntStream.range(0, 300_000).mapToObj(number -> number + "\n").collect(Collectors.joining());
    private static final byte[] ROWS = "1\n2\n3\n".getBytes(UTF_8);

    private final Sql sql = Fixture.sql();

    @TempDir
    Path directory;

    @Test
    void aBlockIsAsClickHouseWritesIt() throws Exception {
        assertThat(HexFormat.of()
                        .formatHex(send(sql.with("compress", "1").request(), "SELECT 1")
                                .body()))
                .isEqualTo("de79cf087fb635049db816df195b016b820c0000000200000020310a");
        assertThat(send(sql.with("compress", "1").request(), "SELECT 1 WHERE 0").body())
                .isEmpty();
    }

    @Test
    void theChecksumIsThatOfClickHousesLibraryAtEveryLength() {
        byte[] bytes = new byte[700];
        new Random(1).nextBytes(bytes);
        for (int length = 8; length < 690; length++) {
            CityHash128 hash = CityHash128.of(bytes, 3, 3 + length);

            assertThat(new long[] {hash.low(), hash.high()})
                    .isEqualTo(checksum(Arrays.copyOfRange(bytes, 3, 3 + length)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "lz4", "gzip", "deflate", "blocks"})
    void resultsAndErrorsAreCompressedAlike(String coding) throws Exception {
        assertThat(unpack(coding, send(accepting(coding, sql), LARGE).body()).equals(LARGE_RESULT))
                .isTrue();
        assertThat(unpack(
                                coding,
                                send(accepting(coding, sql.with("wait_end_of_query", "1")), LARGE)
                                        .body())
                        .equals(LARGE_RESULT))
                .isTrue();
        assertThat(unpack(
                        coding,
                        send(accepting(coding, sql), "SELECT * FROM missing").body()))
                .startsWith("Code: 60. DB::Exception: ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "lz4", "gzip", "deflate", "blocks"})
    void anErrorInMidStreamIsInsideTheCompression(String coding) throws Exception {
        try (HttpInterface http =
                FaultyServer.failingAtTheEnd(directory, new PenstockException(ErrorCode.ABORTED, "A fault"))) {
            HttpURLConnection connection =
                    (HttpURLConnection) accepting(coding, new Sql(http.url()).with("query", LARGE))
                            .build()
                            .uri()
                            .toURL()
                            .openConnection();
            connection.setRequestProperty("Accept-Encoding", coding);
            ByteArrayOutputStream received = new ByteArrayOutputStream();

            assertThatIOException().isThrownBy(() -> connection.getInputStream().transferTo(received));
            String text = unpack(coding, received.toByteArray());
            assertThat(text.startsWith(LARGE_RESULT)).isTrue();
            assertThat(text.substring(LARGE_RESULT.length()))
                    .startsWith("\r\n__exception__\r\n")
                    .contains("A fault. (ABORTED)")
                    .endsWith("__exception__\r\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gzip, deflate, br, zstd | 1 | zstd
            zstd;q=0, GZIP;q=0.5    | 1 | gzip
            br                      | 1 |
            gzip                    | 0 |
            """)
    void theResponseTakesTheBestCodingThatIsAccepted(String accepted, String enabled, String chosen) {
        Answer answer = Sql.send(sql.with("query", "SELECT 1")
                .with("enable_http_compression", enabled)
                .request()
                .header("Accept-Encoding", accepted));

        assertThat(answer.header("Content-Encoding")).isEqualTo(chosen);
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "lz4", "gzip", "deflate", "lz4 blocks", "zstd blocks", "stored blocks"})
    void aBodyIsStoredOnlyIfItIsWholeAndSound(String coding) throws IOException {
        Sql database = withTable();
        Sql insert = database.with("query", "INSERT INTO t FORMAT CSV");
        byte[] good = pack(coding, ROWS);
        byte[] damaged = good.clone();
        damaged[good.length - 1] ^= 1;
        List<byte[]> bad = new ArrayList<>(List.of(damaged, Arrays.copyOf(good, good.length + 1), ROWS));
        IntStream.range(1, good.length).forEach(length -> bad.add(Arrays.copyOf(good, length)));

        for (byte[] body : bad) {
            assertThat(post(coding, insert, body).errorName())
                    .as(HexFormat.of().formatHex(body))
                    .isIn("CANNOT_DECOMPRESS", "CANNOT_READ_ALL_DATA", "CHECKSUM_DOESNT_MATCH");
        }
        assertThat(post(coding, insert, good).status()).isEqualTo(200);
        assertThat(post(coding, database.with("query", "SELECT sum(n) FROM t"), new byte[0])
                        .text())
                .isEqualTo("6\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "lz4", "gzip", "lz4 blocks"})
    void framesMayFollowEachOther(String coding) throws IOException {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (String piece : List.of("SELECT 1", "", " + 2")) {
            frames.write(pack(coding, piece.getBytes(UTF_8)));
        }

        assertThat(post(coding, sql, frames.toByteArray()).text()).isEqualTo("3\n");
    }

    /** The frame is from the reference implementation of LZ4, with every checksum. */
    @Test
    void linkedLz4BlocksAreReadAndAnyDamageToThemIsSeen() throws IOException {
        byte[] frame = Files.readAllBytes(Path.of("src/test/resources/clients/linked.lz4"));
        assertThat(post("lz4", sql, frame).text()).isEqualTo("140000\n");

        for (int at = 0; at < frame.length; at++) {
            byte[] damaged = frame.clone();
            damaged[at] ^= (byte) (1 << (at % Byte.SIZE));

            assertThatThrownBy(() -> lz4(damaged)).hasMessageStartingWith("Cannot decompress");
        }
    }

    @Test
    void anLz4FrameWithNoChecksumsGivesContentOrAClearError() throws IOException {
        Random random = new Random(1);
        byte[] content =
                LARGE_RESULT.substring(0, 3000).replace("1", "1".repeat(30)).getBytes(UTF_8);
        byte[] frame = pack("lz4", content);
        assertThat(lz4(frame)).isEqualTo(content);

        int refused = 0;
        for (int attempt = 0; attempt < 2000; attempt++) {
            byte[] damaged = frame.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            try {
                lz4(damaged);
            } catch (PenstockException e) {
                assertThat(e.errorCode()).isEqualTo(ErrorCode.CANNOT_DECOMPRESS);
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    private static byte[] lz4(byte[] frames) throws IOException {
        return DecompressedBody.of(
                        new ByteArrayInputStream(frames), new BodyCompression(false, Optional.of(ContentCoding.LZ4)))
                .readAllBytes();
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "lz4", "gzip", "lz4 blocks"})
    void rowBinaryThatLacksAnAddedColumnIsError33(String coding) throws IOException {
        Sql database = withTable();
        database.run("ALTER TABLE t ADD COLUMN added Nullable(String)");
        byte[] twoRows = {6, 0, 0, 0, 7, 0, 0, 0};

        Answer answer = post(coding, database.with("query", "INSERT INTO t FORMAT RowBinary"), pack(coding, twoRows));

        assertThat(answer.header("X-ClickHouse-Exception-Code")).isEqualTo("33");
        assertThat(answer.text()).startsWith("Code: 33.");
    }

    @Test
    void damageBeyondTheEndOfTheRowsIsSeenToo() throws IOException {
        Sql database = withTable();
        byte[] body = pack("gzip", ("INSERT INTO t VALUES (1);" + " ".repeat(3 << 20)).getBytes(UTF_8));
        body[body.length - 6] ^= 1;

        assertThat(post("gzip", database, body).errorName()).isEqualTo("CANNOT_DECOMPRESS");
        assertThat(database.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @ParameterizedTest
    @CsvSource({
        "0x82, 2000000000, TOO_LARGE_SIZE_COMPRESSED",
        "0x82, 60000000, CANNOT_DECOMPRESS",
        "0x90, 6, CANNOT_DECOMPRESS",
        "0x02, 7, CANNOT_DECOMPRESS",
        "0x91, 6, UNKNOWN_COMPRESSION_METHOD"
    })
    void aBlockThatLiesIsRefused(int method, int declaredSize, String error) {
        assertThat(post("blocks", sql, block(method, ROWS, declaredSize)).errorName())
                .isEqualTo(error);
    }

    private Sql withTable() {
        Sql database = sql.with("database", Fixture.newDatabase());
        database.run("CREATE TABLE t (n UInt32) ENGINE = MergeTree ORDER BY n");
        return database;
    }

    private static HttpRequest.Builder accepting(String coding, Sql sql) {
        return coding.equals("blocks")
                ? sql.with("compress", "1").request()
                : sql.request().header("Accept-Encoding", coding);
    }

    private static HttpResponse<byte[]> send(HttpRequest.Builder request, String statement)
            throws IOException, InterruptedException {
        return Sql.HTTP.send(
                request.POST(HttpRequest.BodyPublishers.ofString(statement)).build(),
                HttpResponse.BodyHandlers.ofByteArray());
    }

    private static Answer post(String coding, Sql sql, byte[] body) {
        return Sql.send((coding.endsWith("blocks")
                        ? sql.with("decompress", "1").request()
                        : sql.request().header("Content-Encoding", coding))
                .POST(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    private static byte[] pack(String coding, byte[] content) throws IOException {
        if (coding.endsWith("blocks")) {
            return switch (coding) {
                case "lz4 blocks" ->
                    block(0x82, LZ4Factory.safeInstance().fastCompressor().compress(content), content.length);
                case "zstd blocks" -> block(0x90, Zstd.compress(content), content.length);
                default -> block(0x02, content, content.length);
            };
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream output = switch (coding) {
            case "zstd" -> new ZstdOutputStream(packed).setChecksum(true);
            case "lz4" -> new LZ4FrameOutputStream(packed, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
            case "gzip" -> new GZIPOutputStream(packed);
            default -> new DeflaterOutputStream(packed);
        }) {
            output.write(content);
        }
        return packed.toByteArray();
    }

    private static byte[] block(int method, byte[] payload, int contentSize) {
        byte[] rest = ByteBuffer.allocate(9 + payload.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) method)
                .putInt(9 + payload.length)
                .putInt(contentSize)
                .put(payload)
                .array();
        long[] checksum = checksum(rest);
        return ByteBuffer.allocate(16 + rest.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(checksum[0])
                .putLong(checksum[1])
                .put(rest)
                .array();
    }

    @SuppressWarnings("deprecation")
    private static long[] checksum(byte[] bytes) {
        return ClickHouseCityHash.cityHash128(bytes, 0, bytes.length);
    }

    private static String unpack(String coding, byte[] body) throws IOException {
        InputStream packed = new ByteArrayInputStream(body);
        try (InputStream content = coding.equals("blocks")
                ? DecompressedBody.of(packed, new BodyCompression(true, Optional.empty()))
                : new CompressorStreamFactory()
                        .createCompressorInputStream(
                                Map.of("gzip", "gz", "lz4", "lz4-framed").getOrDefault(coding, coding), packed)) {
            return new String(content.readAllBytes(), UTF_8);
        }
    }
}
