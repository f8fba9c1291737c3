package dev.penstock.internal.format;

import static dev.penstock.internal.format.Samples.DEFAULTS;
import static dev.penstock.spi.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka Connect's sink reads a table's columns again only after CANNOT_READ_ALL_DATA. */
class ShortRowsTest {
    private static final Field ID = new Field("id", IntegerType.INT64);

    @ParameterizedTest
    @ValueSource(
            strings = {"Nullable(String)", "Bool", "Enum8('a' = 1)", "Date32", "Decimal(2, 1)", "Tuple(Bool, Bool)"})
    void rowsThatLackAnAddedColumnEndEarly(String type) throws IOException {
        List<List<Object>> ids = LongStream.range(0, 2002)
                .mapToObj(id -> List.<Object>of(id + 1_000_006))
                .toList();
        byte[] rows = Samples.encode("RowBinary", List.of(ID), DEFAULTS, Block.ofRows(List.of(ID), ids));

        assertRefused("RowBinary", List.of(ID, new Field("added", Parser.type(type))), rows, CANNOT_READ_ALL_DATA);
    }

    @Test
    void aFlagForADefaultThatIsOutOfStepEndsEarly() {
        List<Field> fields = List.of(new Field("a", IntegerType.UINT8), new Field("b", IntegerType.UINT8));

        assertRefused("RowBinaryWithDefaults", fields, new byte[] {0, 5, 7}, CANNOT_READ_ALL_DATA);
    }

    @Test
    void aBadValueInWholeRowsKeepsItsOwnError() {
        byte[] rows = new byte[9 * 2000];
        rows[17] = 2;

        assertRefused(
                "RowBinary", List.of(ID, new Field("paid", SimpleType.BOOL)), rows, VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RowBinary", "RowBinaryWithNames", "RowBinaryWithNamesAndTypes", "Native"})
    void aRowThatIsCutAtAnyByteEndsEarly(String format) throws IOException {
        List<Field> fields = Samples.FIELDS.subList(0, 12);
        byte[] row = Samples.encode(format, fields, DEFAULTS, Samples.randomRows(fields, 1, new Random(1)));
        int headerBytes = Samples.encode(format, fields, DEFAULTS).length;

        for (int length = 1; length < row.length; length++) {
            if (length != headerBytes) {
                assertRefused(format, fields, Arrays.copyOf(row, length), CANNOT_READ_ALL_DATA);
            }
        }
    }

    private static void assertRefused(String format, List<Field> fields, byte[] data, ErrorCode code) {
        Decoder decoder = Samples.decoder(format, fields, DEFAULTS);
        assertThatThrownBy(() -> decoder.decodeMessage(data, 0, data.length))
                .isInstanceOfSatisfying(
                        DataException.class, e -> assertThat(e.errorCode()).isEqualTo(code));
        assertThat(decoder.rowCount()).isZero();
        assertThatThrownBy(() -> Samples.decodeAll(decoder, new ByteArrayInputStream(data)))
                .isInstanceOfSatisfying(
                        DataException.class, e -> assertThat(e.errorCode()).isEqualTo(code));
    }
}
