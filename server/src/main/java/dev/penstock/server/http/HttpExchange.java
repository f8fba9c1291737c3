package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.spi.ClientConnection;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.QueryProgress;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** One request and its response, as blocking reads and writes. It ends by exactly one finish or abort. */
final class HttpExchange implements ClientConnection {
    private final Request request;
    private final Response response;
    private final Callback callback;
    private final RequestBody body;
    private final EndPoint endPoint;
    private final ProgressHeaders progress;
    private volatile boolean sending;

    HttpExchange(Request request, Response response, Callback callback) {
        this.request = request;
        this.response = response;
        this.callback = callback;
        this.body = new RequestBody(request);
        this.endPoint = request.getConnectionMetaData().getConnection().getEndPoint();
        this.progress = new ProgressHeaders(bytes -> Callback.Completable.with(done -> endPoint.write(done, bytes)));
        // Jetty calls this only while no read or write is pending. The statement is running then, so the connection is
        // not idle.
        request.addIdleTimeoutListener(timeout -> false);
    }

    Request request() {
        return request;
    }

    InputStream body() {
        return body;
    }

    HttpFields.Mutable headers() {
        return response.getHeaders();
    }

    boolean headersSent() {
        return response.isCommitted();
    }

    /** Sends a piece of the response. The first piece takes the headers with it. */
    void send(ByteBuffer bytes) {
        // Without chunks, as for a connection that is to be closed, a result that is cut short would pass for whole.
        if (!headersSent() && isChunkable()) {
            headers().put(HttpHeader.TRANSFER_ENCODING, "chunked");
        }
        endProgress();
        sending = true;
        try {
            Content.Sink.write(response, false, bytes);
        } catch (IOException e) {
            throw new PenstockException(NETWORK_ERROR, "The client stopped reading the result", e);
        } finally {
            sending = false;
        }
    }

    /**
     * Sends nothing while the statement waits for the request's body, so that a silent client still runs into the idle
     * timeout.
     */
    @Override
    public void showProgress(QueryProgress query, Duration interval) {
        if (isChunkable() && !body.isAwaited()) {
            progress.show(query, query.elapsed(), interval);
        }
    }

    private void endProgress() {
        try {
            progress.end().join();
        } catch (CompletionException e) {
            // The next write then fails too, and reports it.
            endPoint.close(e.getCause());
        }
    }

    @Override
    public ClientInfo info() {
        return ClientInfo.http(
                (InetSocketAddress) request.getConnectionMetaData().getRemoteSocketAddress(),
                request.isSecure(),
                new ClientInfo.Http(
                        request.getMethod(),
                        header(HttpHeader.USER_AGENT),
                        header(HttpHeader.REFERER),
                        header(HttpHeader.X_FORWARDED_FOR)));
    }

    private String header(HttpHeader name) {
        return String.join(", ", request.getHeaders().getValuesList(name));
    }

    @Override
    public boolean hasDisconnected() {
        return body.hasEnded() && DisconnectDetector.hasDisconnected(endPoint);
    }

    @Override
    public void stopWaiting() {
        if (sending || body.isAwaited()) {
            endPoint.close();
        }
    }

    /**
     * Sends the last piece, then discards what is left of the request. Many clients read nothing until they have sent
     * everything, and closing on them would reset the connection and lose the response.
     */
    void finish(ByteBuffer bytes) {
        endProgress();
        body.release();
        boolean withheld = !body.wasRead() && request.getHeaders().contains(HttpHeader.EXPECT, "100-continue");
        Callback done = Callback.from(callback::succeeded, this::hangUp);
        response.write(
                true,
                bytes,
                withheld ? done : Callback.from(() -> Content.Source.consumeAll(request, done), this::hangUp));
    }

    void finishWithText(int status, String text) {
        finishWithText(status, ByteBuffer.wrap(text.getBytes(UTF_8)));
    }

    void finish(TextResponse page) {
        response.setStatus(page.status());
        page.headers().forEach(headers()::put);
        finish(ByteBuffer.wrap(page.text().getBytes(UTF_8)));
    }

    /** The text may be compressed. */
    void finishWithText(int status, ByteBuffer text) {
        response.setStatus(status);
        headers().put(HttpHeader.CONTENT_TYPE, "text/plain; charset=UTF-8");
        finish(text);
    }

    void refuse(int status, PenstockException error) {
        headers().put(ClickHouseHeaders.EXCEPTION_CODE, error.errorCode().number());
        finishWithText(status, ErrorResponses.text(error));
    }

    /** Sends these bytes and closes without the final chunk, so that no client takes the response for whole. */
    void abort(ByteBuffer bytes, Throwable cause) {
        body.release();
        Callback done = Callback.from(() -> hangUp(cause), this::hangUp);
        // Jetty ends a chunk only with the next, and clients drop one that has not ended.
        Runnable endChunk = () -> endPoint.write(done, ByteBuffer.wrap(new byte[] {'\r', '\n'}));
        response.write(false, bytes, isChunkable() ? Callback.from(endChunk, this::hangUp) : done);
    }

    private boolean isChunkable() {
        return request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_1_1
                && !HttpMethod.HEAD.is(request.getMethod());
    }

    private void hangUp(Throwable cause) {
        // Jetty logs any other type of failure.
        callback.failed(new EofException(cause));
    }
}
