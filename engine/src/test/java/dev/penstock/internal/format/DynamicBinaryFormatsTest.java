package dev.penstock.internal.format;

import static dev.penstock.internal.format.Samples.DEFAULTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON, Dynamic and Variant in RowBinary and Native, against bytes that ClickHouse wrote. */
class DynamicBinaryFormatsTest {
    /** @param isExact false where ClickHouse's bytes depend on the order of a hash table, or on values that are gone */
    record Sample(String type, String format, Settings settings, boolean isExact, String text, String hex) {
        byte[] bytes() {
            return HexFormat.of().parseHex(hex);
        }

        List<Field> fields() {
            return List.of(new Field("x", Parser.type(type)));
        }

        List<List<Object>> decode(byte[] data) throws IOException {
            return Samples.decodeAll(Samples.decoder(format, fields(), settings), new ByteArrayInputStream(data));
        }

        @Override
        public String toString() {
            return type + " in " + format;
        }
    }

    static Stream<Sample> samples() throws IOException {
        return Resources.readLines(Resources.getResource("dynamic-binary-formats.txt"), UTF_8).stream()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split(" \\| ", -1))
                .map(cells -> new Sample(
                        cells[0],
                        cells[1],
                        DEFAULTS.with(Splitter.on(' ')
                                .omitEmptyStrings()
                                .splitToStream(cells[2])
                                .collect(Collectors.toMap(name -> name, name -> "1"))),
                        cells[3].equals("exact"),
                        cells[4],
                        cells[5]));
    }

    @ParameterizedTest
    @MethodSource("samples")
    void bytesAreClickHouses(Sample sample) throws IOException {
        List<List<Object>> rows = sample.decode(sample.bytes());
        Block block = Block.ofRows(sample.fields(), rows);
        assertThat(new String(Samples.encode("Values", sample.fields(), DEFAULTS, block), UTF_8))
                .isEqualTo(sample.text());
        byte[] written = Samples.encode(sample.format(), sample.fields(), sample.settings(), block);
        assertThat(sample.decode(written)).isEqualTo(rows);
        if (sample.isExact()) {
            assertThat(HexFormat.of().formatHex(written)).isEqualTo(sample.hex());
        }
    }

    @ParameterizedTest
    @MethodSource("samples")
    void damagedBytesGiveRowsOrAClearError(Sample sample) throws IOException {
        Random random = new Random(sample.bytes().length);
        for (int i = Integer.getInteger("mutations", 40); i > 0; i--) {
            byte[] damaged = sample.bytes();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(random.nextBoolean() ? 0x31 : 0x100);
            try {
                Block block = Block.ofRows(sample.fields(), sample.decode(damaged));
                Samples.encode("JSONEachRow", sample.fields(), DEFAULTS, block);
                Samples.encode(sample.format(), sample.fields(), sample.settings(), block);
            } catch (DataException e) {
                assertThat(e.errorCode()).isNotEqualTo(ErrorCode.LOGICAL_ERROR);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1e2b2001", "1e"})
    void endlessNestingIsRefused(String level) {
        Sample sample = new Sample("Dynamic", "RowBinary", DEFAULTS, false, "", level.repeat(10_000));
        assertThatThrownBy(() -> sample.decode(sample.bytes()))
                .isInstanceOf(DataException.class)
                .hasMessageMatching(".*(64 deep|100 levels).*");
    }

    @Test
    void aColumnOfAnotherTypeIsConverted() throws IOException {
        assertThat(converted("String", "'12'", "Dynamic")).isEqualTo("{\"x\":\"12\"}");
        assertThat(converted("String", "'12'", "Variant(String, UInt8)")).isEqualTo("{\"x\":12}");
        assertThat(converted("Array(Nullable(UInt8))", "[1,NULL]", "Array(Dynamic)"))
                .isEqualTo("{\"x\":[1,null]}");
        assertThat(converted("Dynamic", "7", "Variant(String, UInt8)")).isEqualTo("{\"x\":7}");
        assertThat(converted("Variant(String, UInt8)", "7", "Float64")).isEqualTo("{\"x\":7}");
        assertThat(converted("JSON", "'{\"a\":1,\"b\":2}'", "JSON(a String, SKIP b)"))
                .isEqualTo("{\"x\":{\"a\":\"1\"}}");
    }

    /** Sends a value in Native, and gives it back in JSONEachRow. */
    private static String converted(String sentType, String literal, String targetType) throws IOException {
        List<Field> sent = List.of(new Field("x", Parser.type(sentType)));
        List<Field> target = List.of(new Field("x", Parser.type(targetType)));
        Block given = Block.ofRows(
                sent,
                Samples.decodeAll(Samples.decoder("Values", sent, DEFAULTS), Samples.stream("(" + literal + ")")));
        Block read = Block.ofRows(
                target,
                Samples.decodeAll(
                        Samples.decoder("Native", target, DEFAULTS),
                        new ByteArrayInputStream(Samples.encode("Native", sent, DEFAULTS, given))));
        return new String(Samples.encode("JSONEachRow", target, DEFAULTS, read), UTF_8).strip();
    }
}
