package dev.penstock.server.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real Node and Python clients, from the directory that {@code .ci/install-clients} filled. */
@Tag("slow")
class ScriptClientsTest {
    private static final String VARIABLE = "PENSTOCK_CLIENTS";
    private static final String SCRIPTS = "src/test/resources/clients/";

    @TempDir
    Path directory;

    @Test
    void node() throws IOException, InterruptedException {
        ProcessBuilder script = new ProcessBuilder("node", SCRIPTS + "node_client.js");
        script.environment().put("NODE_PATH", installed("node/node_modules"));

        run(script);
    }

    @Test
    void python() throws IOException, InterruptedException {
        run(new ProcessBuilder(installed("python/bin/python"), SCRIPTS + "python_client.py"));
    }

    private static String installed(String part) {
        String root = System.getenv(VARIABLE);
        boolean found = root != null && Files.exists(Path.of(root, part));
        String notice =
                "Skipped: there is no %s under $%s. Run .ci/install-clients DIRECTORY, and set the variable to it"
                        .formatted(part, VARIABLE);
        if (!found) {
            System.err.println(notice);
        }
        assumeTrue(found, notice);
        return Path.of(root, part).toAbsolutePath().toString();
    }

    private void run(ProcessBuilder script) throws IOException, InterruptedException {
        Path output = directory.resolve("output.txt");
        script.command().addAll(List.of(Fixture.server().url().toString(), Fixture.newDatabase()));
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
