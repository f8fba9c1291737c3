package dev.penstock.internal.format;

import java.util.ArrayList;
import dev.penstock.internal.column.Block;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import dev.penstock.internal.column.Bytes;
import org.junit.jupiter.params.provider.CsvSource;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.type.Field;
import java.nio.file.Files;
import dev.penstock.internal.format.registry.Formats;
import java.io.IOException;
import dev.penstock.internal.type.Kind;
import java.util.List;
import java.io.OutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import java.nio.file.Path;
import java.util.Random;
import dev.penstock.internal.format.schema.SchemaSources;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.ValueSource;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class BinaryFormatsTest {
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
    @ValueSource(strings = {"RowBinary", "RowBinaryWithNames", "RowBinaryWithNamesAndTypes", "MsgPack", "Avro", "JSONCompactColumns"})
    void rowsOfEveryTypeAndAnyBytesSurviveAStream(String format) throws IOException {
        Block block = Samples.randomRows(Samples.FIELDS, 300, new Random(2));
        byte[] bytes = Samples.encode(format, Samples.FIELDS, Samples.DEFAULTS, block);

        assertThat(Samples.decodeAll(Samples.decoder(format, Samples.FIELDS, Samples.DEFAULTS), new ByteArrayInputStream(bytes)))
                .isEqualTo(Samples.rows(block));
    }

    /** The decoder reads 4096 bytes first, and the padding moves that edge through the rows. */
    @ParameterizedTest
    @ValueSource(
            strings = {"RowBinaryWithNamesAndTypes", "RowBinaryWithDefaults", "MsgPack", "Avro", "AvroConfluent", "Protobuf", "ProtobufSingle", "ProtobufConfluent"})
    void aStreamMayBeSplitAtAnyByte(String format) throws IOException {
        int count = format.matches("Protobuf.+") ? 1 : 2;
        List<List<Object>> rows = new ArrayList<>(Samples.rows(Samples.randomRows(Messages.FIELDS, count, new Random(3))));
        rows.set(0, new ArrayList<>(rows.get(0)));
        rows.get(0).set(1, Bytes.EMPTY);
        int length = messages.encode(format, Block.ofRows(Messages.FIELDS, rows)).length;
        Decoder decoder = messages.decoder(format);

        for (int padding = 4090 - length; padding < Math.min(4096, 4500 - length); padding++) {
            rows.get(0).set(1, Bytes.of("x".repeat(padding)));
            byte[] bytes = messages.encode(format, Block.ofRows(Messages.FIELDS, rows));

            assertThat(Samples.decodeAll(decoder, new ByteArrayInputStream(bytes))).isEqualTo(rows);
        }
    }

    @ParameterizedTest
    @CsvSource({"null, zstandard", "deflate, snappy", "snappy, deflate", "zstd, null"})
    void avrosOwnLibraryReadsOurFilesAndWeReadItsCopies(String ours, String theirs) throws IOException {
        Block block = Samples.randomRows(Messages.FIELDS, 500, new Random(5));
        byte[] written = Samples.encode("Avro", Messages.FIELDS, Samples.settings("output_format_avro_codec", ours), block);
        ByteArrayOutputStream copy = new ByteArrayOutputStream();

        try (DataFileStream<Object> file = new DataFileStream<>(new ByteArrayInputStream(written), new GenericDatumReader<>());
                DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            writer.setCodec(CodecFactory.fromString(theirs)).setSyncInterval(2000).create(file.getSchema(), copy);
            for (Object record : file) {
                writer.append(record);
            }
        }

        // The library keeps a map's entries in a hash table.
        List<Field> ordered = Messages.FIELDS.stream().filter(field -> field.type().kind() != Kind.MAP).toList();
        assertThat(Samples.decodeAll(Samples.decoder("Avro", ordered, Samples.DEFAULTS), new ByteArrayInputStream(copy.toByteArray())))
                .isEqualTo(Samples.rows(new Block(
                        ordered.stream().map(field -> block.column(Messages.FIELDS.indexOf(field))).toList(), 500)));
    }

    @Test
    void noNameOrLinkLeadsOutOfTheSchemaDirectory(@TempDir Path root) throws IOException {
        Path directory = Files.createDirectory(root.resolve("format_schemas"));
        Path outside = Files.writeString(root.resolve("outside.proto"), "message Row { optional int64 id = 1; }");
        Files.createSymbolicLink(directory.resolve("link.proto"), outside);
        Files.writeString(directory.resolve("importing.proto"), "import '../outside.proto';");

        for (String file : List.of("../outside", "a/../../outside", outside.toString(), "link", "importing")) {
            assertThatThrownBy(() -> Formats.output("Protobuf")
                            .encoder(
                                    Messages.FIELDS,
                                    Samples.settings("format_schema", file + ":Row"),
                                    OutputStream.nullOutputStream(),
                                    new SchemaSources(directory)))
                    .hasMessageContaining("lies outside format_schemas")
                    .isNotInstanceOf(DataException.class);
        }
    }
}
