package dev.penstock.server.tcp.packet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.penstock.PenstockException;
import dev.penstock.server.compression.CompressedBlocks;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.ProtocolRevision;
import dev.penstock.spi.ReleaseVersion;
import dev.penstock.spi.RowsAndBytes;
import dev.penstock.spi.ServerIdentity;
import dev.penstock.spi.TimeZones;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Writes the server's packets for one revision. They leave when the buffer is full, or at {@link #flush}. It is not thread-safe. */
public final class PacketOutput {
    private static final int HELLO = 0;
    private static final int DATA = 1;
    private static final int EXCEPTION = 2;
    private static final int PROGRESS = 3;
    private static final int PONG = 4;
    private static final int END_OF_STREAM = 5;
    private static final int PROFILE_INFO = 6;
    private static final int TOTALS = 7;
    private static final int EXTREMES = 8;
    private static final int TABLES_STATUS_RESPONSE = 9;
    private static final int TABLE_COLUMNS = 11;
    private static final int PROFILE_EVENTS = 14;

    /** A block that is no overflow, is in no bucket, and has no columns and no rows. */
    private static final byte[] EMPTY_BLOCK = {1, 0, 2, -1, -1, -1, -1, 0, 0, 0};

    /** Clients size their buffers for ClickHouse's compressed blocks, which hold this much. */
    private static final int COMPRESSED_PIECE_BYTES = 1 << 20;

    /** What a statement has done since the last Progress packet. */
    public record Progress(RowsAndBytes read, RowsAndBytes toRead, RowsAndBytes written, Duration elapsed) {}

    /** A table that a client asks about. */
    public record QualifiedTable(String database, String table) {}

    private final OutputStream output;
    private final long revision;

    public PacketOutput(OutputStream connection, long revision, int bufferBytes) {
        this.output = new BufferedOutputStream(connection, bufferBytes);
        this.revision = revision;
    }

    public void hello() throws IOException {
        List<Long> version = Splitter.on('.')
                .splitToStream(ReleaseVersion.CLICKHOUSE)
                .map(Long::valueOf)
                .toList();
        varint(HELLO);
        string("Penstock");
        varint(version.get(0));
        varint(version.get(1));
        varint(ProtocolRevision.NEWEST);
        string(TimeZones.server().getId());
        if (ProtocolRevision.DISPLAY_NAME.isIn(revision)) {
            string(ServerIdentity.HOST_NAME);
        }
        if (ProtocolRevision.VERSION_PATCH.isIn(revision)) {
            varint(version.get(2));
        }
        if (ProtocolRevision.PASSWORD_RULES.isIn(revision)) {
            varint(0);
        }
        // The nonce serves a secret between ClickHouse's servers, which is not accepted here.
        if (ProtocolRevision.NONCE.isIn(revision)) {
            output.write(new byte[Long.BYTES]);
        }
    }

    public void block(BlockChannel.BlockKind kind, ByteBuffer block, Optional<CompressedBlocks.Method> compression)
            throws IOException {
        varint(
                switch (kind) {
                    case DATA -> DATA;
                    case TOTALS -> TOTALS;
                    case EXTREMES -> EXTREMES;
                });
        string("");
        for (int from = block.position(); from < block.limit(); from += COMPRESSED_PIECE_BYTES) {
            ByteBuffer piece = block.slice(from, Math.min(COMPRESSED_PIECE_BYTES, block.limit() - from));
            ByteBuffer bytes = compression
                    .map(method -> CompressedBlocks.compress(piece, method))
                    .orElse(piece);
            output.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
    }

    /** Sends nothing to a client that is too old for it. */
    public void tableColumns(String description) throws IOException {
        if (ProtocolRevision.COLUMN_DEFAULTS.isIn(revision)) {
            varint(TABLE_COLUMNS);
            string("");
            string(description);
        }
    }

    /** Newer clients wait for a ProfileEvents packet after each block of an INSERT. It holds no events. */
    public void acknowledgeInsertedBlock() throws IOException {
        if (ProtocolRevision.PROFILE_EVENTS_IN_INSERT.isIn(revision)) {
            varint(PROFILE_EVENTS);
            string("");
            output.write(EMPTY_BLOCK);
        }
    }

    public void progress(Progress step) throws IOException {
        varint(PROGRESS);
        amount(step.read());
        varint(step.toRead().rows());
        if (ProtocolRevision.TOTAL_BYTES.isIn(revision)) {
            varint(step.toRead().bytes());
        }
        if (ProtocolRevision.WRITTEN_ROWS.isIn(revision)) {
            amount(step.written());
        }
        if (ProtocolRevision.ELAPSED_TIME.isIn(revision)) {
            varint(step.elapsed().toNanos());
        }
    }

    public void profileInfo(RowsAndBytes result, long blocks) throws IOException {
        varint(PROFILE_INFO);
        varint(result.rows());
        varint(blocks);
        varint(result.bytes());
        // No LIMIT applied, and no rows came before it. Old clients crash unless the last byte calls that final.
        output.write(new byte[] {0, 0, 1});
    }

    /** Says of each table that it is there and does not lag. The query that follows tells of a table that is missing. */
    public void tablesStatus(List<QualifiedTable> tables) throws IOException {
        varint(TABLES_STATUS_RESPONSE);
        varint(tables.size());
        for (QualifiedTable table : tables) {
            string(table.database());
            string(table.table());
            output.write(0);
        }
    }

    public void exception(PenstockException error) throws IOException {
        varint(EXCEPTION);
        output.write(Ints.toByteArray(Integer.reverseBytes(error.code())));
        string("DB::Exception");
        string("DB::Exception: " + error.getMessage());
        // There is no stack trace, and no nested exception.
        string("");
        output.write(0);
    }

    public void pong() throws IOException {
        varint(PONG);
    }

    public void endOfStream() throws IOException {
        varint(END_OF_STREAM);
    }

    public void flush() throws IOException {
        output.flush();
    }

    private void amount(RowsAndBytes amount) throws IOException {
        varint(amount.rows());
        varint(amount.bytes());
    }

    private void string(String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        varint(bytes.length);
        output.write(bytes);
    }

    private void varint(long value) throws IOException {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            output.write((int) rest | 0x80);
        }
        output.write((int) rest);
    }
}
