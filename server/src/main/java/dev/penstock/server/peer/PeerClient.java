package dev.penstock.server.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.access.JettyLifeCycle;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.PathRequestContent;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Calls the {@link PeerListener} of other nodes. */
public final class PeerClient implements Peers, AutoCloseable {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(4);

    /** A peer sends nothing while it syncs a received part, so the timeout grows with the part's size at this rate. */
    private static final long SYNCED_BYTES_PER_SECOND = 20 << 20;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final int LONGEST_ANSWER_BYTES = 1000;

    private final HttpClient client = new HttpClient();
    private final ClusterSecret secret;

    public PeerClient(ClusterSecret secret, TlsFiles tls) throws IOException {
        this.secret = secret;
        QueuedThreadPool threads = new QueuedThreadPool(32, 2);
        threads.setName("peer-client");
        threads.setStopTimeout(100);
        client.setExecutor(threads);
        client.setSslContextFactory(tls.forClient());
        client.setFollowRedirects(false);
        client.setConnectTimeout(LONGEST_SILENCE.toMillis());
        client.setResponseBufferSize(BUFFER_BYTES);
        JettyLifeCycle.start(client, "The client for peers");
        // Jetty would otherwise answer a refusal by looking for credentials.
        client.getProtocolHandlers().clear();
    }

    @Override
    public long send(Host peer, PartId id, FileChecksum contents, Path file) throws IOException {
        Request request = request("PUT", peer, partPath(id) + "/" + contents.sizeBytes() + "/" + contents.checksum())
                .idleTimeout(
                        LONGEST_SILENCE.toSeconds() + contents.sizeBytes() / SYNCED_BYTES_PER_SECOND, TimeUnit.SECONDS)
                .body(new PathRequestContent("application/octet-stream", file, BUFFER_BYTES));
        String receipt = text(call(request));
        if (!receipt.matches("[0-9]{1,18}")) {
            throw new IOException(peer.profile().peerUrl() + " gave no receipt");
        }
        return Long.parseLong(receipt);
    }

    @Override
    public InputStream fetch(Host peer, PartId id) throws IOException {
        return call(request("GET", peer, partPath(id)));
    }

    @Override
    public InputStream fetch(Host peer, PartId id, ByteRange range) throws IOException {
        return call(request("GET", peer, partPath(id) + "/" + range.start() + "/" + range.length()));
    }

    @Override
    public void settle(Host peer) throws IOException {
        call(request("POST", peer, "/settle")).close();
    }

    private static String partPath(PartId id) {
        return "/parts/" + id.table() + "/" + id.part();
    }

    private Request request(String method, Host peer, String path) {
        String target = "/" + peer.id() + path;
        return client.newRequest(peer.profile().peerUrl() + target)
                .method(method)
                .idleTimeout(LONGEST_SILENCE.toMillis(), TimeUnit.MILLISECONDS)
                .headers(headers -> headers.put(ClusterSecret.HEADER, secret.sign(method, target, Instant.now())));
    }

    private static InputStream call(Request request) throws IOException {
        InputStreamResponseListener listener = new InputStreamResponseListener();
        request.send(listener);
        Response response;
        try {
            // The idle timeout ends the wait.
            response = listener.get(1, TimeUnit.DAYS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(
                    request.getHost() + ":" + request.getPort() + ": " + Objects.requireNonNullElse(e.getCause(), e),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            Future<Boolean> unused = request.abort(e);
            throw new InterruptedIOException("Interrupted while waiting for a peer");
        }
        if (response.getStatus() == HttpStatus.OK_200) {
            return listener.getInputStream();
        }
        String cause = text(listener.getInputStream());
        throw response.getStatus() == HttpStatus.GONE_410 ? new NoSuchFileException(cause) : new IOException(cause);
    }

    private static String text(InputStream body) throws IOException {
        try (body) {
            return new String(body.readNBytes(LONGEST_ANSWER_BYTES), UTF_8);
        }
    }

    @Override
    public void close() {
        JettyLifeCycle.stop(client, "The client for peers");
    }
}
