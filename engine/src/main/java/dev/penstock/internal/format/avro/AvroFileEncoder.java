package dev.penstock.internal.format.avro;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ColumnSlot;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Writes an Avro container file. */
public final class AvroFileEncoder extends BinaryEncoder {
    /** Keeps a block of rows that take no bytes within what a reader admits. */
    private static final int MAXIMUM_BLOCK_ROWS = 65_536;

    private final AvroCodec codec;
    private final byte[] marker = new byte[AvroFileHeader.MARKER_BYTES];
    private final byte[] header;
    private final long blockBytes;
    private final BinaryOutput file = new BinaryOutput();
    private int pendingRows;

    private AvroFileEncoder(List<ColumnSlot> slots, AvroWriters.Encoding row, Settings settings, OutputStream output) {
        super(slots, row.writer(), output);
        ThreadLocalRandom.current().nextBytes(marker);
        String codecName = settings.get(FormatSettings.AVRO_CODEC);
        codec = codecName.equals("zstd")
                ? AvroCodec.ZSTANDARD
                : AvroCodec.named(codecName).orElseThrow();
        AvroFileHeader.write(row.schema().toString(), codec, file);
        file.write(marker);
        header = file.toByteArray();
        blockBytes = settings.get(FormatSettings.AVRO_BLOCK_BYTES);
    }

    public static Encoder of(EncoderContext context) {
        List<ColumnSlot> slots = ColumnSlot.of(context.fields());
        return new AvroFileEncoder(slots, AvroWriters.row(slots), context.settings(), context.output());
    }

    @Override
    protected void endRow() throws IOException {
        if (++pendingRows == MAXIMUM_BLOCK_ROWS || pending.size() >= blockBytes) {
            endBlock();
        }
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        endBlock();
    }

    @Override
    public boolean restart() {
        file.write(header);
        return true;
    }

    private void endBlock() throws IOException {
        if (pendingRows > 0) {
            byte[] block = codec.compress(pending.toByteArray());
            file.zigzag(pendingRows);
            file.zigzag(block.length);
            file.write(block);
            file.write(marker);
            pending.truncate(0);
            pendingRows = 0;
        }
        file.drainTo(output);
    }
}
