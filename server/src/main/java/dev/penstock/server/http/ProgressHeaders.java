package dev.penstock.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.spi.QueryProgress;
import dev.penstock.spi.RowsAndBytes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends {@code X-ClickHouse-Progress} while a statement runs, which keeps its client from timing out.
 *
 * <p>Jetty sends a response's head in one piece, so these are written to the connection ahead of it. As in ClickHouse,
 * they follow a status of 200, and a later failure shows in {@code X-ClickHouse-Exception-Code}. Jetty's own status line
 * then becomes the value of one more header:
 *
 * <pre>
 * HTTP/1.1 200 OK
 * X-ClickHouse-Progress: {"read_rows":"1000",...}
 * X-Penstock-Status: HTTP/1.1 500 Server Error
 * X-ClickHouse-Exception-Code: 395
 * </pre>
 *
 * <p>Python takes 100 headers, and Node 16 KiB of them. So after the first few they come ever more rarely, and blanks
 * before the next value, which parsers skip, keep the connection busy in between.
 */
final class ProgressHeaders {
    private static final String NAME = ClickHouseHeaders.PROGRESS + ": ";
    private static final int REGULAR_HEADERS = 30;
    private static final Duration SHORTEST_BLANK_INTERVAL = Duration.ofSeconds(1);

    private final Function<ByteBuffer, CompletableFuture<?>> connection;
    private CompletableFuture<?> lastWrite = CompletableFuture.completedFuture(null);
    private Duration lastWriteTime = Duration.ZERO;
    private Duration lastHeaderTime = Duration.ZERO;
    private int headerCount;
    private @Nullable QueryProgress shown;
    private boolean ended;

    /** @param connection starts a write, and does not wait for it */
    ProgressHeaders(Function<ByteBuffer, CompletableFuture<?>> connection) {
        this.connection = connection;
    }

    /** Writes what is due when the query has run for so long. */
    synchronized void show(QueryProgress query, Duration elapsed, Duration interval) {
        Duration silence = elapsed.minus(lastWriteTime);
        if (ended || !lastWrite.isDone() || silence.compareTo(interval) < 0) {
            return;
        }
        if (headerCount < REGULAR_HEADERS || elapsed.compareTo(lastHeaderTime.plus(lastHeaderTime.dividedBy(2))) >= 0) {
            lastWrite = write((shown == null ? "HTTP/1.1 200 OK\r\n" + NAME : "") + value(query) + "\r\n" + NAME);
            shown = query;
            headerCount++;
            lastHeaderTime = elapsed;
            lastWriteTime = elapsed;
        } else if (silence.compareTo(SHORTEST_BLANK_INTERVAL) >= 0) {
            lastWrite = write(" ");
            lastWriteTime = elapsed;
        }
    }

    /** Ends the progress headers. Jetty may write the real response once the returned future is complete. */
    synchronized CompletableFuture<?> end() {
        QueryProgress query = shown;
        if (query != null && !ended) {
            lastWrite = lastWrite.thenCompose(unused -> write(value(query) + "\r\nX-Penstock-Status: "));
        }
        ended = true;
        return lastWrite;
    }

    private CompletableFuture<?> write(String text) {
        return connection.apply(US_ASCII.encode(text));
    }

    private static String value(QueryProgress query) {
        RowsAndBytes read = query.read();
        RowsAndBytes written = query.written();
        return """
                {"read_rows":"%s","read_bytes":"%s","written_rows":"%s","written_bytes":"%s","total_rows_to_read":"%s",\
                "elapsed_ns":"%s"}\
                """.formatted(
                        read.rows(),
                        read.bytes(),
                        written.rows(),
                        written.bytes(),
                        query.toRead().rows(),
                        query.elapsed().toNanos());
    }
}
