package dev.penstock.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgressHeadersTest {
    private final Sql sql = Fixture.sql().with("send_progress_in_http_headers", "1");

    @Test
    void theyComeWhileTheStatementRunsAndItsFailureFollows() throws IOException {
        String id = Fixture.uniqueName();
        String endless = "SELECT max(number * 3) FROM numbers(1000000000000000)";
        try (RawConnection connection = new RawConnection(sql.with("query_id", id))) {
            connection.post(endless, endless.length());

            assertThat(connection.readLine()).isEqualTo("HTTP/1.1 200 OK");
            assertThat(connection.readLine()).startsWith("X-ClickHouse-Progress: {\"read_rows\":\"");
            assertThat(connection.readLine()).startsWith("X-ClickHouse-Progress: {\"read_rows\":\"");

            connection.stopSending();
            assertThat(connection.readToEnd())
                    .contains("\r\nX-ClickHouse-Exception-Code: 394\r\n", "QUERY_WAS_CANCELLED");
        }
    }

    @Test
    void aStatementThatEndsWithinTheIntervalKeepsItsStatus() {
        Answer answer = sql.with("http_headers_progress_interval_ms", "60000").post("SELECT * FROM missing");

        assertThat(answer.status()).isEqualTo(404);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 10_000, 120_000})
    void hoursOfThemFitInWhatClientsTakeAndLeaveNoLongSilence(int intervalMillis) {
        StringBuilder head = new StringBuilder();
        ProgressHeaders headers =
                new ProgressHeaders(bytes -> CompletableFuture.completedFuture(head.append(US_ASCII.decode(bytes))));
        int step = Math.max(intervalMillis, 1000);
        for (int millis = intervalMillis, length = 0; millis <= 4 * 3_600_000; millis += intervalMillis) {
            headers.show(QueryJob.BACKGROUND, Duration.ofMillis(millis), Duration.ofMillis(intervalMillis));
            if (millis % step == 0) {
                assertThat(head.length()).isGreaterThan(length);
                length = head.length();
            }
        }

        assertThat(head.toString().lines()).hasSizeBetween(30, 60).allMatch(line -> line.length() < 8192);
        assertThat(head.toString().replace(" ", "").length()).isLessThan(12_000);
    }
}
