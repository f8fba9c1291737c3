package dev.penstock.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DemoCommandTest {
    @Test
    void aShortRunAvoidsTakenPortsLandsEveryMessageAndLeavesNothing(@TempDir Path directory) throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(taken.getLocalPort());
            try (ChildProcess demo = ChildProcess.start(
                    directory, "demo", "--seconds", "2", "--http-port", port, "--kafka-port", port)) {
                int exitCode = demo.awaitExit();

                assertThat(demo.errors()).doesNotContain("WARN", "ERROR", "penstock:", "Code:");
                assertThat(exitCode).isZero();
                assertThat(demo.output())
                        .contains("ENGINE = MergeTree", "ENGINE = Kafka", "CREATE MATERIALIZED VIEW", "client --url")
                        .containsPattern("console\n +http://127.0.0.1:\\d+/\n")
                        .containsPattern("rows/s +lag\n +\\d+ s +[\\d,]+ ")
                        .containsPattern("All [1-9][\\d,]* messages are in the table, each once");
                assertThat(directory.resolve("tmp")).isDirectoryNotContaining("glob:**/penstock-demo-*");
            }
        }
    }
}
