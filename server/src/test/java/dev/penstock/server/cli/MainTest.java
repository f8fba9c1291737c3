package dev.penstock.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.spi.ReleaseVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
    @ParameterizedTest
    @ValueSource(strings = {"server", "sandbox", "client", "produce", "scaffold", "import", "demo"})
    void everyCommandHasHelpAndVersion(String command) {
        assertThat(Run.of("--help").output()).contains("  " + command + " ");
        assertThat(Run.of(command, "--help").output()).startsWith("Usage: penstock " + command);
        assertThat(Run.of(command, "--version")).isEqualTo(new Run(0, "Penstock " + ReleaseVersion.NUMBER + "\n", ""));
    }

    @Test
    void theVersionComesFromTheBuild() {
        assertThat(Run.of("--version").output()).matches("Penstock \\d+\\.\\d+\\.\\d+\\S*\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                       | Usage: penstock
            sever                    | Did you mean: penstock server
            server --http-port 70000 | expected a whole number from 0 to 65535
            demo --seconds 0         | expected a whole number from 1
            produce --topic t        | Missing required option: '--broker=B'
            """)
    void wrongUseIsExplained(String line, String message) {
        Run run = Run.of(line.isEmpty() ? new String[0] : line.split(" "));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.output()).isEmpty();
        assertThat(run.errors()).contains(message);
    }
}
