package dev.penstock.server.tcp;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.statement.Reply;
import dev.penstock.server.compression.CompressedBlocks;
import dev.penstock.server.tcp.packet.PacketOutput;
import dev.penstock.server.tcp.packet.PacketOutput.Progress;
import dev.penstock.spi.BlockChannel.BlockKind;
import dev.penstock.spi.BlockChannel.Transfer;
import dev.penstock.spi.RowsAndBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/**
 * The packets that answer one statement. The statement's thread sends the blocks and the last packet, and another thread the
 * progress, so every method holds the lock.
 */
final class TcpReply implements Reply {
    private static final int BUFFER_BYTES = 128 << 10;

    private final PacketOutput output;
    private final Optional<CompressedBlocks.Method> compression;
    private final long startNanos = System.nanoTime();
    private Transfer transfer = Transfer.NONE;
    private RowsAndBytes read = RowsAndBytes.NONE;
    private RowsAndBytes toRead = RowsAndBytes.NONE;
    private RowsAndBytes written = RowsAndBytes.NONE;
    private RowsAndBytes result = RowsAndBytes.NONE;
    private long resultBlocks;
    private boolean hasResult;
    private boolean hasEnded;

    /** The sum of the Progress packets so far, each of which tells only what is new. */
    private Progress told = new Progress(RowsAndBytes.NONE, RowsAndBytes.NONE, RowsAndBytes.NONE, Duration.ZERO);

    TcpReply(OutputStream connection, long revision, Optional<CompressedBlocks.Method> compression) {
        this.output = new PacketOutput(connection, revision, BUFFER_BYTES);
        this.compression = compression;
    }

    synchronized void begin(Transfer kind) {
        transfer = kind;
    }

    /** The blocks go through {@link #sendBlock}, and not through this stream. */
    @Override
    public synchronized OutputStream beginResult(String formatName, String contentType) {
        hasResult = true;
        return OutputStream.nullOutputStream();
    }

    @Override
    public synchronized void addResultRows(long rows) {
        result = result.plus(new RowsAndBytes(rows, 0));
    }

    @Override
    public synchronized void setRead(RowsAndBytes read, RowsAndBytes total) {
        this.read = read;
        toRead = total;
    }

    @Override
    public synchronized void addWrittenRows(long rows, long bytes) {
        written = written.plus(new RowsAndBytes(rows, bytes));
    }

    synchronized void sendBlock(BlockKind kind, ByteBuffer block, int rows) throws IOException {
        if (kind == BlockKind.DATA && rows > 0) {
            result = result.plus(new RowsAndBytes(0, block.remaining()));
            resultBlocks++;
        }
        output.block(kind, block, compression);
    }

    synchronized void sendInsertHeader(ByteBuffer header, Optional<String> tableColumns) throws IOException {
        if (tableColumns.isPresent()) {
            output.tableColumns(tableColumns.get());
        }
        output.block(BlockKind.DATA, header, compression);
        output.flush();
    }

    synchronized void acknowledgeInsertedBlock() throws IOException {
        output.acknowledgeInsertedBlock();
        output.flush();
    }

    /** Also sends the blocks that wait in the buffer, and tells the client that the server is still there. */
    synchronized void sendProgress(RowsAndBytes readSoFar, RowsAndBytes total, RowsAndBytes writtenSoFar)
            throws IOException {
        if (!hasEnded) {
            writeProgress(readSoFar, total, writtenSoFar);
            output.flush();
        }
    }

    synchronized void succeed() throws IOException {
        if (hasResult) {
            output.profileInfo(result, resultBlocks);
        }
        writeProgress(read, toRead, written);
        output.endOfStream();
        end();
    }

    /**
     * A client that cancels a query expects its result simply to end. Any other statement gets the error, since an ordinary end
     * would say that its work is done.
     */
    synchronized void fail(PenstockException error, boolean wasAskedFor) throws IOException {
        if (wasAskedFor && transfer == Transfer.RESULT) {
            output.endOfStream();
        } else {
            output.exception(error);
        }
        end();
    }

    private void end() throws IOException {
        hasEnded = true;
        output.flush();
    }

    private void writeProgress(RowsAndBytes readSoFar, RowsAndBytes total, RowsAndBytes writtenSoFar)
            throws IOException {
        // Older clients fail on a Progress packet while they insert.
        if (transfer == Transfer.INSERTED_DATA) {
            return;
        }
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
        Progress step = new Progress(
                growth(told.read(), readSoFar),
                growth(told.toRead(), total),
                growth(told.written(), writtenSoFar),
                elapsed.minus(told.elapsed()));
        output.progress(step);
        told = new Progress(
                told.read().plus(step.read()),
                told.toRead().plus(step.toRead()),
                told.written().plus(step.written()),
                elapsed);
    }

    private static RowsAndBytes growth(RowsAndBytes before, RowsAndBytes now) {
        return new RowsAndBytes(Math.max(0, now.rows() - before.rows()), Math.max(0, now.bytes() - before.bytes()));
    }
}
