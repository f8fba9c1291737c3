package dev.penstock.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.ChildProcess;
import dev.penstock.server.testing.ServerProcess;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ServerCommandTest {
    @TempDir
    Path directory;

    @Test
    void rowsOutliveSigtermAndSigkill() throws IOException {
        try (ServerProcess server = ServerProcess.start(directory)) {
            Sql sql = server.awaitReady();
            sql.run("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n");
            sql.run("INSERT INTO t VALUES (1)");

            assertThat(server.terminate()).isZero();
            assertThat(server.log()).doesNotContain("WARN", "ERROR");
        }
        try (ServerProcess server = ServerProcess.start(directory)) {
            server.awaitReady().run("INSERT INTO t VALUES (2)");
            server.kill();
        }
        try (ServerProcess server = ServerProcess.start(directory)) {
            assertThat(server.awaitReady().run("SELECT sum(n) FROM t")).isEqualTo("3");
            assertThat(failureOf("--http-port", "0", "--data-dir", "data")).contains("data");
        }
    }

    @Test
    void optionsOverrideTheFileAndATakenPortIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Files.writeString(directory.resolve("server.yaml"), "http_port: " + taken.getLocalPort());

            assertThat(failureOf("--config", "server.yaml"))
                    .contains("cannot listen on 127.0.0.1:" + taken.getLocalPort());
            assertThat(directory.resolve("penstock-data")).doesNotExist();
            try (ChildProcess server =
                    ChildProcess.start(directory, "server", "--config", "server.yaml", "--http-port", "0")) {
                assertThat(server.awaitOutput("with its data in (.*)\n"))
                        .isEqualTo(
                                directory.toRealPath().resolve("penstock-data").toString());
            }
        }
    }

    @Test
    void aFileInPlaceOfTheDataDirectoryIsNamed() throws IOException {
        Files.createFile(directory.resolve("data"));

        assertThat(failureOf("--http-port", "0", "--data-dir", "data")).contains("data is a file");
    }

    private String failureOf(String... options) throws IOException {
        String[] arguments =
                Stream.concat(Stream.of("server"), Stream.of(options)).toArray(String[]::new);
        try (ChildProcess server = ChildProcess.start(directory, arguments)) {
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.output()).isEmpty();
            assertThat(server.errors()).startsWith("penstock: ").hasLineCount(1);
            return server.errors();
        }
    }
}
