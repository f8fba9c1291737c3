package dev.penstock.server.peer;

import dev.penstock.internal.parts.replica.PeerService;
import dev.penstock.server.access.JettyConnectors;
import dev.penstock.server.access.JettyLifeCycle;
import dev.penstock.server.access.TlsFiles;
import java.io.IOException;
import java.time.Duration;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * The port on which a node answers its peers. It is bound before the engine opens, since the node registers this
 * address in the store.
 */
public final class PeerListener implements AutoCloseable {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

    private final Server server;
    private final ServerConnector connector;

    /** Port 0 takes a free one. */
    public PeerListener(String host, int port, TlsFiles tls) throws IOException {
        QueuedThreadPool threads = new QueuedThreadPool(64, 4);
        threads.setName("peer");
        threads.setStopTimeout(100);
        server = new Server(threads);
        connector = JettyConnectors.add(server, new HttpConfiguration(), tls);
        connector.setHost(host);
        connector.setPort(port);
        connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());

        JettyConnectors.bind(
                connector,
                "The server cannot listen for peers on " + host + ":" + port,
                "Choose another --peer-address");
    }

    public String url() {
        return JettyConnectors.url(connector).toString();
    }

    public void serve(PeerService service, ClusterSecret secret) throws IOException {
        server.setHandler(new PeerRequestHandler(service, secret));
        JettyLifeCycle.start(server, "The port for peers");
    }

    @Override
    public void close() {
        JettyLifeCycle.stop(server, "The port for peers");
        connector.close();
    }
}
