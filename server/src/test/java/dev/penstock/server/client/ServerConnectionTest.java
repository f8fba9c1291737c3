package dev.penstock.server.client;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.server.http.HttpInterface;
import dev.penstock.server.testing.FaultyServer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.spi.ReleaseVersion;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ServerConnectionTest {
    private static final String FORMAT = "TabSeparated";

    @TempDir
    Path directory;

    @Test
    void anIdleSessionOutlivesItsTimeout() throws Exception {
        String database = Fixture.newDatabase();
        try (ServerConnection connection =
                ServerConnection.open(Fixture.server().url(), ClientLogin.DEFAULT, Duration.ofSeconds(3))) {
            connection.query("USE " + database, FORMAT);
            Thread.sleep(3500);

            assertThat(connection.query("SELECT currentDatabase()", FORMAT)).isEqualTo(database + "\n");
        }
    }

    @Test
    void aLostSessionIsReportedOnceAndNotPaperedOver() throws IOException {
        URI closingSessions = Fixture.server().url().resolve("/?close_session=1");
        try (ServerConnection connection =
                ServerConnection.open(closingSessions, ClientLogin.DEFAULT, Duration.ofHours(1))) {
            connection.query("SELECT 1", FORMAT);

            assertThatThrownBy(() -> connection.query("SELECT 2", FORMAT)).hasMessageContaining("was not run");
            assertThat(connection.query("SELECT 3", FORMAT)).isEqualTo("3\n");
        }
    }

    @Test
    void anErrorInMidResultIsThrownAndKeptOutOfTheRows() throws IOException {
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        InputStream query = new ByteArrayInputStream("SELECT 'row' FROM numbers(600000)".getBytes(UTF_8));
        try (HttpInterface http = FaultyServer.failingAtTheEnd(directory, new PenstockException(ABORTED, "A fault"));
                ServerConnection connection =
                        ServerConnection.open(http.url(), ClientLogin.DEFAULT, Duration.ofHours(1))) {
            assertThatThrownBy(() -> connection.execute(query, FORMAT, rows))
                    .hasMessage("Code: 236. DB::Exception: A fault. (ABORTED) (version " + ReleaseVersion.FULL + ")");
        }
        assertThat(rows.toString(UTF_8).equals("row\n".repeat(600_000))).isTrue();
    }
}
