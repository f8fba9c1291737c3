package dev.penstock.server.http;

import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.BearerTokens;
import dev.penstock.server.access.CrossOriginGuard;
import dev.penstock.server.access.JettyConnectors;
import dev.penstock.server.access.JettyLifeCycle;
import dev.penstock.server.access.Logins;
import dev.penstock.server.iceberg.RestCatalog;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.request.RequestThreads;
import dev.penstock.server.request.StatementRunner;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server. It is bound first and served later, so that a taken port fails before any work. */
public final class HttpInterface implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpInterface.class);

    private static final int LONGEST_HEAD_BYTES = 1 << 20;
    private static final int ACCEPT_QUEUE_SIZE = 1024;
    /** Threads beyond those of statements, so that a full server still answers pings and refuses quickly. */
    private static final int SPARE_THREADS = 32;

    private static final long STOP_STEP_MILLIS = 400;

    private final Server server = new Server(threads());
    private final GracefulHandler graceful = new GracefulHandler();
    private final ServerConnector connector;
    private final AccessConfig access;
    private final CrossOriginGuard crossOrigin;

    private HttpInterface(int port, AccessConfig access, Duration idleTimeout) throws IOException {
        InetAddress address = access.listenAddress();
        this.access = access;
        crossOrigin = new CrossOriginGuard(access, address);
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setRequestHeaderSize(LONGEST_HEAD_BYTES);
        // Jetty would take a header from an earlier request of the connection, where Base64 differs only in case.
        configuration.setHeaderCacheCaseSensitive(true);
        // The Iceberg catalog has names in its paths. No path leads to a file, so any character may be escaped.
        configuration.setUriCompliance(UriCompliance.DEFAULT.with(
                "ESCAPED_NAMES",
                UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
        connector = JettyConnectors.add(server, configuration, access.tls());
        // Bind the address that was checked above, since the name might resolve differently a second time.
        connector.setHost(InetAddress.getByAddress(address.getAddress()).getHostAddress());
        connector.setPort(port);
        connector.setAcceptQueueSize(ACCEPT_QUEUE_SIZE);
        connector.setIdleTimeout(idleTimeout.toMillis());
        server.setHandler(graceful);
        server.setErrorHandler(ErrorResponses::answerForJetty);
    }

    /**
     * Takes the port, or a free one for 0.
     *
     * @param idleTimeout how long a client may keep the server waiting; the time that a statement runs does not count
     * @throws BindException if the port is taken
     */
    public static HttpInterface bind(int port, AccessConfig access, Duration idleTimeout) throws IOException {
        HttpInterface http = new HttpInterface(port, access, idleTimeout);
        JettyConnectors.bind(
                http.connector,
                "The server cannot listen on " + access.listenHost() + ":" + port,
                "Stop what uses the port, or choose another");
        return http;
    }

    /**
     * Starts to answer.
     *
     * @param spillDirectory where results that are held back go when they outgrow memory
     */
    public void serve(
            Logins logins,
            ActiveRequests requests,
            StatementRunner runner,
            PageProvider pages,
            RestCatalog catalog,
            BearerTokens tokens,
            Path spillDirectory)
            throws IOException {
        graceful.setHandler(new RequestRouter(
                new AccessFilter(crossOrigin, logins, access.trustedProxies()),
                new StatementEndpoint(requests, runner, spillDirectory),
                pages,
                new IcebergEndpoint(
                        crossOrigin,
                        new IcebergLogins(
                                logins, new HttpLoginThrottling(logins.throttle(), access.trustedProxies()), tokens),
                        requests,
                        catalog)));
        JettyLifeCycle.start(server, "The HTTP server");
    }

    public URI url() {
        return JettyConnectors.url(connector);
    }

    /**
     * Refuses new requests, calls {@code cancel} to end the running statements, and waits briefly for their responses
     * to be sent.
     */
    public void drain(Runnable cancel) {
        CompletableFuture<Void> answered = graceful.shutdown();
        cancel.run();
        try {
            answered.get(STOP_STEP_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.info("Hanging up on {} unfinished requests", graceful.getCurrentRequestCount());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        JettyLifeCycle.stop(server, "The HTTP server");
        connector.close();
    }

    private static QueuedThreadPool threads() {
        ThreadFactory factory = RequestThreads.named("http");
        QueuedThreadPool threads = new QueuedThreadPool(ActiveRequests.LIMIT + SPARE_THREADS, 4) {
            @Override
            public Thread newThread(Runnable work) {
                return factory.newThread(work);
            }
        };
        threads.setStopTimeout(STOP_STEP_MILLIS);
        return threads;
    }
}
