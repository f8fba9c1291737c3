package dev.penstock.server.cli;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.config.TcpPorts;
import dev.penstock.spi.ReleaseVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "server", description = "Runs the server, until SIGTERM or Ctrl-C.")
final class ServerCommand extends Subcommand {
    /**
     * How long stopping may take before the process is halted. Halting loses no commit, and uncommitted messages are
     * read from Kafka again.
     */
    private static final Duration STOP_TIMEOUT = Duration.ofMillis(9500);

    @CommandLine.Mixin
    private final NodeOptions node = new NodeOptions();

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            converter = NumberConverters.Port.class,
            description = "0 takes a free one. Default: " + ServerConfig.DEFAULT_HTTP_PORT)
    private @Nullable Integer httpPort;

    @Option(
            names = "--tcp-port",
            paramLabel = "PORT",
            description = "The port of the native protocol, or off. 0 takes a free one. Default: "
                    + TcpPorts.DEFAULT_PORT + " if the HTTP port is " + ServerConfig.DEFAULT_HTTP_PORT
                    + " and there is no certificate, and else off")
    private @Nullable String tcpPort;

    @Option(
            names = "--tcp-port-secure",
            paramLabel = "PORT",
            description = "The same with TLS. Default: " + TcpPorts.DEFAULT_SECURE_PORT + " if the HTTP port is "
                    + ServerConfig.DEFAULT_HTTP_PORT + " and the config has a certificate, and else off")
    private @Nullable String secureTcpPort;

    @Option(
            names = "--listen-host",
            paramLabel = "HOST",
            description = "Beyond loopback, every user needs a password. Default: 127.0.0.1")
    private @Nullable String listenHost;

    @Option(names = "--timezone", paramLabel = "ZONE", description = "The zone of times that name none. Default: UTC")
    private @Nullable String timeZone;

    @Override
    void run(StandardStreams streams) throws IOException, InterruptedException {
        ServerConfig config = node.config();
        if (listenHost != null) {
            config = config.withAccess(config.access().withListenHost(listenHost));
        }
        if (timeZone != null) {
            config = config.withTimeZone(timeZone);
        }
        if (httpPort != null) {
            config = config.withHttpPort(httpPort);
        }
        if (tcpPort != null) {
            config = config.withTcpPorts(config.tcpPorts().withPlain(tcpPort));
        }
        if (secureTcpPort != null) {
            config = config.withTcpPorts(config.tcpPorts().withSecure(secureTcpPort));
        }
        CountDownLatch stop = StopSignal.listen(STOP_TIMEOUT, streams.errors());
        try (PenstockServer server = PenstockServer.start(config)) {
            streams.text()
                    .println("Penstock %s is ready at %s%s with its data in %s"
                            .formatted(
                                    ReleaseVersion.NUMBER,
                                    server.url(),
                                    tcpAddress(server, false, " and tcp://") + tcpAddress(server, true, " and tcps://"),
                                    config.dataDirectory().toAbsolutePath().normalize()));
            stop.await();
        }
    }

    private static String tcpAddress(PenstockServer server, boolean secure, String prefix) {
        return server.tcpAddress(secure).map(address -> prefix + address).orElse("");
    }
}
