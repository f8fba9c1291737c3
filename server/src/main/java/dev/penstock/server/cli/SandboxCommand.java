package dev.penstock.server.cli;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.sandbox.KeeperSandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        description = "Runs a real Kafka broker and ZooKeeper, on loopback, until SIGTERM or Ctrl-C.")
final class SandboxCommand extends Subcommand {
    static final int DEFAULT_KAFKA_PORT = 9092;

    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            converter = NumberConverters.Port.class,
            description = "0 takes a free one. Default: ${DEFAULT-VALUE}")
    private int kafkaPort = DEFAULT_KAFKA_PORT;

    @Option(
            names = "--keeper-port",
            paramLabel = "PORT",
            converter = NumberConverters.Port.class,
            description = "0 takes a free one. Default: ${DEFAULT-VALUE}")
    private int keeperPort = 2181;

    @Option(
            names = "--data-dir",
            paramLabel = "D",
            description = "Where topics and entries are kept between runs. Default: ./${DEFAULT-VALUE}")
    private Path dataDirectory = Path.of("penstock-sandbox");

    @Override
    void run(StandardStreams streams) throws IOException, InterruptedException {
        CountDownLatch stop = StopSignal.listen(STOP_TIMEOUT, streams.errors());
        try (KeeperSandbox keeper = KeeperSandbox.start(dataDirectory.resolve("keeper"), keeperPort);
                KafkaSandbox kafka = KafkaSandbox.start(dataDirectory.resolve("kafka"), kafkaPort)) {
            streams.text()
                    .println("The sandbox is ready with Kafka at %s and ZooKeeper at %s and its data in %s"
                            .formatted(
                                    kafka.address(),
                                    keeper.address(),
                                    dataDirectory.toAbsolutePath().normalize()));
            stop.await();
        }
    }
}
