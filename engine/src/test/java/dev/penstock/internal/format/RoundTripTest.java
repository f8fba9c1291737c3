package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class RoundTripTest {
    static final List<String> FORMATS = List.of(
            "JSONEachRow",
            "JSONStringsEachRow",
            "JSONCompactEachRowWithNamesAndTypes",
            "CSV",
            "CSVWithNamesAndTypes",
            "TSV",
            "TSVWithNamesAndTypes",
            "TSKV",
            "Values");

    /** How much of a stream a decoder reads at first. */
    private static final int FIRST_READ = 4096;

    @Property(tries = 300, seed = "1")
    void aPrintedValueIsCastBackToItself(@ForAll long seed) {
        Random random = new Random(seed);
        for (Type type : Samples.TYPES.stream().map(Type::bare).toList()) {
            Column column = Column.of(type);
            column.append(Samples.value(type, random));
            BytesColumn text = new BytesColumn();
            ValuePrinters.plain(type).print(column, 0, text);
            text.endValue();

            ValueParsers.forCast(type).parse(text.data(), 0, text.end(0), column);

            assertThat(column.get(1)).as("%s as %s", text.get(0), type).isEqualTo(column.get(0));
        }
    }

    @ParameterizedTest
    @FieldSource("FORMATS")
    void rowsOfEveryTypeAndAnyBytesSurviveAStream(String format) throws IOException {
        Block block = Samples.randomRows(Samples.FIELDS, 300, new Random(2));
        byte[] bytes = Samples.encode(format, Samples.FIELDS, Samples.DEFAULTS, block);

        assertThat(Samples.decodeAll(
                        Samples.decoder(format, Samples.FIELDS, Samples.DEFAULTS), new ByteArrayInputStream(bytes)))
                .isEqualTo(Samples.rows(block));
    }

    @ParameterizedTest
    @FieldSource("FORMATS")
    void aStreamMayBeSplitAtAnyByte(String format) throws IOException {
        List<Field> fields = Stream.concat(Stream.of(new Field("padding", SimpleType.STRING)), Samples.FIELDS.stream())
                .toList();
        List<List<Object>> rows = new ArrayList<>(Samples.rows(Samples.randomRows(fields, 2, new Random(3))));
        rows.set(0, new ArrayList<>(rows.get(0)));
        rows.get(0).set(0, Bytes.of("@"));
        String text =
                new String(Samples.encode(format, fields, Samples.DEFAULTS, Block.ofRows(fields, rows)), ISO_8859_1);
        int at = text.indexOf('@');
        Decoder decoder = Samples.decoder(format, fields, Samples.DEFAULTS);
        assertThat(text.length()).isLessThan(FIRST_READ);

        for (int length = FIRST_READ - text.length(); length <= FIRST_READ - at; length++) {
            String padding = "x".repeat(length);
            rows.get(0).set(0, Bytes.of(padding));
            byte[] bytes = (text.substring(0, at) + padding + text.substring(at + 1)).getBytes(ISO_8859_1);

            assertThat(Samples.decodeAll(decoder, new ByteArrayInputStream(bytes)))
                    .isEqualTo(rows);
        }
    }

    @ParameterizedTest
    @FieldSource("FORMATS")
    void aDamagedMessageGivesWholeRowsOrNoneWhateverLiesAroundIt(String format) throws IOException {
        Random random = new Random(4);
        Settings skipping = Samples.settings("input_format_allow_errors_num", "1000");
        int refused = 0;
        for (int attempt = 0; attempt < 1500; attempt++) {
            int first = random.nextInt(Samples.FIELDS.size() - 1);
            List<Field> fields = Samples.FIELDS.subList(first, first + 2);
            Block block = Samples.randomRows(fields, 2, random);
            byte[] good = Samples.encode(format, fields, Samples.DEFAULTS, block);
            byte[] bad = damaged(good, random);
            Decoder alone = Samples.decoder(format, fields, Samples.DEFAULTS);
            Decoder embedded = Samples.decoder(format, fields, Samples.DEFAULTS);
            // What follows the range is what a cut took away, so a reader that looks too far would succeed.
            byte[] around = new byte[good.length + 64];
            System.arraycopy(good, 0, around, 9, good.length);
            System.arraycopy(bad, 0, around, 9, bad.length);

            boolean accepted = succeeds(() -> alone.decodeMessage(bad, 0, bad.length));
            embedded.decodeMessage(good, 0, good.length);
            assertThat(succeeds(() -> embedded.decodeMessage(around, 9, 9 + bad.length)))
                    .isEqualTo(accepted);
            embedded.decodeMessage(good, 0, good.length);

            List<List<Object>> middle = accepted ? Samples.rows(alone.takeBlock()) : List.of();
            assertThat(Samples.rows(embedded.takeBlock()))
                    .isEqualTo(Stream.of(Samples.rows(block), middle, Samples.rows(block))
                            .flatMap(List::stream)
                            .toList());
            Decoder tolerant = Samples.decoder(format, fields, skipping);
            succeeds(() -> tolerant.decodeStream(new ByteArrayInputStream(bad), 100, Long.MAX_VALUE));
            assertThat(tolerant.rowCount())
                    .isEqualTo(tolerant.takeBlock().column(1).size());
            refused += accepted ? 0 : 1;
        }
        assertThat(refused).isBetween(300, 1499);
    }

    private static byte[] damaged(byte[] good, Random random) {
        if (random.nextInt(4) == 0) {
            return Arrays.copyOf(good, random.nextInt(good.length));
        }
        byte[] bad = good.clone();
        for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
            bad[random.nextInt(bad.length)] =
                    random.nextBoolean() ? Samples.anyByte(random) : good[random.nextInt(good.length)];
        }
        return bad;
    }

    private interface Decoding {
        void run() throws IOException;
    }

    private static boolean succeeds(Decoding decoding) throws IOException {
        try {
            decoding.run();
            return true;
        } catch (DataException e) {
            return false;
        }
    }

    @Test
    void timesAroundEveryChangeOfTheClocksAgreeWithJavaTime() {
        ZoneId zone = ZoneId.of("Australia/Lord_Howe");
        Type type = new DateTimeType(zone);
        ValuePrinter printer = ValuePrinters.plain(type);
        ValueParser parser = ValueParsers.forCast(type);
        for (long seconds = 1_700_000_000L; seconds < 1_740_000_000L; seconds += 1799) {
            var expected = Instant.ofEpochSecond(seconds).atZone(zone);
            LongColumn times = new LongColumn(new long[] {seconds});
            BytesColumn text = new BytesColumn();
            printer.print(times, 0, text);
            text.endValue();
            parser.parse(text.data(), 0, text.end(0), times);

            assertThat(LocalDateTime.parse(text.get(0).toString().replace(' ', 'T')))
                    .isEqualTo(expected.toLocalDateTime());
            assertThat(times.getLong(1))
                    .isEqualTo(expected.withEarlierOffsetAtOverlap().toEpochSecond());
        }
    }
}
