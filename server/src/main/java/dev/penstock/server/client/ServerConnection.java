package dev.penstock.server.client;

import static dev.penstock.internal.error.ErrorCode.SESSION_NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.penstock.server.http.ClickHouseHeaders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.OutputStreamRequestContent;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session on a server, kept alive for as long as this is open. It uses Jetty's client because the JDK's reads no
 * response until the request has ended, and drops the tail of one that breaks off: both would hide errors.
 */
public final class ServerConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
    private static final int RENEWALS_IN_A_TIMEOUT = 4;
    private static final int PIECE_BYTES = 64 << 10;

    private final URI url;
    private final Duration sessionTimeout;
    private final String sessionId = UUID.randomUUID().toString();
    private final HttpClient http = new HttpClient();
    private final ReentrantLock sessionInUse = new ReentrantLock();
    private volatile boolean sessionExists;
    private volatile @Nullable CompletableFuture<Void> awaited;

    private ServerConnection(URI url, Duration sessionTimeout) {
        this.url = url;
        this.sessionTimeout = sessionTimeout;
    }

    /**
     * Nothing is sent until the first statement.
     *
     * @param sessionTimeout how long the server keeps the session if this client vanishes
     */
    public static ServerConnection open(URI url, Duration sessionTimeout) throws IOException {
        ServerConnection connection = new ServerConnection(url, sessionTimeout);
        connection.start();
        return connection;
    }

    /** The server's address, without any parameters. */
    public String address() {
        return url.getScheme() + "://" + url.getRawAuthority();
    }

    /** Runs a statement and returns its result. */
    public String query(String statement, String format) throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        execute(new ByteArrayInputStream(statement.getBytes(UTF_8)), format, result);
        return result.toString(UTF_8);
    }

    /** Streams the statement up and its result down, for however long that takes. */
    void execute(InputStream statement, String format, OutputStream output) throws IOException {
        OutputStreamRequestContent body = new OutputStreamRequestContent("text/plain");
        Request request = newRequest().param("default_format", format).body(body);
        ResponseReader reader = new ResponseReader(output);
        sessionInUse.lock();
        try {
            awaited = reader.outcome();
            request.send(reader);
            // Reading the statement can block while the answer is already there.
            http.getExecutor().execute(() -> upload(statement, body.getOutputStream(), reader));
            await(request, reader);
            sessionExists = true;
        } catch (StatementFailedException e) {
            if (reader.headers().contains(ClickHouseHeaders.EXCEPTION_CODE, "" + SESSION_NOT_FOUND.number())) {
                sessionExists = false;
                throw new StatementFailedException(
                        e.getMessage() + "\nThe statement was not run, and what SET and USE did is gone");
            }
            throw e;
        } finally {
            awaited = null;
            sessionInUse.unlock();
        }
    }

    /** Makes the running {@link #execute}, if there is one, hang up and throw. */
    void stopWaiting() {
        CompletableFuture<Void> outcome = awaited;
        if (outcome != null) {
            outcome.completeExceptionally(new InterruptedIOException(
                    "Stopped waiting. The server may still finish the statement, and the session is busy until then"));
        }
    }

    @Override
    public void close() {
        if (sessionExists) {
            touchSession(newRequest().param("close_session", "1"), CLOSE_TIMEOUT);
        }
        try {
            http.stop();
        } catch (Exception e) {
            LOG.debug("The HTTP client did not stop cleanly", e);
        }
    }

    private void start() throws IOException {
        QueuedThreadPool threads = new QueuedThreadPool(16, 2);
        threads.setName("client");
        // A thread that waits for standard input can be neither stopped nor waited for.
        threads.setDaemon(true);
        threads.setStopTimeout(0);
        http.setExecutor(threads);
        http.setConnectTimeout(CONNECT_TIMEOUT.toMillis());
        http.setIdleTimeout(0);
        http.setFollowRedirects(false);
        http.setResponseBufferSize(PIECE_BYTES);
        try {
            http.start();
        } catch (Exception e) {
            throw new IOException("The HTTP client did not start: " + e.getMessage(), e);
        }
        scheduleRenewal();
    }

    private Request newRequest() {
        return http.newRequest(url)
                .method(HttpMethod.POST)
                .param("session_id", sessionId)
                .param("session_timeout", String.valueOf(sessionTimeout.toSeconds()))
                .param("session_check", sessionExists ? "1" : "0");
    }

    /** The body is closed only after the whole statement, so that the server never takes a part for all of it. */
    private static void upload(InputStream statement, OutputStream body, ResponseReader reader) {
        byte[] piece = new byte[PIECE_BYTES];
        try {
            for (int count = read(statement, piece); count >= 0; count = read(statement, piece)) {
                body.write(piece, 0, count);
            }
            body.close();
        } catch (UncheckedIOException e) {
            reader.outcome().completeExceptionally(e);
        } catch (IOException e) {
            LOG.debug("The request has ended, and its response will tell why", e);
        }
    }

    private static int read(InputStream statement, byte[] piece) {
        try {
            return statement.read(piece);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the rows: " + e.getMessage(), e);
        }
    }

    private void await(Request request, ResponseReader reader) throws IOException {
        try {
            reader.outcome().get();
        } catch (InterruptedException e) {
            var unused = request.abort(e);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the server");
        } catch (ExecutionException e) {
            var unused = request.abort(e);
            throw explained(requireNonNull(e.getCause()));
        }
    }

    private IOException explained(Throwable failure) {
        if (failure instanceof ConnectException
                || failure instanceof UnknownHostException
                || failure instanceof SocketTimeoutException) {
            return new IOException(
                    "Cannot reach %s: %s. Start a server with `penstock server`, or give its address with --url"
                            .formatted(address(), failure.getMessage()),
                    failure);
        }
        if (failure instanceof StatementFailedException || failure instanceof InterruptedIOException) {
            return (IOException) failure;
        }
        if (failure instanceof UncheckedIOException) {
            return new IOException(failure.getMessage(), failure);
        }
        return new IOException(
                "The connection to %s broke, so the statement may or may not have run".formatted(address()), failure);
    }

    private void scheduleRenewal() {
        Duration interval = sessionTimeout.dividedBy(RENEWALS_IN_A_TIMEOUT);
        http.getScheduler()
                .schedule(
                        () -> http.getExecutor().execute(() -> {
                            if (sessionExists) {
                                touchSession(newRequest(), interval);
                            }
                            scheduleRenewal();
                        }),
                        interval);
    }

    /** A failure is left for the next statement to find. A session that is in use cannot expire. */
    private void touchSession(Request request, Duration timeout) {
        if (!sessionInUse.tryLock()) {
            return;
        }
        try {
            request.param("query", "SELECT 1")
                    .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .send();
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("Cannot reach the session", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            sessionInUse.unlock();
        }
    }
}
