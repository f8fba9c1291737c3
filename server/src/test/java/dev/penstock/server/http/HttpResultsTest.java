package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.FaultyServer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.ReleaseVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpResultsTest {
    private static final String LARGE = "SELECT number FROM numbers(500000) ORDER BY number";
    private static final String LARGE_RESULT =
            IntStream.range(0, 500_000).mapToObj(number -> number + "\n").collect(joining());

    private final PenstockException fault = new PenstockException(ABORTED, "A fault: é");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"buffer_size=0", "buffer_size=2000000", "wait_end_of_query=1"})
    void aLargeResultArrivesWholeHoweverMuchIsHeld(String holding) {
        String[] parameter = holding.split("=", -1);

        Answer answer = Fixture.sql().with(parameter[0], parameter[1]).post(LARGE);

        assertThat(answer.text().equals(LARGE_RESULT)).isTrue();
    }

    @Test
    void waitingForTheEndGivesTheWholeSummary() {
        Answer answer = Fixture.sql().with("wait_end_of_query", "1").post(LARGE);

        assertThat(answer.header("X-ClickHouse-Summary")).contains("\"result_rows\":\"500000\"");
    }

    @Test
    void anErrorReplacesWhatIsStillHeld() throws IOException {
        try (HttpInterface http = FaultyServer.failingAtTheEnd(directory, fault)) {
            Sql sql = new Sql(http.url());

            assertThat(sql.post("SELECT number FROM numbers(100000)").text()).isEqualTo(ErrorResponses.text(fault));
            assertThat(sql.with("wait_end_of_query", "1").post(LARGE).text()).isEqualTo(ErrorResponses.text(fault));
            assertThat(directory).isEmptyDirectory();
        }
    }

    @Test
    void aLaterErrorIsAppendedAndTheFinalChunkIsMissing() throws IOException {
        try (HttpInterface http = FaultyServer.failingAtTheEnd(directory, fault);
                RawConnection connection = new RawConnection(new Sql(http.url()))) {
            connection.post(LARGE, LARGE.length());
            String response = connection.readToEnd();

            Matcher header =
                    Pattern.compile("X-ClickHouse-Exception-Tag: (\\w+)").matcher(response);
            assertThat(header.find()).isTrue();
            String tag = header.group(1);
            String text = "Code: 236. DB::Exception: A fault: é. (ABORTED) (version " + ReleaseVersion.FULL + ")\n";
            assertThat(response.substring(0, 15)).isEqualTo("HTTP/1.1 200 OK");
            assertThat(response.substring(response.length() - 300))
                    .endsWith("499999\n\r\n__exception__\r\n" + tag + "\r\n" + text + text.getBytes(UTF_8).length + " "
                            + tag + "\r\n__exception__\r\n" + "\r\n");
        }
    }

    @Test
    void aResultComesInChunksEvenOnAConnectionThatIsToBeClosed() throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), Fixture.server().url().getPort())) {
            String request = "POST / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %s\r\n\r\n%s";
            socket.getOutputStream()
                    .write(request.formatted(LARGE.length(), LARGE).getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8).endsWith("499999\n\r\n0\r\n\r\n"))
                    .isTrue();
        }
    }

    @Test
    void aBugIsAnUnknownException() throws IOException {
        try (HttpInterface http = FaultyServer.failingAtTheEnd(directory, new IllegalStateException("on purpose"))) {
            Answer answer = new Sql(http.url()).post("SELECT 1");

            assertThat(answer.status()).isEqualTo(500);
            assertThat(answer.text()).contains("Code: 1002.", "on purpose", "(UNKNOWN_EXCEPTION)");
        }
    }

    @Test
    void aStatementMayBeSilentForLongerThanAClientMay() throws IOException {
        Duration idleTimeout = Duration.ofMillis(500);
        try (HttpInterface http = FaultyServer.start(directory, idleTimeout, engine -> (session, request, reply) -> {
            new CompletableFuture<>()
                    .completeOnTimeout(0, 3 * idleTimeout.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            engine.execute(session, request, reply);
        })) {
            assertThat(new Sql(http.url()).run("SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void statementsRunOnADeepStack() throws IOException {
        try (HttpInterface http =
                FaultyServer.start(directory, Duration.ofMinutes(1), engine -> (session, request, reply) -> {
                    reply.addResultRows(descend(100_000));
                    engine.execute(session, request, reply);
                })) {
            assertThat(new Sql(http.url()).run("SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void aStoppingServerTurnsRequestsAway() throws IOException {
        try (HttpInterface http = FaultyServer.start(directory, Duration.ofMinutes(1), engine -> engine)) {
            http.drain(() ->
                    assertThat(new Sql(http.url()).post("SELECT 1").text()).contains("The server is stopping"));
        }
    }

    private static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }
}
