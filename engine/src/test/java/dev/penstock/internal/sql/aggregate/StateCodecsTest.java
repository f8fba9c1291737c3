package dev.penstock.internal.sql.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryStateFormat;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.parse.Parser;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each line of the resource has a type, and the bytes that ClickHouse 26.7 wrote for a state of it. */
class StateCodecsTest {
    private static final String STATES = "/clickhouse-states.tsv";

    @ParameterizedTest
    @CsvFileSource(resources = STATES, delimiter = '\t', maxCharsPerColumn = 10_000)
    void aStateIsWrittenAsClickHouseWroteIt(String type, String hex) {
        ValueCodec codec = codec(type, false);
        BinaryOutput output = new BinaryOutput();

        codec.write(read(codec, HexFormat.of().parseHex(hex)), output);

        assertThat(HexFormat.of().formatHex(output.toByteArray())).isEqualTo(hex);
    }

    @ParameterizedTest
    @CsvFileSource(resources = STATES, delimiter = '\t', maxCharsPerColumn = 10_000)
    void aDamagedStateIsRefusedOrCanBeWrittenAgain(String type, String hex) {
        ValueCodec codec = codec(type, false);
        byte[] whole = HexFormat.of().parseHex(hex);
        assertThatThrownBy(() -> read(codec, Arrays.copyOf(whole, whole.length - 1)))
                .isInstanceOf(DataException.class);

        Random random = new Random(1);
        for (int i = 0; i < 200; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            Object state;
            try {
                state = read(codec, damaged);
            } catch (DataException refused) {
                continue;
            }
            BinaryOutput output = new BinaryOutput();
            codec.write(state, output);
            assertThat(output.size()).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "AggregateFunction(uniqExact, String)",
                "AggregateFunction('0.1', uniq, UInt64)",
                "AggregateFunction(sumOrNull, UInt64)",
                "AggregateFunction(sumMap, Array(String), Array(UInt8))"
            })
    void aStateWithoutACodecIsRefusedByName(String type) {
        assertThatThrownBy(() -> codec(type, true)).hasMessageContaining(type + " in Native is not supported");
    }

    private static ValueCodec codec(String type, boolean isNative) {
        return BinaryStateFormat.of(Parser.type(type), isNative);
    }

    private static Object read(ValueCodec codec, byte[] bytes) {
        BinaryInput input = new BinaryInput();
        input.reset(bytes, 0, bytes.length);
        return codec.read(input);
    }
}
