package dev.penstock.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.statement.Reply;
import dev.penstock.server.http.encoding.BodyCompression;
import dev.penstock.server.http.encoding.ResponseCompressor;
import dev.penstock.spi.RowsAndBytes;
import dev.penstock.spi.ServerIdentity;
import dev.penstock.spi.TimeZones;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;

/**
 * A statement's response. The start of a result is held back, so that an early error can still take its place and set
 * the status. Past that the result streams, and an error can only be appended.
 */
final class HttpReply implements Reply, AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 20;
    private static final int TAG_LETTERS = 16;

    private final HttpExchange exchange;
    private final ResultSpillFile spilled;
    private final String tag = randomTag();
    private final long startNanos = System.nanoTime();

    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private BodyCompression compression = BodyCompression.NONE;
    private ResponseCompressor compressor = new ResponseCompressor(compression);
    private long minimumBufferedBytes;
    private RowsAndBytes read = RowsAndBytes.NONE;
    private long totalRowsToRead;
    private long resultRows;
    private long resultBytes;
    private long writtenRows;
    private long writtenBytes;

    HttpReply(HttpExchange exchange, Path spillDirectory) {
        this.exchange = exchange;
        this.spilled = new ResultSpillFile(spillDirectory);
        exchange.headers()
                .put(ClickHouseHeaders.EXCEPTION_TAG, tag)
                .put(ClickHouseHeaders.DISPLAY_NAME, ServerIdentity.HOST_NAME)
                .put(ClickHouseHeaders.TIMEZONE, TimeZones.server().getId());
    }

    /** Sets the compression of the response, whether that is a result or an error. */
    void compress(BodyCompression compression) {
        this.compression = compression;
        compressor = new ResponseCompressor(compression);
        compression.coding().ifPresent(coding -> exchange.headers().put(HttpHeader.CONTENT_ENCODING, coding.token()));
    }

    /** Buffers at least this much of the result, on disk if need be, before the headers are sent. */
    void bufferAtLeast(long bytes) {
        minimumBufferedBytes = bytes;
    }

    @Override
    public OutputStream beginResult(String formatName, String contentType) {
        exchange.headers()
                .put(ClickHouseHeaders.FORMAT, formatName)
                .put(HttpHeader.CONTENT_TYPE, contentType)
                .put(ClickHouseHeaders.TIMEZONE, TimeZones.current().getId());
        return new OutputStream() {
            @Override
            public void write(int value) {
                makeRoom();
                buffer.put((byte) value);
                resultBytes++;
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                for (int done = 0; done < length; ) {
                    makeRoom();
                    int piece = Math.min(length - done, buffer.remaining());
                    buffer.put(bytes, offset + done, piece);
                    resultBytes += piece;
                    done += piece;
                }
            }
        };
    }

    @Override
    public void addResultRows(long rows) {
        resultRows += rows;
    }

    @Override
    public void setRead(RowsAndBytes read, RowsAndBytes total) {
        this.read = read;
        totalRowsToRead = total.rows();
    }

    @Override
    public void addWrittenRows(long rows, long bytes) {
        writtenRows += rows;
        writtenBytes += bytes;
    }

    void succeed() {
        if (!exchange.headersSent()) {
            startStreaming();
        }
        exchange.finish(compressor.last(buffer.flip()));
    }

    void fail(PenstockException error) {
        if (exchange.headersSent()) {
            byte[] marker = ErrorResponses.marker(error, tag).getBytes(UTF_8);
            ByteBuffer last = ByteBuffer.allocate(buffer.position() + marker.length);
            exchange.abort(compressor.last(last.put(buffer.flip()).put(marker).flip()), error);
        } else {
            resultRows = 0;
            resultBytes = 0;
            exchange.headers().put(ClickHouseHeaders.SUMMARY, summary()).remove(ClickHouseHeaders.FORMAT);
            refuse(error);
        }
    }

    private void refuse(PenstockException error) {
        int status = ErrorResponses.status(error.errorCode());
        // Clients do not decompress ClickHouse's blocks in a 401 or a 403, since a proxy may send those.
        boolean denied = status == HttpStatus.UNAUTHORIZED_401 || status == HttpStatus.FORBIDDEN_403;
        exchange.headers()
                .put(ClickHouseHeaders.EXCEPTION_CODE, error.errorCode().number());
        try (ResponseCompressor anew =
                new ResponseCompressor(new BodyCompression(compression.inBlocks() && !denied, compression.coding()))) {
            exchange.finishWithText(
                    status, anew.last(ByteBuffer.wrap(ErrorResponses.text(error).getBytes(UTF_8))));
        }
    }

    @Override
    public void close() {
        spilled.close();
        compressor.close();
    }

    private void makeRoom() {
        if (buffer.hasRemaining()) {
            return;
        }
        if (buffer.capacity() < BUFFER_BYTES) {
            buffer = ByteBuffer.allocate(Math.max(4096, buffer.capacity() * 4)).put(buffer.flip());
            return;
        }
        if (resultBytes < minimumBufferedBytes) {
            spilled.append(buffer.duplicate().flip());
        } else {
            if (!exchange.headersSent()) {
                startStreaming();
            }
            send(buffer.duplicate().flip());
        }
        buffer.clear();
    }

    private void startStreaming() {
        exchange.headers().put(ClickHouseHeaders.SUMMARY, summary());
        spilled.replay(this::send);
    }

    private void send(ByteBuffer piece) {
        exchange.send(compressor.next(piece));
    }

    private String summary() {
        return """
                {"read_rows":"%s","read_bytes":"%s","written_rows":"%s","written_bytes":"%s","total_rows_to_read":"%s",\
                "result_rows":"%s","result_bytes":"%s","elapsed_ns":"%s"}\
                """.formatted(
                        read.rows(),
                        read.bytes(),
                        writtenRows,
                        writtenBytes,
                        totalRowsToRead,
                        resultRows,
                        resultBytes,
                        System.nanoTime() - startNanos);
    }

    private static String randomTag() {
        return new String(
                ThreadLocalRandom.current().ints(TAG_LETTERS, 'a', 'z' + 1).toArray(), 0, TAG_LETTERS);
    }
}
