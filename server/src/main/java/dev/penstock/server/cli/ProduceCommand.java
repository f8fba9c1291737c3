package dev.penstock.server.cli;

import dev.penstock.server.produce.LineProducer;
import dev.penstock.server.produce.RoundRobinProducer;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "produce", description = "Sends each line of standard input to a topic, as one message.")
final class ProduceCommand extends Subcommand {
    @Option(names = "--broker", required = true, paramLabel = "B", description = "The broker, as host:port.")
    private String broker = "";

    @Option(names = "--topic", required = true, paramLabel = "T", description = "Created if it is missing.")
    private String topic = "";

    @Option(
            names = "--partitions",
            paramLabel = "N",
            converter = NumberConverters.Positive.class,
            description = "How many a new topic gets. Lines go to the partitions in turn. Default: 1")
    private @Nullable Integer partitions;

    @Override
    void run(StandardStreams streams) throws IOException {
        try (RoundRobinProducer writer =
                RoundRobinProducer.open(broker, topic, Objects.requireNonNullElse(partitions, 1))) {
            if (partitions != null && partitions != writer.partitions()) {
                streams.errors()
                        .println("Topic %s exists, and its number of partitions stays %d"
                                .formatted(topic, writer.partitions()));
            }
            LineProducer.copy(streams.input(), writer);
            long count = writer.storedCount();
            streams.errors().println("Sent %d %s to %s".formatted(count, count == 1 ? "message" : "messages", topic));
        }
    }
}
