package dev.penstock.server.cli;

import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.demo.ClusterDemo;
import dev.penstock.server.demo.Demo;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Starts a Kafka broker, the server and a sample producer, and shows a topic flow into a table."
                + " It keeps nothing.")
final class DemoCommand implements Callable<Integer> {
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

    private final StandardStreams streams;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            converter = NumberConverters.Positive.class,
            description = "Ends after producing for so long, with exit code 0 only if every message is in the table."
                    + " Default: until Ctrl-C")
    private @Nullable Integer seconds;

    @Option(
            names = "--rate",
            paramLabel = "N",
            converter = NumberConverters.Positive.class,
            description = "Messages a second. Default: ${DEFAULT-VALUE}")
    private int rate = 20_000;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            converter = NumberConverters.Port.class,
            description = "Used if it is free. Default: ${DEFAULT-VALUE}")
    private int httpPort = ServerConfig.DEFAULT_HTTP_PORT;

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            converter = NumberConverters.Port.class,
            description = "Used if it is free. Default: ${DEFAULT-VALUE}")
    private int kafkaPort = SandboxCommand.DEFAULT_KAFKA_PORT;

    @Option(
            names = "--cluster",
            description = "Runs three replicas, kills one in mid-stream, brings it back and compares their counts."
                    + " It takes at least half a minute.")
    private boolean cluster;

    DemoCommand(StandardStreams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        // The log shares the terminal with the live figures.
        System.getProperties().putIfAbsent("penstock.log", "WARN");
        Demo.Options plan =
                new Demo.Options(seconds == null ? null : Duration.ofSeconds(seconds), rate, httpPort, kafkaPort);
        CountDownLatch stop = StopSignal.listen(STOP_TIMEOUT, streams.errors());
        boolean exact = cluster
                ? new ClusterDemo(streams.text(), streams.isInteractive(), plan, stop, Main.class).run()
                : new Demo(streams.text(), streams.isInteractive(), plan, stop).run();
        return exact ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }
}
