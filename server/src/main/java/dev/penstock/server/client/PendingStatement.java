package dev.penstock.server.client;

import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A statement that is being sent or answered. Any thread may watch it, or cancel it. */
final class PendingStatement {
    private static final Logger LOG = LoggerFactory.getLogger(PendingStatement.class);

    private final HttpTransport transport;
    private final CompletableFuture<Void> outcome;
    private final String id = UUID.randomUUID().toString();

    private final AtomicLong sentBytes = new AtomicLong();
    private boolean sent;
    private boolean cancelled;

    PendingStatement(HttpTransport transport, CompletableFuture<Void> outcome) {
        this.transport = transport;
        this.outcome = outcome;
    }

    /** @param toRead 0 where the server cannot tell */
    record Rows(long read, long toRead, long written) {
        static final Rows NONE = new Rows(0, 0, 0);
    }

    String id() {
        return id;
    }

    long sentBytes() {
        return sentBytes.get();
    }

    synchronized boolean isSent() {
        return sent;
    }

    /**
     * Sends the statement and its rows. The body is closed only after the last byte, so that the server never mistakes
     * part of an INSERT for all of it.
     */
    void upload(InputStream text, OutputStream body) {
        byte[] piece = new byte[HttpTransport.PIECE_BYTES];
        try {
            for (int count = read(text, piece); count >= 0; count = read(text, piece)) {
                body.write(piece, 0, count);
                sentBytes.addAndGet(count);
            }
            // Ctrl-C also kills the program that feeds the rows. That end of input must not commit the INSERT.
            if (markSent()) {
                body.close();
            }
        } catch (UncheckedIOException e) {
            outcome.completeExceptionally(e);
        } catch (IOException e) {
            LOG.debug("The request has ended, and its response will tell why", e);
        }
    }

    /** The statement's counts from system.processes, or zeros while the server does not list it. */
    Rows rows() {
        try {
            return transport
                    .queryLines(
                            "SELECT read_rows, total_rows_approx, written_rows FROM system.processes WHERE query_id = "
                                    + SqlQuoting.string(id))
                    .stream()
                    .map(line -> Stream.of(line.split("\t", -1))
                            .mapToLong(Long::parseUnsignedLong)
                            .toArray())
                    .map(counts -> new Rows(counts[0], counts[1], counts[2]))
                    .findAny()
                    .orElse(Rows.NONE);
        } catch (IOException e) {
            LOG.debug("Cannot see the statement's progress", e);
            return Rows.NONE;
        }
    }

    synchronized boolean isCancelled() {
        return cancelled;
    }

    /**
     * Asks the server to kill the statement, whose response then says whether it was stopped in time. A second call
     * stops waiting for that response.
     */
    void cancel() {
        boolean again = markCancelled();
        if (!isSent()) {
            hangUp("The statement was cancelled");
        } else if (again || !kill()) {
            hangUp("Stopped waiting. The statement may or may not have run");
        }
    }

    private synchronized boolean markSent() {
        sent = !cancelled;
        return sent;
    }

    /** Returns true if the statement had been cancelled before. */
    private synchronized boolean markCancelled() {
        boolean before = cancelled;
        cancelled = true;
        return before;
    }

    private void hangUp(String message) {
        outcome.completeExceptionally(new InterruptedIOException(message));
    }

    /** Sends KILL QUERY, and returns whether the server was running the statement. */
    private boolean kill() {
        try {
            return !transport
                    .queryLines("KILL QUERY WHERE query_id = " + SqlQuoting.string(id))
                    .isEmpty();
        } catch (IOException e) {
            LOG.debug("Cannot kill the statement", e);
            return false;
        }
    }

    private static int read(InputStream text, byte[] piece) {
        try {
            return text.read(piece);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the rows: " + e.getMessage(), e);
        }
    }
}
