package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest {
    @ParameterizedTest
    @ValueSource(strings = {"JSON", "JSONCompact", "JSONStrings", "JSONCompactStrings"})
    void aDocumentIsValidJsonWhateverBytesItsStringsHold(String format) throws IOException {
        Block block = Samples.randomRows(Samples.FIELDS, 50, new Random(5));

        JsonNode document =
                new ObjectMapper().readTree(Samples.encode(format, Samples.FIELDS, Samples.DEFAULTS, block, block));

        assertThat(document.get("meta")).hasSameSizeAs(Samples.FIELDS);
        assertThat(document.get("data")).hasSize(100);
        assertThat(document.get("rows").asInt()).isEqualTo(100);
    }

    @Test
    void aLongTableShowsItsFirstAndLastRowsAcrossBlocks() throws IOException {
        List<Field> fields =
                List.of(new Field("n", IntegerType.INT32), new Field("text", new NullableType(SimpleType.STRING)));
        Block first = Block.ofRows(
                fields, List.of(List.of(-10L, Bytes.of("漢字\nb")), List.of(2L, Bytes.EMPTY), List.of(3L, Bytes.EMPTY)));
        Block second = Block.ofRows(fields, List.of(Arrays.<Object>asList(4L, null)));

        byte[] table = Samples.encode(
                "PrettyCompact", fields, Samples.settings("output_format_pretty_max_rows", "2"), first, second);

        assertThat(new String(table, UTF_8).lines().map(String::stripTrailing))
                .containsExactly(
                        "   ┌───n─┬─text─┐",
                        "1. │ -10 │ 漢字↴│",
                        "   │     │↳b    │",
                        "   ─ ─ ─ ─ ─ ─ ─",
                        "4. │   4 │ ᴺᵁᴸᴸ │",
                        "   └─────┴──────┘",
                        "Showed 2 out of 4 rows.");
    }

    @Test
    void anAliasInAnyCaseGivesTheCanonicalName() {
        assertThat(Formats.output("tsvWithNames").name()).isEqualTo("TabSeparatedWithNames");
    }

    @ParameterizedTest
    @CsvSource({
        "Parquet, NOT_IMPLEMENTED, Parquet is not supported",
        "JSONAsString, FORMAT_IS_NOT_SUITABLE_FOR_OUTPUT, not suitable",
        "JSONEachRaw, UNKNOWN_FORMAT, Maybe you meant JSONEachRow"
    })
    void aFormatThatCannotBeWrittenIsRefusedByName(String name, ErrorCode code, String message) {
        assertThatThrownBy(() -> Formats.output(name))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        error -> assertThat(error.errorCode()).isEqualTo(code));
    }
}
