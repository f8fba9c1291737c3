package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ShellTest {
    @TempDir
    Path directory;

    @Test
    void oneSessionRunsStatementsOfSeveralLinesAndSurvivesAnError() throws IOException {
        String database = Fixture.newDatabase();

        String screen = type(
                "USE " + database + ";\nSELECT 1 +;\nSELECT currentDatabase(),\n'a;!b\\\\c';\nexit\nSELECT 6 * 7;\n");

        assertThat(screen)
                .contains("(SYNTAX_ERROR)", "│ " + database, "│ a;!b\\c")
                .doesNotContain("6 * 7");
    }

    @Test
    void historyKeepsEntriesButNoSecrets() throws IOException {
        type("""
        SELECT
        1;
        SELECT 'password hunter2';
        SET format_avro_schema_registry_url = 'https://key:a/b+hunter2@127.0.0.1:1';
        SET format_avro_schema_registry_url = 'https://hunter2@127.0.0.1:1';
        SET `kafka.ssl.key.pem` = 'hunter2';
        """);

        assertThat(directory.resolve("history"))
                .content()
                .contains("SELECT\\n1;")
                .doesNotContain("hunter2");
    }

    @Test
    void tabCompletesNamesButIsDataInRows() throws IOException {
        String database = Fixture.newDatabase();

        String screen = type("""
                USE %s\t;
                CREATE TABLE %2$s_table (`%2$s_u b` String, s String, %2$s_too String ALIAS s) ENGINE = MergeTree ORDER BY s;
                INSERT INTO %2$s_t\t FORMAT TSV
                selec\tx
                ;
                sele\t concat(lowerUT\t(%2$s_u\t), '+', s) FRO\t %2$s.%2$s_t\t;
                """.formatted(database.substring(0, database.length() - 1), database));

        assertThat(screen).contains("│ selec+x").doesNotContain("Code:");
    }

    private String type(String keys) throws IOException {
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        try (Terminal terminal = new DumbTerminal(
                        "test", Terminal.TYPE_DUMB, new ByteArrayInputStream(keys.getBytes(UTF_8)), screen, UTF_8);
                ServerConnection connection =
                        ServerConnection.open(Fixture.server().url(), ClientLogin.DEFAULT, Duration.ofHours(1))) {
            new Shell(connection, "PrettyCompact", terminal, directory.resolve("history")).run();
        }
        return screen.toString(UTF_8);
    }
}
