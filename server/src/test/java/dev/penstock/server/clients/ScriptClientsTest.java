package dev.penstock.server.clients;

import static dev.penstock.server.testing.InstalledClients.installed;
import static dev.penstock.server.testing.InstalledClients.skipUnless;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real clients that are no Java libraries: Debian's, and those in the directory that {@code .ci/install-clients} filled. */
@Tag("slow")
class ScriptClientsTest {
    private static final String SCRIPTS = "src/test/resources/clients/";

    @TempDir
    Path directory;

    @Test
    void node() throws IOException, InterruptedException {
        ProcessBuilder script = new ProcessBuilder("node", SCRIPTS + "node_client.js");
        script.environment().put("NODE_PATH", installed("node/node_modules"));

        run(script, url(), Fixture.newDatabase());
    }

    @Test
    void python() throws IOException, InterruptedException {
        run(
                new ProcessBuilder(installed("python/bin/python"), SCRIPTS + "python_client.py"),
                url(),
                Fixture.newDatabase());
    }

    @Test
    void clickHouseDriver() throws IOException, InterruptedException {
        requireDebian("python3-clickhouse-driver", "/usr/lib/python3/dist-packages/clickhouse_driver");
        run(
                new ProcessBuilder("/usr/bin/python3", SCRIPTS + "clickhouse_driver_client.py"),
                tcpPort(),
                Fixture.newDatabase());
    }

    @Test
    void clickHouseClient() throws IOException, InterruptedException {
        requireDebian("clickhouse-client", "/usr/bin/clickhouse-client");
        run(new ProcessBuilder("bash", SCRIPTS + "clickhouse_client.sh"), tcpPort(), Fixture.newDatabase());
    }

    @Test
    void clickHouseThroughRemote() throws IOException, InterruptedException {
        ProcessBuilder script = new ProcessBuilder("node", SCRIPTS + "clickhouse_remote.js");
        script.environment().put("NODE_PATH", installed("chdb/node_modules"));
        run(script, tcpPort(), Fixture.newDatabase(), url());
    }

    private static String url() {
        return Fixture.server().url().toString();
    }

    private static String tcpPort() {
        return String.valueOf(Fixture.server().tcpAddress(false).orElseThrow().getPort());
    }

    private static void requireDebian(String name, String file) {
        skipUnless(Files.exists(Path.of(file)), "Skipped: Debian's package %s is not installed".formatted(name));
    }

    private void run(ProcessBuilder script, String... arguments) throws IOException, InterruptedException {
        Path output = directory.resolve("output.txt");
        script.command().addAll(List.of(arguments));
        Process process =
                script.redirectErrorStream(true).redirectOutput(output.toFile()).start();
        try {
            boolean ended = process.waitFor(3, TimeUnit.MINUTES);

            assertThat(Files.readString(output)).endsWith("All checks passed\n");
            assertThat(ended && process.exitValue() == 0).isTrue();
        } finally {
            process.destroyForcibly();
        }
    }
}
