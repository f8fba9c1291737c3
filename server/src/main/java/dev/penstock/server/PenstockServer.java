package dev.penstock.server;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import com.google.common.net.HostAndPort;
import dev.penstock.PenstockException;
import dev.penstock.internal.Engine;
import dev.penstock.internal.EngineOptions;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.BearerTokens;
import dev.penstock.server.access.Logins;
import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.console.ConsoleFiles;
import dev.penstock.server.http.HttpInterface;
import dev.penstock.server.iceberg.RestCatalog;
import dev.penstock.server.metrics.MonitoringPages;
import dev.penstock.server.peer.PeerClient;
import dev.penstock.server.peer.PeerListener;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.s3.AwsObjectStores;
import dev.penstock.server.tcp.TcpInterface;
import dev.penstock.server.tcp.TcpTimeouts;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** A running server: an engine, the ports for clients and, in a cluster, the port for peers. */
public final class PenstockServer implements AutoCloseable {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

    /** An idle connection holds a session, which its user would lose. So it is kept for as long as ClickHouse keeps it. */
    private static final TcpTimeouts TCP_TIMEOUTS =
            new TcpTimeouts(Duration.ofSeconds(30), IDLE_TIMEOUT, Duration.ofHours(1));

    private final Engine engine;
    private final HttpInterface http;
    private final TcpInterface tcp;
    private final Deque<Runnable> closers;

    private PenstockServer(ServerConfig config, Deque<Runnable> closers) throws IOException {
        this.closers = closers;
        http = HttpInterface.bind(config.httpPort(), config.access(), IDLE_TIMEOUT);
        closers.push(http::close);
        boolean hasCertificate = config.access().tls().identity().isPresent();
        tcp = TcpInterface.bind(
                config.tcpPorts().orDefaults(config.httpPort(), hasCertificate), config.access(), TCP_TIMEOUTS);
        closers.push(tcp::close);
        Path directory = config.dataDirectory().toAbsolutePath();
        ClusterConfig cluster = config.cluster();
        int port = http.url().getPort();
        if (cluster.isLone()) {
            engine = open(config, cluster.profile(config.macros(), "", port), Optional.empty(), closers);
        } else {
            PeerListener listener = cluster.bindPeerPort(config.access().tls());
            closers.push(listener::close);
            PeerClient peers = new PeerClient(cluster.secret(), config.access().tls());
            closers.push(peers::close);
            engine = open(
                    config,
                    cluster.profile(config.macros(), listener.url(), port),
                    Optional.of(cluster.options(peers)),
                    closers);
            listener.serve(engine.peerService(), cluster.secret());
        }
        Logins logins = new Logins(new Authenticator(config.access(), engine.storedAccounts()));
        ActiveRequests requests = new ActiveRequests();
        tcp.serve(logins, requests, engine::execute);
        http.serve(
                logins,
                requests,
                engine::execute,
                new ConsoleFiles().or(new MonitoringPages(engine)),
                new RestCatalog(engine.icebergTables()),
                new BearerTokens(logins.users(), engine::tokenKey, InstantSource.system()),
                directory);
    }

    private static Engine open(
            ServerConfig config, Host.Profile profile, Optional<EngineOptions.Cluster> cluster, Deque<Runnable> closers)
            throws IOException {
        Path directory = Files.createDirectories(config.dataDirectory().toAbsolutePath());
        TimeZones.setServer(config.timeZone());
        Engine engine = Engine.open(new EngineOptions(
                directory,
                config.queries(),
                profile,
                cluster,
                config.kafka(),
                config.backupDirectory(),
                config.logs(),
                config.access().accountsOrDefault(),
                config.storage().using(new AwsObjectStores())));
        closers.push(engine::close);
        return engine;
    }

    /**
     * Returns once statements are answered.
     *
     * @throws BindException if a port is taken, and then the data directory has not been touched
     */
    public static PenstockServer start(ServerConfig config) throws IOException {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return new PenstockServer(config, closers);
        } catch (IOException | RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    /** Moves the store of a lone node into the ZooKeeper that the config names. */
    public static void migrate(ServerConfig config) {
        ClusterConfig cluster = config.cluster();
        if (cluster.isLone() || !Files.isDirectory(config.dataDirectory())) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    cluster.isLone()
                            ? "Say with --keeper where the store goes"
                            : config.dataDirectory() + " is not a directory");
        }
        Engine.migrate(new EngineOptions(
                config.dataDirectory(),
                config.queries(),
                cluster.profile(config.macros(), "http://127.0.0.1:0", config.httpPort()),
                Optional.of(cluster.options(Peers.NONE)),
                config.kafka(),
                config.backupDirectory(),
                config.logs(),
                config.access().accountsOrDefault(),
                config.storage()));
    }

    public URI url() {
        return http.url();
    }

    /** Where the native protocol is spoken, with or without TLS, if that port is open. */
    public Optional<HostAndPort> tcpAddress(boolean secure) {
        return tcp.address(secure);
    }

    public Engine engine() {
        return engine;
    }

    /** Commits the consumers' open blocks and stops. It takes at most a second longer than closing the engine. */
    @Override
    public void close() {
        try {
            http.drain(engine::close);
        } finally {
            closers.forEach(Runnable::run);
        }
    }
}
