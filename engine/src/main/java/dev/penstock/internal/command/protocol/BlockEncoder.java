package dev.penstock.internal.command.protocol;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.nativeblock.NativeEncoder;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.BlockChannel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends a result to a client of the native protocol: a header, the rows, and then the totals and the extremes. */
public final class BlockEncoder implements Encoder {
    /** Hands over its bytes without a copy. They are valid until the next write. */
    private static final class Buffer extends ByteArrayOutputStream {
        ByteBuffer take() {
            ByteBuffer written = ByteBuffer.wrap(buf, 0, count);
            reset();
            return written;
        }
    }

    private final BlockChannel client;
    private final Buffer buffer = new Buffer();
    private final NativeEncoder encoder;

    private @Nullable Block totals;
    private @Nullable Block extremes;
    private boolean hasSentHeader;

    BlockEncoder(BlockChannel client, List<Field> fields, Settings settings, SchemaSources schemas) {
        this.client = client;
        Settings revised =
                settings.with(Map.of(FormatSettings.PROTOCOL_VERSION.name(), String.valueOf(client.revision())));
        encoder = new NativeEncoder(new EncoderContext(fields, revised, buffer, schemas));
    }

    /** Stands in for whichever format the statement names. */
    public static OutputFormat format(BlockChannel client) {
        return new OutputFormat() {
            @Override
            public String name() {
                return "Native";
            }

            @Override
            public String contentType() {
                return "application/octet-stream";
            }

            @Override
            public Encoder encoder(List<Field> fields, Settings settings, OutputStream unused, SchemaSources schemas) {
                return new BlockEncoder(client, fields, settings, schemas);
            }
        };
    }

    /** The block with no rows that tells the columns. */
    ByteBuffer header() throws IOException {
        encoder.writeHeader();
        return buffer.take();
    }

    @Override
    public void write(Block block) throws IOException {
        sendHeaderOnce();

        send(BlockChannel.BlockKind.DATA, block);
    }

    @Override
    public void addTotals(Block row) {
        totals = row;
    }

    @Override
    public void addExtremes(Block rows) {
        extremes = rows;
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        sendHeaderOnce();
        if (totals != null) {
            send(BlockChannel.BlockKind.TOTALS, totals);
        }
        if (extremes != null) {
            send(BlockChannel.BlockKind.EXTREMES, extremes);
        }
    }

    private void sendHeaderOnce() throws IOException {
        if (!hasSentHeader) {
            hasSentHeader = true;
            client.send(BlockChannel.BlockKind.DATA, header(), 0);
        }
    }

    private void send(BlockChannel.BlockKind kind, Block block) throws IOException {
        if (block.rowCount() > 0) {
            encoder.write(block);
            client.send(kind, buffer.take(), block.rowCount());
        }
    }
}
