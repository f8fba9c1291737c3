package dev.penstock.internal.format;

import static dev.penstock.internal.format.Samples.DEFAULTS;
import static dev.penstock.internal.format.Samples.decodeAll;
import static dev.penstock.internal.format.Samples.decoder;
import static dev.penstock.internal.format.Samples.settings;
import static dev.penstock.internal.format.Samples.stream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.format.registry.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecoderTest {
    private static final List<Field> FIELDS =
            List.of(new Field("id", IntegerType.UINT8), new Field("price", FloatType.FLOAT64));
    private static final List<Field> TEXT = List.of(new Field("text", SimpleType.STRING));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            JSONEachRow  | {"id":1}~{"id":256}    | Row 2: Column id: UInt8 cannot hold '256'
            JSONEachRow  | {"id":1,"price":"1,5"} | Write a decimal point and no grouping
            Values       | (1,2),(-1,2)           | Row 2: Column id: UInt8 cannot hold '-1'
            CSV          | 1;2.5;3                | set format_csv_delimiter = ';'
            CSV          | "1";"2";"3"            | set format_csv_delimiter = ';'
            CSVWithNames | key;cost~1;2           | set format_csv_delimiter = ';'
            CSV          | Sales~1,2              | input_format_csv_skip_first_lines
            CSVWithNames | Sales~key,cost~1,2     | input_format_csv_skip_first_lines
            CSV          | 1,2,5                  | decimal commas
            CSV          | key,cost~1,2           | WithNames
            TSV          | 1,2                    | use the format CSV
            """)
    void anErrorNamesThePlaceAndTheLikelyCause(String format, String lines, String expected) {
        assertThatThrownBy(() -> decodeAll(decoder(format, FIELDS, DEFAULTS), stream(lines.replace('~', '\n'))))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(expected);
    }

    @Test
    void anErrorShowsOnlyTheStartOfALongValue() {
        assertThatThrownBy(() -> send(decoder("CSV", FIELDS, DEFAULTS), "1," + "x".repeat(100_000)))
                .message()
                .startsWith("Column price: Cannot parse 'xxx")
                .hasSizeLessThan(200);
    }

    @Test
    void aMessageHasAHeaderOnlyIfItsFormatSaysSo() {
        Decoder plain = decoder("CSV", TEXT, DEFAULTS);
        send(plain, "text\na");
        Decoder named = decoder("CSVWithNames", FIELDS, DEFAULTS);
        send(named, "price,id\n2.5,1");
        send(named, "");
        send(named, "id,price\n2,0.5");

        assertThat(plain.rowCount()).isEqualTo(2);
        assertThat(Samples.rows(named.takeBlock())).containsExactly(List.of(1L, 2.5), List.of(2L, 0.5));
    }

    @Test
    void anEmptyMessageIsNoRowEvenAsABlob() {
        Decoder decoder = decoder("RawBLOB", TEXT, DEFAULTS);
        send(decoder, "");

        assertThat(decoder.rowCount()).isZero();
    }

    @Test
    void skippingKeepsTheOtherRowsOfAMessageUntilTooManyAreBad() {
        Decoder decoder = decoder("JSONEachRow", FIELDS, DEFAULTS);
        byte[] message = "{\"id\":1}\n{\"id\":2,\"price\":\n{\"id\":3}\n{\"id\":\"x\"}\n{\"id\":5}".getBytes(UTF_8);

        assertThatThrownBy(() -> decoder.decodeMessageSkipping(message, 0, message.length, 1))
                .isInstanceOf(DataException.class);
        assertThat(decoder.decodeMessageSkipping(message, 0, message.length, 2)).hasSize(2);
        assertThat(Samples.rows(decoder.takeBlock()))
                .extracting(row -> row.get(0))
                .containsExactly(1L, 3L, 5L);
    }

    @Test
    void aRepeatedTimeIsKeptApartFromOneThatDiffersInAnyPart() {
        Decoder decoder = decoder("JSONEachRow", List.of(new Field("at", DateTimeType.DATE_TIME)), DEFAULTS);
        List<String> times = List.of(
                "2024-01-01T00:00:00",
                "2024-01-01T00:00:00",
                "2025-01-01T00:00:00",
                "2025-01-02T00:00:00",
                "2025-01-02T00:00:01");
        times.forEach(time -> send(decoder, "{\"at\":\"" + time + "\"}"));

        assertThat(Samples.rows(decoder.takeBlock()))
                .extracting(row -> row.get(0))
                .isEqualTo(times.stream()
                        .map(time -> Instant.parse(time + "Z").getEpochSecond())
                        .toList());
    }

    @Test
    void onlyWhatIsNoLiteralIsComputedAndItsNullLeavesTheFieldOut() {
        List<String> computed = new ArrayList<>();
        Decoder decoder = Formats.input("Values")
                .decoder(
                        List.of(new InputField("id", IntegerType.UINT8, true)),
                        DEFAULTS,
                        Samples.expressions(expression -> {
                            computed.add(expression.toString());
                            return computed.size() == 1 ? Long.valueOf(7) : null;
                        }),
                        Samples.SCHEMAS);
        send(decoder, "(1), /* ) */ (300 - f('),', [1, 2])) (nullIf(1, 1)), (DEFAULT);");

        assertThat(computed).containsExactly("300 - f('),', [1, 2])", "nullIf(1, 1)");
        assertThat(Samples.rows(decoder.takeBlock()))
                .containsExactly(List.of(1L, 0L), List.of(7L, 0L), List.of(0L, 1L), List.of(0L, 1L));
    }

    @Test
    void anEndlessStreamComesInBlocksOfTheSizeAskedFor() throws IOException {
        Decoder decoder = decoder("LineAsString", TEXT, DEFAULTS);
        InputStream lines = endless("", "a line\n");

        for (int block = 0; block < 3; block++) {
            assertThat(decoder.decodeStream(lines, 50_000, Long.MAX_VALUE)).isTrue();
            assertThat(Samples.rows(decoder.takeBlock())).hasSize(50_000).allMatch(List.of(Bytes.of("a line"))::equals);
        }
        assertThat(decoder.decodeStream(lines, Integer.MAX_VALUE, 100_000)).isTrue();
        assertThat(decoder.sizeBytes()).isBetween(100_000L, 110_000L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            JSONEachRow | {"text":"  | x | longer than the limit of 64 MiB
            JSONEachRow | {"other":  | [ | nested deeper than the limit of 1000
            CSV         | a          | , | more than the limit of 100000 values
            """)
    void anEndlessRowIsRefusedAtAStatedLimit(String format, String start, String repeated, String expected) {
        assertThatThrownBy(() -> decodeAll(decoder(format, TEXT, DEFAULTS), endless(start, repeated)))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(expected);
    }

    @Test
    void aShareOfAStreamsRowsMayBeBad() throws IOException {
        Settings settings = settings("input_format_allow_errors_ratio", "0.25");

        assertThat(decodeAll(decoder("CSV", FIELDS, settings), stream("1,1\n2,2\n3,3\nx,4\n5,5")))
                .hasSize(4);
        assertThatThrownBy(() -> decodeAll(decoder("CSV", FIELDS, settings), stream("1,1\n2,2\n3,3\nx,4\nx,5")))
                .hasMessageStartingWith("Row 5");
    }

    private static void send(Decoder decoder, String message) {
        byte[] bytes = message.getBytes(UTF_8);
        decoder.decodeMessage(bytes, 0, bytes.length);
    }

    private static InputStream endless(String start, String repeated) {
        byte[] piece = repeated.getBytes(UTF_8);
        return new SequenceInputStream(stream(start), new InputStream() {
            private int next;

            @Override
            public int read() {
                next = next == piece.length ? 0 : next;
                return piece[next++];
            }

            @Override
            public int read(byte[] bytes, int from, int length) {
                for (int i = 0; i < length; i++) {
                    bytes[from + i] = (byte) read();
                }
                return length;
            }
        });
    }
}
