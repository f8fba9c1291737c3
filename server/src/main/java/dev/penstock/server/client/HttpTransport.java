package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.penstock.server.access.JettyLifeCycle;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLHandshakeException;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.StringRequestContent;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Requests to one server, as one user. It uses Jetty's client because the JDK's reads no response until the request has
 * ended, and drops the tail of one that breaks off: both would hide errors.
 */
public final class HttpTransport implements AutoCloseable {
    static final int PIECE_BYTES = 64 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(HttpTransport.class);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration SIDE_QUERY_TIMEOUT = Duration.ofSeconds(10);

    private final URI url;
    private final ClientLogin login;
    private final Advice advice;
    private final HttpClient http = new HttpClient();

    /** What errors tell the user to do about a server that does not answer, and which option names its issuer. */
    private record Advice(String ifUnreachable, String issuerOption) {}

    public static HttpTransport toPenstock(URI url, ClientLogin login) throws IOException {
        return new HttpTransport(
                url,
                login,
                new Advice("Start a server with `penstock server`, or give its address with --url", "--ca"));
    }

    public static HttpTransport toClickHouse(URI url, ClientLogin login) throws IOException {
        return new HttpTransport(url, login, new Advice("Give ClickHouse's HTTP port with --from", "--from-ca"));
    }

    private HttpTransport(URI url, ClientLogin login, Advice advice) throws IOException {
        this.advice = advice;
        this.url = url;
        this.login = login;
        QueuedThreadPool threads = new QueuedThreadPool(16, 2);
        threads.setName("client");
        // A thread that waits for standard input can be neither stopped nor waited for.
        threads.setDaemon(true);
        threads.setStopTimeout(0);
        http.setExecutor(threads);
        http.setSslContextFactory(login.tls().forClient());
        http.setConnectTimeout(CONNECT_TIMEOUT.toMillis());
        http.setIdleTimeout(0);
        http.setFollowRedirects(false);
        http.setResponseBufferSize(PIECE_BYTES);
        JettyLifeCycle.start(http, "The HTTP client");
        // This handler would hold back a 401 until the whole request has been sent.
        http.getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
        // With a decoder Jetty would ask for gzip, which is slower than sending plain bytes over a local network.
        http.getContentDecoderFactories().clear();
    }

    /** The server's address, without any parameters. */
    String address() {
        return url.getScheme() + "://" + url.getRawAuthority();
    }

    Request newRequest() {
        Request request = http.newRequest(url).method(HttpMethod.POST);
        // The URL may have credentials of its own among its parameters.
        return login.user().equals(ClientLogin.DEFAULT.user())
                        && login.password().isEmpty()
                ? request
                : request.headers(headers -> headers.put(HttpHeader.AUTHORIZATION, login.authorization()));
    }

    /** Runs a short statement outside any session, and returns the lines of its result, unescaped. */
    List<String> queryLines(String statement) throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        send(
                newRequest()
                        .param("default_format", "TabSeparatedRaw")
                        .timeout(SIDE_QUERY_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS),
                statement,
                result);
        return result.toString(UTF_8).lines().toList();
    }

    /** Runs a statement outside any session, and streams its result for however long that takes. */
    public void query(String statement, OutputStream result) throws IOException {
        send(newRequest(), statement, result);
    }

    private void send(Request request, String statement, OutputStream result) throws IOException {
        ResponseReader reader = new ResponseReader(result);
        request.body(new StringRequestContent(statement, UTF_8)).send(reader);
        await(request, reader);
    }

    /** Whether the server turns the user and the password away. */
    public boolean isRefused() throws IOException {
        try {
            queryLines("SELECT 1");
            return false;
        } catch (StatementFailedException e) {
            return e.is(ErrorCode.REQUIRED_PASSWORD) || e.is(ErrorCode.AUTHENTICATION_FAILED);
        }
    }

    void await(Request request, ResponseReader reader) throws IOException {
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

    void runAsync(Runnable work) {
        http.getExecutor().execute(work);
    }

    void runLater(Runnable work, Duration delay) {
        http.getScheduler().schedule(() -> runAsync(work), delay);
    }

    @Override
    public void close() {
        try {
            http.stop();
        } catch (Exception e) {
            LOG.debug("The HTTP client did not stop cleanly", e);
        }
    }

    private IOException explained(Throwable failure) {
        if (failure instanceof ConnectException
                || failure instanceof UnknownHostException
                || failure instanceof SocketTimeoutException) {
            return new IOException(
                    "Cannot reach %s: %s. %s".formatted(address(), failure.getMessage(), advice.ifUnreachable()),
                    failure);
        }
        if (failure instanceof SSLHandshakeException && failure.getCause() instanceof CertificateException) {
            return new IOException(
                    "The certificate of %s is not trusted: %s. Give its issuer with %s, and call the server by a name in it"
                            .formatted(
                                    address(), Throwables.getRootCause(failure).getMessage(), advice.issuerOption()),
                    failure);
        }
        if (failure instanceof SSLHandshakeException) {
            return new IOException(
                    "Cannot speak HTTPS with %s: %s. If it has no certificate, use http://"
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
}
