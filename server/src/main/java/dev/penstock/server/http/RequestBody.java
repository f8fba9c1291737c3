package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import dev.penstock.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Blocker;

/** The body as it arrives. Unlike Jetty's own stream, this one can be left half read without failing the request. */
final class RequestBody extends InputStream {
    private final Request request;
    private Content.Chunk chunk = Content.Chunk.EMPTY;
    private boolean wasRead;
    private volatile boolean ended;
    private volatile boolean awaited;

    RequestBody(Request request) {
        this.request = request;
    }

    @Override
    public int read() {
        return fill() ? Byte.toUnsignedInt(chunk.getByteBuffer().get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        return fill() ? chunk.get(target, offset, length) : -1;
    }

    @Override
    public int available() {
        return chunk.remaining();
    }

    boolean wasRead() {
        return wasRead;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Whether a reader is waiting for the client to send more. */
    boolean isAwaited() {
        return awaited;
    }

    /** Gives the current buffer back to Jetty. */
    void release() {
        chunk.release();
        chunk = Content.Chunk.EMPTY;
    }

    private boolean fill() {
        wasRead = true;
        while (!chunk.hasRemaining()) {
            if (chunk.isLast()) {
                ended = true;
                return false;
            }
            release();
            Content.Chunk next = request.read();
            if (next == null) {
                awaitMore();
            } else if (Content.Chunk.isFailure(next)) {
                throw connectionBroken(next.getFailure());
            } else {
                chunk = next;
            }
        }
        return true;
    }

    private void awaitMore() {
        awaited = true;
        try (Blocker.Runnable arrival = Blocker.runnable()) {
            request.demand(arrival);
            arrival.block();
        } catch (IOException e) {
            throw connectionBroken(e);
        } finally {
            awaited = false;
        }
    }

    /**
     * A broken connection must be an error and not an end of stream, or the rows so far would be committed as a whole
     * INSERT.
     */
    private static PenstockException connectionBroken(Throwable cause) {
        return new PenstockException(NETWORK_ERROR, "The request's body broke off: " + cause.getMessage(), cause);
    }
}
