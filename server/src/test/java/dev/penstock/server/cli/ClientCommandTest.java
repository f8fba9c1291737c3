package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientCommandTest {
    private static final String TABLE = "CREATE TABLE t (n UInt32, s String) ENGINE = MergeTree ORDER BY n;";

    private final String database = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", database);

    @Test
    void aScriptRunsInOneSession(@TempDir Path directory) throws IOException {
        String script = "\uFEFF" + """
                -- A table; and its rows
                %s
                INSERT INTO t VALUES (1, 'a;b');
                INSERT INTO t FORMAT TSV
                2\tit's

                INSERT INTO t FORMAT JSONEachRow {"n": 3, "s": "é"};
                SELECT * FROM t ORDER BY n; /* and */ SELECT count() FROM t
                """.formatted(TABLE).replace("\n", "\r\n");
        Path file = Files.writeString(directory.resolve("script.sql"), script);

        assertThat(client("", "--file", file.toString())).isEqualTo(new Run(0, "1\ta;b\n2\tit\\'s\n3\té\n3\n", ""));
    }

    @Test
    void aScriptOnStandardInputStopsAtTheFirstError() {
        Run run = client("SELECT 1;\nSELECT * FROM missing;\n" + TABLE);

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.output()).isEqualTo("1\n");
        assertThat(run.errors()).startsWith("The statement at line 2 failed. Code: 60.");
        assertThat(sql.run("SHOW TABLES")).isEmpty();
    }

    @Test
    void anInsertWithoutRowsReadsStandardInput() {
        String rows = "1,a;\n".repeat(200_000);

        assertThat(client(rows, "-q", TABLE + "INSERT INTO t FORMAT CSV; SELECT sum(n), max(s) FROM t"))
                .isEqualTo(new Run(0, "200000\ta;\n", ""));
    }

    @Test
    void anErrorEndsAnInsertWhoseInputNeverEnds() throws IOException {
        try (PipedOutputStream writer = new PipedOutputStream()) {
            InputStream input = new PipedInputStream(writer, 4 << 20);
            writer.write("1\n".repeat(1 << 20).getBytes(UTF_8));

            Run run = Run.withInput(
                    input, "client", "--url", sql.url().toString(), "-q", "INSERT INTO missing FORMAT CSV");

            assertThat(run.errors()).contains("(UNKNOWN_TABLE)");
        }
    }

    @Test
    void theFormatCanBeChosen() {
        assertThat(client("", "--format", "JSONEachRow", "-q", "SELECT 1 AS a").output())
                .isEqualTo("{\"a\":1}\n");
    }

    @Test
    void whatIsMissingIsNamedInOneLine() throws IOException {
        // A socket that is bound but does not listen keeps the port from everyone else.
        try (Socket unused = new Socket()) {
            unused.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String url = "http://127.0.0.1:" + unused.getLocalPort();

            assertThat(Run.of("client", "--url", url, "-q", "SELECT 1").errors())
                    .startsWith("penstock: Cannot reach " + url)
                    .hasLineCount(1);
        }
        assertThat(client("", "--file", "missing.sql"))
                .isEqualTo(new Run(1, "", "penstock: missing.sql does not exist\n"));
    }

    @Test
    void aPasswordInTheUrlIsRefusedAndNotRepeated() {
        Run run = Run.of("client", "--url", "http://me:hunter2@" + sql.url().getAuthority(), "-q", "SELECT 1");

        assertThat(run)
                .isEqualTo(new Run(
                        1, "", "penstock: --url cannot hold a user or a password. Use --user and PENSTOCK_PASSWORD\n"));
    }

    private Run client(String input, String... options) {
        Stream<String> common = Stream.of("client", "--url", sql.url().toString(), "--database", database);
        return Run.withInput(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                Stream.concat(common, Stream.of(options)).toArray(String[]::new));
    }
}
