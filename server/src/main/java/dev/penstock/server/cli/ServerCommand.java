package dev.penstock.server.cli;

import dev.penstock.server.Version;
import dev.penstock.server.node.ConfigFile;
import dev.penstock.server.node.PenstockServer;
import dev.penstock.server.node.ServerConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "server", description = "Runs the server, on loopback, until SIGTERM or Ctrl-C.")
final class ServerCommand implements Callable<Integer> {
    /** Halting loses nothing that was committed, and what was not is read from Kafka again. */
    private static final Duration PATIENCE = Duration.ofMillis(9500);

    private final StandardStreams streams;

    @Option(names = "--data-dir", paramLabel = "D", description = "Where the tables are kept. Default: ./penstock-data")
    private @Nullable Path dataDirectory;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            converter = Numbers.Port.class,
            description = "0 takes a free one. Default: " + ServerConfig.DEFAULT_HTTP_PORT)
    private @Nullable Integer httpPort;

    @Option(
            names = "--config",
            paramLabel = "F.yaml",
            description = "A file with http_port, data_dir, query_memory_mb and macros. The options above override it.")
    private @Nullable Path configFile;

    ServerCommand(StandardStreams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        ServerConfig config = config();
        CountDownLatch stop = StopSignal.listen(PATIENCE, streams.errors());
        try (PenstockServer server = PenstockServer.start(config)) {
            streams.text()
                    .println("Penstock %s is ready at %s with its data in %s"
                            .formatted(
                                    Version.NUMBER,
                                    server.url(),
                                    config.dataDirectory().toAbsolutePath().normalize()));
            stop.await();
        }
        return CommandLine.ExitCode.OK;
    }

    private ServerConfig config() throws IOException {
        ServerConfig config = configFile == null ? ServerConfig.defaults() : ConfigFile.read(configFile);
        config = dataDirectory == null ? config : config.withDataDirectory(dataDirectory);
        return httpPort == null ? config : config.withHttpPort(httpPort);
    }
}
