package dev.penstock.server.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import com.clickhouse.client.ClickHouseException;
import dev.penstock.PenstockException;
import dev.penstock.server.http.HttpInterface;
import dev.penstock.server.testing.FaultyServer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("deprecation")
@Tag("slow")
class ConnectSinkTest {
    private final String database = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", database);

    @TempDir
    Path directory;

    @BeforeEach
    void createTheTarget() {
        sql.run("""
                CREATE TABLE events (n Int64, counts Map(String, Nullable(UInt8)), at DateTime64(9) DEFAULT now64(9))
                ENGINE = ReplicatedMergeTree('/tables/%s/events', '{replica}') ORDER BY n""".formatted(database));
    }

    @Test
    void itFindsTheTablesAndTheirColumns() throws ClickHouseException {
        try (ConnectSink sink = new ConnectSink(sql.url(), database)) {
            assertThat(sink.start()).startsWith("26.7.");
            assertThat(sink.tables())
                    .containsExactlyInAnyOrder(database + "\tevents\t3", database + "\tconnect_state\t4");
            assertThat(sink.describe("events")).hasSize(7).contains("""
                    {"name":"at","type":"DateTime64(9)","default_type":"DEFAULT","default_expression":"now64(9)","comment":"",\
                    "codec_expression":"","ttl_expression":"","is_subcolumn":0}""", """
                    {"name":"counts.values","type":"Array(Nullable(UInt8))","default_type":"","default_expression":"","comment":"",\
                    "codec_expression":"","ttl_expression":"","is_subcolumn":1}""");
        }
    }

    /** The sink asks for progress, after which the status is 200 whatever becomes of the INSERT. */
    @Test
    void aFailureAfterProgressReachesIt() throws ClickHouseException {
        sql.run("CREATE MATERIALIZED VIEW endless ENGINE = Null AS SELECT n FROM events"
                + " WHERE n IN (SELECT number FROM numbers(1000000000000000) WHERE number % 7 = 8)");
        Sql killer = sql.with("param_database", database);
        CompletableFuture<Void> killed = CompletableFuture.runAsync(() -> await().atMost(Duration.ofSeconds(30))
                .until(() -> !killer.run(
                                "KILL QUERY WHERE current_database = {database:String} AND elapsed > 0.5 AND query LIKE 'INSERT INTO `events`%'")
                        .isEmpty()));
        try (ConnectSink sink = new ConnectSink(sql.url(), database)) {
            sink.start();

            assertThatExceptionOfType(ClickHouseException.class)
                    .isThrownBy(() -> sink.put(0, 9))
                    .returns(394, ClickHouseException::getErrorCode);
        }
        killed.join();
    }

    /** A batch is four requests: read the state, mark it, insert, and mark it again. */
    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "2, true", "3, false", "3, true", "4, false", "4, true"})
    void eachRecordLandsOnceWhicheverRequestFails(int failing, boolean takesEffect)
            throws IOException, ClickHouseException {
        AtomicInteger untilFailure = new AtomicInteger();
        try (HttpInterface http =
                FaultyServer.start(directory, Duration.ofMinutes(1), engine -> (session, request, reply) -> {
                    boolean fails = untilFailure.decrementAndGet() == 0;
                    if (!fails || takesEffect) {
                        engine.execute(session, request, reply);
                    }
                    if (fails) {
                        throw new PenstockException(ErrorCode.KEEPER_EXCEPTION, "The session has expired");
                    }
                })) {
            try (ConnectSink sink = new ConnectSink(http.url(), database)) {
                sink.start();
                sink.put(0, 9);
                untilFailure.set(failing);

                assertThatExceptionOfType(ClickHouseException.class)
                        .isThrownBy(() -> sink.put(10, 19))
                        .returns(999, ClickHouseException::getErrorCode);
            }
            try (ConnectSink restarted = new ConnectSink(http.url(), database)) {
                restarted.start();
                restarted.put(10, 24);
                restarted.put(10, 24);
            }
        }

        assertThat(sql.run("SELECT count(), uniqExact(n), max(n), sum(counts['k']) FROM events"))
                .isEqualTo("25\t25\t24\t175");
        assertThat(sql.run("SELECT count(), max(maxOffset), any(state) FROM connect_state"))
                .isEqualTo("1\t24\tAFTER_PROCESSING");
    }
}
