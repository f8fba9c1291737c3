package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import java.util.Arrays;
import java.util.List;

/**
 * The start of a container file, up to the marker that ends it and each block.
 *
 * @param encoded the bytes, by which the next file with the same header is known without parsing it
 */
record AvroFileHeader(String schema, AvroCodec codec, Bytes encoded) {
    static final int MARKER_BYTES = 16;

    private static final byte[] MAGIC = {'O', 'b', 'j', 1};
    private static final String SCHEMA_KEY = "avro.schema";
    private static final String CODEC_KEY = "avro.codec";
    private static final int MAXIMUM_SCHEMA_BYTES = 1 << 20;

    /**
     * Whether a container file comes next, and not a bare record. Four small numbers can spell the magic bytes, so a
     * message, which is all at hand, must also hold the key of the schema.
     */
    static boolean isNext(TextCursor input, boolean message) {
        for (int i = 0; i < MAGIC.length; i++) {
            if (input.peekAt(input.position() + i) != MAGIC[i]) {
                return false;
            }
        }
        return !message
                || new String(input.bytes(), input.position(), input.end() - input.position(), ISO_8859_1)
                        .contains(SCHEMA_KEY);
    }

    static AvroFileHeader read(BinaryInput input, AvroItemCounts items) {
        int from = input.position();
        for (byte expected : MAGIC) {
            if (input.unsignedByte() != expected) {
                throw new DataException(
                        INCORRECT_DATA,
                        "The data is no Avro container file. For bare records, name their .avsc file in kafka_schema or format_schema. If it starts with a zero and a schema id, use the format AvroConfluent");
            }
        }
        String schema = "";
        AvroCodec codec = AvroCodec.NULL;
        for (int left = items.nextBlockCount(input, false); left > 0; left = items.nextBlockCount(input, false)) {
            for (; left > 0; left--) {
                String key = input.text(input.zigzag());
                int length = input.require(input.zigzag());
                switch (key) {
                    case SCHEMA_KEY -> schema = schema(input, length);
                    case CODEC_KEY -> codec = codec(input, length);
                    default -> input.skip(length);
                }
            }
        }
        return new AvroFileHeader(schema, codec, new Bytes(Arrays.copyOfRange(input.bytes(), from, input.position())));
    }

    private static String schema(BinaryInput input, int length) {
        if (length > MAXIMUM_SCHEMA_BYTES) {
            throw new DataException(INCORRECT_DATA, "The schema in the Avro file is larger than the limit of 1 MiB");
        }
        return input.text(length);
    }

    private static AvroCodec codec(BinaryInput input, int length) {
        int from = input.position();
        return AvroCodec.named(input.text(length))
                .orElseThrow(() -> new DataException(
                        NOT_IMPLEMENTED,
                        "The Avro codec %s is not supported. Write the file with null, deflate, snappy or zstandard"
                                .formatted(Ascii.excerpt(input.bytes(), from, input.position()))));
    }

    static void write(String schema, AvroCodec codec, BinaryOutput output) {
        output.write(MAGIC);
        output.zigzag(2);
        for (String text : List.of(CODEC_KEY, codec.spelling(), SCHEMA_KEY, schema)) {
            byte[] bytes = text.getBytes(UTF_8);
            output.zigzag(bytes.length);
            output.write(bytes);
        }
        output.zigzag(0);
    }
}
