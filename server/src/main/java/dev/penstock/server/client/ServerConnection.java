package dev.penstock.server.client;

import static dev.penstock.spi.ErrorCode.SESSION_NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import org.eclipse.jetty.client.OutputStreamRequestContent;
import org.eclipse.jetty.client.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session on a server, kept alive for as long as this is open. */
public final class ServerConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
    private static final int RENEWALS_IN_A_TIMEOUT = 4;

    private final HttpTransport transport;
    private final Duration sessionTimeout;
    private final String sessionId = UUID.randomUUID().toString();
    private final ReentrantLock sessionInUse = new ReentrantLock();
    private volatile boolean sessionExists;
    private volatile @Nullable PendingStatement running;

    private ServerConnection(HttpTransport transport, Duration sessionTimeout) {
        this.transport = transport;
        this.sessionTimeout = sessionTimeout;
    }

    /**
     * Nothing is sent until the first statement.
     *
     * @param sessionTimeout how long the server keeps the session if this client vanishes
     */
    public static ServerConnection open(URI url, ClientLogin login, Duration sessionTimeout) throws IOException {
        ServerConnection connection = new ServerConnection(HttpTransport.toPenstock(url, login), sessionTimeout);
        connection.scheduleRenewal();
        return connection;
    }

    /** The server's address, without any parameters. */
    public String address() {
        return transport.address();
    }

    /** Runs a statement and returns its result as TabSeparated. */
    public String query(String statement) throws IOException {
        return query(statement, "TabSeparated");
    }

    public String query(String statement, String format) throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        execute(new ByteArrayInputStream(statement.getBytes(UTF_8)), format, result);
        return result.toString(UTF_8);
    }

    /** As {@link HttpTransport#queryLines}, so it works while the session is busy. */
    List<String> queryLines(String statement) throws IOException {
        return transport.queryLines(statement);
    }

    /** Streams the statement up and its result down, for however long that takes. */
    public void execute(InputStream text, String format, OutputStream output) throws IOException {
        OutputStreamRequestContent body = new OutputStreamRequestContent("text/plain");
        ResponseReader reader = new ResponseReader(output);
        PendingStatement statement = new PendingStatement(transport, reader.outcome());
        Request request = newRequest()
                .param("query_id", statement.id())
                .param("default_format", format)
                .body(body);
        sessionInUse.lock();
        try {
            running = statement;
            request.send(reader);
            // Reading the statement can block while the answer is already there.
            transport.runAsync(() -> statement.upload(text, body.getOutputStream()));
            transport.await(request, reader);
            sessionExists = true;
        } catch (StatementFailedException e) {
            if (e.is(SESSION_NOT_FOUND)) {
                sessionExists = false;
                throw new StatementFailedException(
                        e.getMessage() + "\nThe statement was not run, and what SET and USE did is gone");
            }
            throw e;
        } finally {
            running = null;
            sessionInUse.unlock();
        }
        if (statement.isCancelled()) {
            throw new InterruptedIOException("The statement had finished before it could be cancelled");
        }
    }

    Optional<PendingStatement> running() {
        return Optional.ofNullable(running);
    }

    /** Makes the running {@link #execute}, if there is one, throw. It returns once the server has been told. */
    public void cancel() {
        running().ifPresent(PendingStatement::cancel);
    }

    @Override
    public void close() {
        if (sessionExists) {
            touchSession(newRequest().param("close_session", "1"), CLOSE_TIMEOUT);
        }
        transport.close();
    }

    private Request newRequest() {
        return transport
                .newRequest()
                .param("session_id", sessionId)
                .param("session_timeout", String.valueOf(sessionTimeout.toSeconds()))
                .param("session_check", sessionExists ? "1" : "0");
    }

    private void scheduleRenewal() {
        Duration interval = sessionTimeout.dividedBy(RENEWALS_IN_A_TIMEOUT);
        transport.runLater(
                () -> {
                    if (sessionExists) {
                        touchSession(newRequest(), interval);
                    }
                    scheduleRenewal();
                },
                interval);
    }

    /**
     * Sends a trivial query to renew or close the session. Failures are ignored, since the next statement reports them.
     * A busy session is skipped, because it cannot expire.
     */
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
