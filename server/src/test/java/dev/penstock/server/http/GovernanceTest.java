package dev.penstock.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.QueryLimits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class GovernanceTest {
    private static final String ENDLESS = "SELECT max(number * 3) FROM numbers(1000000000000000)";

    private final String id = Fixture.uniqueName();
    private final Sql sql = Fixture.sql();
    private final Sql tagged = sql.with("query_id", id);

    @Test
    void aStatementEndsAtItsTimeLimit() {
        Answer answer = sql.post(ENDLESS + " SETTINGS max_execution_time = 0.2");

        assertThat(answer.status()).isEqualTo(408);
        assertThat(answer.errorName()).isEqualTo("TIMEOUT_EXCEEDED");
    }

    @Test
    void theTimeLimitAlsoHoldsBetweenTwoRows() {
        String query =
                "SELECT number FROM numbers(1000000000000000) WHERE number < 3000000 OR number % 7 = 8 FORMAT Null";

        assertThat(sql.with("max_execution_time", "1").post(query).errorName()).isEqualTo("TIMEOUT_EXCEEDED");
    }

    @Test
    void aRunningStatementIsListedAndCanBeKilled() {
        String table = Fixture.newDatabase() + ".t";
        sql.run("CREATE TABLE " + table + " (n UInt64) ENGINE = MergeTree ORDER BY n");
        String insert = "INSERT INTO " + table + " " + ENDLESS;
        CompletableFuture<Answer> answer = CompletableFuture.supplyAsync(() -> tagged.post(insert));

        awaitListed("user, query, total_rows_approx, read_rows > 0", "default\t" + insert + "\t1000000000000000\t1");
        assertThat(sql.run("KILL QUERY WHERE query_id = '" + id + "' TEST")).startsWith("unknown_status\t" + id);
        assertThat(sql.run("KILL QUERY WHERE query_id = '" + id + "' SYNC"))
                .isEqualTo("finished\t" + id + "\tdefault\t" + insert);

        assertThat(answer.join().errorName()).isEqualTo("QUERY_WAS_CANCELLED");
        assertThat(sql.run("SELECT count() FROM " + table)).isEqualTo("0");
    }

    @Test
    void aStatementThatIsCancelledWhileItWaitsChangesNothing() {
        String table = Fixture.newDatabase() + ".t";
        sql.run("CREATE TABLE " + table + " (n UInt64) ENGINE = MergeTree ORDER BY tuple()");
        sql.run("INSERT INTO " + table + " VALUES (1)");
        CompletableFuture<Answer> endless = CompletableFuture.supplyAsync(
                () -> tagged.post("ALTER TABLE " + table + " UPDATE n = (" + ENDLESS + ") WHERE 1"));
        awaitListed("read_rows > 0", "1");

        Answer truncation = sql.with("max_execution_time", "0.2").post("TRUNCATE " + table);
        sql.run("KILL QUERY WHERE query_id = '" + id + "' SYNC");

        assertThat(truncation.errorName()).isEqualTo("TIMEOUT_EXCEEDED");
        assertThat(endless.join().errorName()).isEqualTo("QUERY_WAS_CANCELLED");
        assertThat(sql.run("SELECT * FROM " + table)).isEqualTo("1");
    }

    @Test
    void aGetCannotKill() {
        assertThat(Sql.send(sql.with("query", "KILL QUERY WHERE 0").request()).errorName())
                .isEqualTo("READONLY");
    }

    @Test
    void aQueryEndsWhenItsClientHangsUp() throws IOException {
        try (RawConnection connection = new RawConnection(tagged)) {
            connection.post(ENDLESS, ENDLESS.length());
            awaitListed("1", "1");
        }
        awaitListed("1", "");
    }

    @Test
    void aClientThatDoesNotReadCannotOutlastAKill() throws IOException {
        String query = "SELECT number FROM system.numbers";
        try (RawConnection connection = new RawConnection(tagged)) {
            connection.post(query, query.length());
            awaitListed("elapsed > 0.5", "1");

            assertThat(sql.run("KILL QUERY WHERE query_id = '" + id + "' SYNC")).startsWith("finished");
        }
    }

    @Test
    void aQueryThatFillsItsMemorySpills() {
        assertThat(
                        sql.with("max_memory_usage", "10000000")
                                .run(
                                        "SELECT count(), sum(n) FROM (SELECT number, count() AS n FROM numbers(2000000) GROUP BY number)"))
                .isEqualTo("2000000\t2000000");
    }

    @Test
    void theSummaryCountsWhatWasRead() {
        assertThat(sql.post("SELECT sum(number) FROM numbers(1234)").header("X-ClickHouse-Summary"))
                .contains("\"read_rows\":\"1234\"", "\"read_bytes\":\"9872\"", "\"total_rows_to_read\":\"1234\"");
    }

    @Test
    void readonlyForbidsChangesAndCannotBeLoosened() {
        Sql session = sql.with("session_id", id);
        session.run("SET readonly = 2");

        assertThat(session.run("SELECT 1 SETTINGS join_use_nulls = 1")).isEqualTo("1");
        assertThat(session.post("CREATE DATABASE " + id).errorName()).isEqualTo("READONLY");
        assertThat(session.post("SET readonly = 0").errorName()).isEqualTo("READONLY");
        assertThat(session.with("readonly", "0").post("SELECT 1").errorName()).isEqualTo("READONLY");
        assertThat(sql.with("readonly", "1").post("SELECT 1 SETTINGS final = 1").errorName())
                .isEqualTo("READONLY");
        session.run("SET readonly = 1");
        assertThat(session.with("max_execution_time", "0").post("SELECT 1").errorName())
                .isEqualTo("READONLY");
        assertThat(session.with("param_n", "2").run("SELECT {n:UInt8}")).isEqualTo("2");
    }

    @Test
    void aFullServerRefusesAndStillLetsAnOperatorIn(@TempDir Path directory) throws IOException {
        ServerConfig config = ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory)
                .withQueries(new QueryLimits(1L << 28).withConcurrency(1));
        try (PenstockServer server = PenstockServer.start(config)) {
            Sql full = new Sql(server.url());
            CompletableFuture<Answer> answer = CompletableFuture.supplyAsync(
                    () -> full.with("query_id", id).post(ENDLESS));
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> full.run("SELECT count() FROM system.processes WHERE query_id = '" + id + "'")
                            .equals("1"));

            assertThat(full.post("SELECT 1").text()).contains("too busy", "TOO_MANY_SIMULTANEOUS_QUERIES");
            full.run("KILL QUERY WHERE query_id = '" + id + "' SYNC");

            assertThat(answer.join().errorName()).isEqualTo("QUERY_WAS_CANCELLED");
            assertThat(full.run("SELECT 1")).isEqualTo("1");
        }
    }

    private void awaitListed(String columns, String expected) {
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(
                                sql.run("SELECT %s FROM system.processes WHERE query_id = '%s'".formatted(columns, id)))
                        .isEqualTo(expected));
    }
}
