package dev.penstock.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SandboxCommandTest {
    @Test
    void itServesUntilSigtermAndLogsNothing(@TempDir Path directory) throws IOException {
        try (ChildProcess sandbox = ChildProcess.start(
                directory, "sandbox", "--kafka-port", "0", "--keeper-port", "0", "--data-dir", "kept")) {
            try (Broker broker = new Broker(sandbox.awaitOutput("Kafka at (\\S+) and ZooKeeper at 127.0.0.1:"))) {
                broker.createTopic("events", 1);
                broker.produce("events", 0, List.of("a"));
            }

            assertThat(sandbox.terminate()).isZero();
            assertThat(sandbox.errors()).isEmpty();
            assertThat(directory.resolve("kept/kafka/logs/events-0")).isNotEmptyDirectory();
        }
    }
}
