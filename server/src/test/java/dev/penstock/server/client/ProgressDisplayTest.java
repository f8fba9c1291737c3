package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressDisplayTest {
    private static final String ENDLESS = "SELECT sum(number % 7) FROM numbers(1000000000000)";

    private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
    private final String database = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", database);
    private ServerConnection connection;

    @BeforeEach
    void connect() throws IOException {
        connection = ServerConnection.open(Fixture.server().url(), ClientLogin.DEFAULT, Duration.ofHours(1));
        connection.query("USE " + database, "TabSeparated");
    }

    @AfterEach
    void close() {
        connection.close();
    }

    @Test
    void aLongQueryShowsItsTimeAndIsReallyCancelled() throws IOException {
        FutureTask<Void> script = start(ENDLESS + "; SELECT 2", InputStream.nullInputStream(), 0);
        await().until(() -> sql.run("SELECT count() FROM system.processes WHERE current_database = currentDatabase()")
                .equals("2"));
        awaitScreen("\r[0-9.]+ s");

        connection.cancel();

        assertThatThrownBy(script::get).hasMessageContaining("(QUERY_WAS_CANCELLED)");
        assertThat(screen.toString(UTF_8)).endsWith(" \r");
        assertThat(connection.query("SELECT currentDatabase()", "TabSeparated")).isEqualTo(database + "\n");
    }

    @Test
    void anInsertShowsItsBytesAndStoresNothingOnceCancelled() throws IOException {
        sql.run("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n");
        try (PipedOutputStream writer = new PipedOutputStream()) {
            InputStream rows = new PipedInputStream(writer, 4 << 20);
            writer.write("1\n".repeat(1 << 20).getBytes(UTF_8));
            FutureTask<Void> script = start("INSERT INTO t FORMAT CSV", rows, 8 << 20);
            awaitScreen("sent 2.0 of 8.0 MiB \\(25%\\)");

            connection.cancel();

            assertThatThrownBy(script::get).hasMessageContaining("was cancelled");
        }
        await().until(() -> sql.run("SELECT count() FROM system.processes WHERE current_database = currentDatabase()")
                .equals("1"));
        assertThat(sql.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            40      | 0          | 0          | 0     | ''
            40      | 999        | 0          | 0     | , read 999 rows
            40      | 1500000000 | 6000000000 | 12345 | , read 1.5 billion rows (25%), wrote 12.3 thousand rows
            3145728 | 5          | 0          | 5     | , sent 3.0 MiB, wrote 5 rows
            """)
    void onlyWhatIsKnownIsShown(long sentBytes, long read, long toRead, long written, String text) {
        assertThat(ProgressDisplay.describe(sentBytes, 40, new PendingStatement.Rows(read, toRead, written)))
                .isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0  | 100 | ''
            5  | 0   | ''
            25 | 100 | , 30 s left
            1  | 61  | , 10 min left
            """)
    void theTimeLeftFollowsFromTheRateOfTheFirstTenSeconds(long read, long toRead, String text) {
        assertThat(ProgressDisplay.timeLeft(10, new PendingStatement.Rows(read, toRead, 0)))
                .isEqualTo(text);
    }

    private FutureTask<Void> start(String script, InputStream rows, long rowBytes) {
        ProgressDisplay progress =
                new ProgressDisplay(connection, Optional.of(new PrintStream(screen, true, UTF_8)), true);
        FutureTask<Void> task = new FutureTask<>(() -> {
            new ScriptRunner(progress, "TabSeparated", screen)
                    .run(new ByteArrayInputStream(script.getBytes(UTF_8)), rows, rowBytes);
            return null;
        });
        new Thread(task).start();
        return task;
    }

    private void awaitScreen(String pattern) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(screen.toString(UTF_8)).containsPattern(pattern));
    }
}
