package dev.penstock.server.tcp;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.PenstockException;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.Logins;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.config.TcpPorts;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.request.RequestThreads;
import dev.penstock.server.request.StatementRunner;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ports of the native protocol. They are bound first and served later, so that a taken port fails before any work. */
public final class TcpInterface implements AutoCloseable {
    /** Each connection holds a thread. */
    static final int MOST_CONNECTIONS = 1024;

    /** Of connections that have not signed in, so that a stranger cannot take all the places. */
    static final int MOST_LOGINS_FROM_A_SITE = 256;

    private static final Logger LOG = LoggerFactory.getLogger(TcpInterface.class);
    private static final long PAUSE_MILLIS = 200;
    private static final Duration LAST_ANSWERS = Duration.ofMillis(400);

    private record Listener(ServerSocket socket, Optional<TlsFiles.SocketLayer> tls) {}

    private final TcpTimeouts timeouts;
    private final List<Listener> listeners = new ArrayList<>();
    private final Set<TcpConnection> connections = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool(RequestThreads.named("tcp"));

    private TcpInterface(TcpTimeouts timeouts) {
        this.timeouts = timeouts;
    }

    /**
     * Takes the ports. A default port that is taken stays closed, since the server ran beside its owner before it had that port.
     *
     * @throws BindException if a port that was asked for is taken
     */
    public static TcpInterface bind(TcpPorts ports, AccessConfig access, TcpTimeouts timeouts) throws IOException {
        TcpInterface tcp = new TcpInterface(timeouts);
        try {
            if (ports.plain().isPresent()) {
                tcp.listen(access, ports.plain().getAsInt(), Optional.empty());
            }
            if (ports.secure().isPresent()) {
                tcp.listen(
                        access,
                        ports.secure().getAsInt(),
                        Optional.of(access.tls().forSockets()));
            }
        } catch (IOException | RuntimeException e) {
            if (ports.isGiven() || !(e instanceof BindException)) {
                tcp.close();
                throw e;
            }
            LOG.warn("The native protocol is off. {}", e.getMessage());
        }
        return tcp;
    }

    private void listen(AccessConfig access, int port, Optional<TlsFiles.SocketLayer> tls) throws IOException {
        try {
            listeners.add(new Listener(new ServerSocket(port, MOST_CONNECTIONS, access.listenAddress()), tls));
        } catch (BindException e) {
            throw new BindException(
                    "The server cannot listen on %s:%d: %s. Stop what uses the port, or choose another %s"
                            .formatted(
                                    access.listenHost(),
                                    port,
                                    e.getMessage(),
                                    tls.isPresent() ? "tcp_port_secure" : "tcp_port"));
        }
    }

    /** Starts to answer. The logins and the requests are those of the HTTP port too, so that limits hold across both. */
    public void serve(Logins logins, ActiveRequests requests, StatementRunner runner) {
        TcpServices services = new TcpServices(logins, requests, runner, threads);
        listeners.forEach(listener -> threads.execute(() -> acceptAll(listener, services)));
        if (!listeners.isEmpty()) {
            threads.execute(this::closeOverdue);
        }
    }

    /** Where the port with or without TLS listens, if it is open. */
    public Optional<HostAndPort> address(boolean secure) {
        return listeners.stream()
                .filter(listener -> listener.tls().isPresent() == secure)
                .map(listener -> HostAndPort.fromParts(
                        InetAddresses.toAddrString(listener.socket().getInetAddress()),
                        listener.socket().getLocalPort()))
                .findFirst();
    }

    private void acceptAll(Listener listener, TcpServices services) {
        while (!listener.socket().isClosed()) {
            try {
                admit(listener.socket().accept(), listener.tls(), services);
            } catch (IOException | RejectedExecutionException | OutOfMemoryError e) {
                // The process may have run out of files or threads for the moment.
                LOG.debug("A connection was not accepted", e);
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
            }
        }
    }

    private void admit(Socket network, Optional<TlsFiles.SocketLayer> tls, TcpServices services) throws IOException {
        boolean isServed = false;
        try {
            ClientSocket socket = new ClientSocket(network, tls);
            TcpConnection connection = new TcpConnection(services, timeouts, socket);
            if (hasRoomFor(connection)) {
                threads.execute(connection::serve);
                connections.add(connection);
                isServed = true;
            } else if (tls.isEmpty()) {
                // With TLS, this thread would have to wait for the client's handshake.
                TcpConnection.sendRefusal(
                        socket,
                        new PenstockException(
                                ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                                "The server takes %d connections, and %d from one address that have not signed in. Try again when one ends"
                                        .formatted(MOST_CONNECTIONS, MOST_LOGINS_FROM_A_SITE)));
            }
        } finally {
            if (!isServed) {
                network.close();
            }
        }
    }

    private boolean hasRoomFor(TcpConnection newcomer) {
        connections.removeIf(TcpConnection::hasEnded);
        String site = newcomer.source().site();
        return connections.size() < MOST_CONNECTIONS
                && connections.stream()
                                .filter(other -> !other.isSignedIn()
                                        && other.source().site().equals(site))
                                .count()
                        < MOST_LOGINS_FROM_A_SITE;
    }

    private void closeOverdue() {
        while (!threads.isShutdown()) {
            connections.removeIf(TcpConnection::hasEnded);
            connections.forEach(TcpConnection::closeIfOverdue);
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(PAUSE_MILLIS));
        }
    }

    /** Hangs up on all clients. The statements that the engine has ended by now get a moment to send their errors. */
    @Override
    public void close() {
        for (Listener listener : listeners) {
            try {
                listener.socket().close();
            } catch (IOException e) {
                LOG.warn("A port of the native protocol did not close cleanly", e);
            }
        }
        threads.shutdown();
        long startNanos = System.nanoTime();
        while (connections.stream().anyMatch(TcpConnection::isRunningStatement)
                && System.nanoTime() - startNanos < LAST_ANSWERS.toNanos()) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
        }
        connections.forEach(TcpConnection::close);
    }
}
