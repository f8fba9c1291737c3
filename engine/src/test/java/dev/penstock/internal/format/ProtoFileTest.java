package dev.penstock.internal.format;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_PROTOBUF_SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.parse.Parser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a {@code .proto} file makes of written rows, and the texts that are refused. The bytes are protoc's own. */
class ProtoFileTest {
    private static final String EDITION = """
            edition = "2023";
            option features.message_encoding = DELIMITED;
            message M {
              message P { int32 x = 1; }
              P delimited = 1; /* a comment */
              repeated int32 expanded = 5 [features = { repeated_field_encoding: EXPANDED }];
              repeated int32 packed = 0x6;
              int32 implicit = 010 [features.field_presence = IMPLICIT, json_name = "\\151" 'm'];
              int32 explicit = 9;
            }""";

    @TempDir
    private Path directory;

    @Test
    void anEditionsFeaturesDecideWhatIsWritten() throws IOException {
        String columns =
                "delimited_x Int32, expanded Array(Int32), packed Array(Int32), implicit Int32, explicit Int32";

        assertThat(write(EDITION, columns, 1L, List.of(4L, 5L), List.of(6L, 7L), 0L, 0L))
                .isEqualTo("0b08010c28042805320206074800");
    }

    @Test
    void decimalsAndDatesAreWrittenAsMessages() throws IOException {
        String text = """
                syntax = "proto3";
                import "confluent/type/decimal.proto";
                import "google/type/date.proto";
                import "google/type/decimal.proto";
                message M { confluent.type.Decimal price = 1; google.type.Date day = 2; google.type.Decimal rate = 5; }""";

        assertThat(write(
                        text,
                        "price Decimal(9, 2), day Date, rate String",
                        BigInteger.valueOf(-1234),
                        LocalDate.of(2024, 2, 29).toEpochDay(),
                        Bytes.of("2.5")))
                .isEqualTo("0a080a02fb2e10091802120708e80f1002181d2a050a03322e35");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        message M { optional int32 a = 08; }                         | line 1, column 32: '08' is no number
        message M { optional int32 a = 1x; }                         | '1x' is no number
        message M { optional int32 a = 4294967297; }                 | out of range
        message M { optional int32 a = 1; optional int32 b = 01; }   | M.b is out of range or taken
        message M { optional int32 a = 1; optional int64 a = 2; }    | M.a is defined twice
        message M { optional string a = 1 [default = "\\d"]; }       | invalid escape
        message M { optional string a = 1 [default = "a]; }          | the string does not end
        message M { optional int32 a = 1; } /* b                     | the comment does not end
        message M { optional int32 a = 1;                            | found the end
        message M { int32 a = 1; }                                   | Is the syntax line missing?
        syntax = "proto3"; message M { required int32 a = 1; }       | cannot be required in proto3
        syntax = "proto3"; message M { int32 a = 1 [default = 2]; }  | proto3 has no defaults
        edition = "2023"; message M { optional int32 a = 1; }        | cannot be optional in an edition
        edition = "2099"; message M { int32 a = 1; }                 | editions 2023 and 2024
        """)
    void whatProtocRefusesIsRefusedWithItsCause(String text, String cause) {
        assertThatThrownBy(() -> write(text, "a Int32", 1L))
                .isInstanceOfSatisfying(
                        PenstockException.class, e -> assertThat(e.errorCode()).isEqualTo(CANNOT_PARSE_PROTOBUF_SCHEMA))
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({"'', message M {", "option a = {, b {", "option a, .b"})
    void nestingHasALimit(String start, String level) {
        assertThatThrownBy(() -> write(start + level.repeat(100_000), "a Int32", 1L))
                .hasMessageContaining("limit of 100 levels");
    }

    @Test
    void aDamagedTextIsReadOrRefusedClearly() {
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            StringBuilder text = new StringBuilder(EDITION);
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(4), String.valueOf(EDITION.charAt(random.nextInt(EDITION.length()))));

            Throwable failure = catchThrowable(() -> write(text.toString(), "explicit Int32", 1L));

            assertThat(failure == null || failure instanceof PenstockException)
                    .as("%s gave %s", text, failure)
                    .isTrue();
        }
    }

    private String write(String text, String columns, Object... row) throws IOException {
        Files.writeString(directory.resolve("m.proto"), text);
        List<Field> fields = ((TupleType) Parser.type("Tuple(" + columns + ")")).fields();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Encoder encoder = Formats.output("ProtobufSingle")
                .encoder(fields, Samples.settings("format_schema", "m:M"), output, new SchemaSources(directory));
        encoder.write(Block.ofRows(fields, List.of(List.of(row))));
        encoder.finish(Duration.ZERO);
        return HexFormat.of().formatHex(output.toByteArray());
    }
}
