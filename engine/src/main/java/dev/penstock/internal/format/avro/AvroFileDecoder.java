package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.CANNOT_DECOMPRESS;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.SchemaReaderCache;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Avro: a container file, which is a header with the schema, and then blocks of records. Where the settings name a
 * schema file, any other input is bare records of that schema.
 */
public final class AvroFileDecoder extends BinaryDecoder {
    /** What the blocks of one message, or one block of a stream, may decompress to. */
    private static final int MESSAGE_MEBIBYTES = 16;

    private static final int STREAM_BLOCK_MEBIBYTES = 64;

    private static final int KEPT_SCHEMAS = 16;

    private record File(AvroFileHeader header, AvroReaders.Plan plan) {}

    private final AvroItemCounts items = new AvroItemCounts();
    private final SchemaReaderCache<String, AvroReaders.Plan> plans = new SchemaReaderCache<>(KEPT_SCHEMAS);
    private final BinaryInput block = new BinaryInput();
    private final @Nullable BareAvroRecords bareRecords;
    private boolean bare;
    private final byte[] marker = new byte[AvroFileHeader.MARKER_BYTES];
    private boolean headerDue;

    /** The container file being read. Until its header has been read, this is still the previous file. */
    private @Nullable File file;

    private int rowsLeft;
    private int decompressedBytes;

    public AvroFileDecoder(DecoderContext context) {
        super(context);
        String schema = settings.get(FormatSettings.SCHEMA);
        bareRecords = BareAvroRecords.isAvroSchema(schema)
                ? new BareAvroRecords(schema, context.schemas().files(), rowSlots, items)
                : null;
    }

    @Override
    protected void begin() {
        headerDue = true;
        bare = false;
        rowsLeft = 0;
        decompressedBytes = 0;

        items.reset();
    }

    @Override
    protected boolean isStepDue() {
        return rowsLeft > 0;
    }

    @Override
    protected void step(BinaryInput data) {
        if (!message) {
            items.reset();
            decompressedBytes = 0;
        }
        if (bareRecords != null && (bare || (headerDue && !AvroFileHeader.isNext(input, message)))) {
            readBare(bareRecords.reader(rowCount() == 0), data);
            return;
        }
        if (headerDue || file == null) {
            readHeader(data);
            return;
        }
        if (rowsLeft == 0) {
            readBlock(file, data);
        } else {
            readRow(file.plan().row(), block);
            rowsLeft--;
        }
        if (rowsLeft == 0 && block.remaining() > 0) {
            throw new DataException(
                    INCORRECT_DATA, "A block of the Avro file has " + block.remaining() + " bytes after its last row");
        }
    }

    /** A message is one record. More bytes are most likely fields of another schema, and must not pass for a row. */
    private void readBare(BinaryReader reader, BinaryInput data) {
        bare = true;
        int from = data.position();
        readRow(reader, data);
        if (data.remaining() > 0 && (message || data.position() == from)) {
            throw new DataException(
                    INCORRECT_DATA,
                    "%d bytes are left after the Avro record. Check that the schema file holds the schema that it was written with"
                            .formatted(data.remaining()));
        }
    }

    private void readHeader(BinaryInput data) {
        if (file == null || !data.take(file.header().encoded().array())) {
            AvroFileHeader header = AvroFileHeader.read(data, items);
            file = new File(header, plans.get(header.schema(), this::plan));
        }
        System.arraycopy(data.bytes(), data.skip(marker.length), marker, 0, marker.length);
        headerDue = false;
    }

    private AvroReaders.Plan plan(String schema) {
        return AvroReaders.plan(AvroSchemas.parse(schema), rowSlots, items);
    }

    /** The input's buffer stays as it is until the next block is asked for, so a block can be read in place. */
    private void readBlock(File current, BinaryInput data) {
        long count = data.zigzag();
        int length = data.require(data.zigzag());
        int from = data.skip(length);
        if (!Arrays.equals(data.bytes(), data.skip(marker.length), data.position(), marker, 0, marker.length)) {
            throw new DataException(INCORRECT_DATA, "A block of the Avro file does not end with the file's marker");
        }
        AvroCodec codec = current.header().codec();
        if (codec == AvroCodec.NULL) {
            block.reset(data.bytes(), from, from + length);
        } else {
            byte[] plain = decompress(codec, data.bytes(), from, length);
            decompressedBytes += plain.length;
            block.reset(plain, 0, plain.length);
        }
        rowsLeft = items.checkCount(count, block, current.plan().isEmpty());
    }

    private byte[] decompress(AvroCodec codec, byte[] bytes, int from, int length) {
        int mebibytes = message ? MESSAGE_MEBIBYTES : STREAM_BLOCK_MEBIBYTES;
        try {
            return codec.decompress(bytes, from, length, (mebibytes << 20) - decompressedBytes)
                    .orElseThrow(() -> new DataException(
                            CANNOT_DECOMPRESS,
                            "The Avro %s decompresses to more than the limit of %d MiB. Write smaller ones"
                                    .formatted(message ? "message" : "block", mebibytes)));
        } catch (IOException e) {
            throw new DataException(
                    CANNOT_DECOMPRESS,
                    "Cannot decompress a block of the Avro file with " + codec.spelling() + ": " + e.getMessage());
        }
    }
}
