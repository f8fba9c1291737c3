package dev.penstock.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Closer;
import com.google.common.primitives.Bytes;
import dev.penstock.PenstockException;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.Logins;
import dev.penstock.server.config.TcpPorts;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.FixedAccounts;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.NativeClient;
import dev.penstock.server.testing.NativePackets;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the real clients do not show: connections that misbehave, and the parts of the protocol that they are too old for. */
@Tag("slow")
class TcpConnectionTest {
    private static final Duration SHORT = Duration.ofMillis(300);
    private static final Duration LONG = Duration.ofMinutes(5);
    private static final String ENDLESS = "SELECT number FROM numbers(1000000000000)";

    private final String database = Fixture.newDatabase();
    private final Sql http = Fixture.sql().with("database", database);

    @BeforeEach
    void createTable() {
        http.run("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n");
    }

    @Test
    void aParameterIsAValueAndNeverSql() throws IOException {
        try (NativeClient client = NativeClient.of(database)) {
            client.send(new NativePackets()
                    .query(
                            "",
                            "SELECT {s:String}, {a:Array(UInt8)}, number FROM numbers(9)".getBytes(UTF_8),
                            Map.of("limit", "1"),
                            Map.of("s", "'it\\'s --'", "a", "'[1, 2]'"),
                            false)
                    .endOfBlocks());

            assertThat(client.readText()).isEqualTo("it\\'s --\t[1,2]\t0");
        }
    }

    @Test
    void eachBlockOfAnInsertIsAcknowledged() throws IOException {
        try (NativeClient client = NativeClient.of(database)) {
            client.beginInsert("INSERT INTO t VALUES").send(new NativePackets().rows((byte) 1));

            client.expect(14);
        }
    }

    @Test
    void anInsertThatIsCutOffOrCancelledStoresNothing() throws IOException {
        String insert = "INSERT INTO t SETTINGS max_insert_block_size = 1 VALUES";
        NativePackets rows = new NativePackets().rows(new byte[10_000]);
        try (NativeClient client = NativeClient.of(database)) {
            client.beginInsert("INSERT INTO t VALUES").send(rows).send(new NativePackets().cancel());
            assertFails(client::readResult, ErrorCode.QUERY_WAS_CANCELLED);
            client.beginInsert("INSERT INTO t VALUES").send(rows).send(new NativePackets().ping());
            assertFails(client::readResult, ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT);
            client.expect(4);
            client.beginInsert(insert)
                    .send(new NativePackets().rows((byte) 1, (byte) 2))
                    .stopSending();
            client.awaitClose();
        }

        awaitNoStatement();
        assertThat(http.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void theDataThatFollowsAFailedInsertIsDropped() throws IOException {
        try (NativeClient client = NativeClient.of(database)) {
            client.send(new NativePackets()
                    .query("INSERT INTO nowhere VALUES")
                    .rows((byte) 1)
                    .rows((byte) 2)
                    .endOfBlocks());
            assertFails(client::readResult, ErrorCode.UNKNOWN_TABLE);

            assertThat(client.run("SELECT count() FROM t")).isEqualTo("0");
        }
    }

    @Test
    void aClosedConnectionEndsAnInsertFromAQuery() throws IOException {
        try (NativeClient client = NativeClient.of(database)) {
            client.send(new NativePackets().query("INSERT INTO t SELECT max(number % 7) FROM numbers(1000000000000)"))
                    .expect(3);
        }

        awaitNoStatement();
        assertThat(http.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void onlyACancelledResultEndsWithoutAnError() throws IOException {
        String query = "SELECT max(number % 7) FROM numbers(1000000000000)";
        try (NativeClient client = NativeClient.of(database)) {
            assertThat(client.send(new NativePackets().query(query).cancel()).readText())
                    .isEmpty();

            client.send(new NativePackets().query(query).numbers(99));
            assertFails(client::readResult, ErrorCode.QUERY_WAS_CANCELLED);
            assertFails(client::readResult, ErrorCode.UNKNOWN_PACKET_FROM_CLIENT);
        }
    }

    @Test
    void theQueryLogNamesTheClient() throws IOException {
        try (NativeClient client = NativeClient.of(database)) {
            client.run("SELECT number FROM numbers(3)");
            client.run("SYSTEM FLUSH LOGS");

            assertThat(client.run("""
                    SELECT interface, client_name, os_user, address, result_rows FROM system.query_log
                    WHERE type = 'QueryFinish' AND current_database = currentDatabase() AND query LIKE '%numbers(3)'\
                    """)).isEqualTo("1\ttests\ttester\t::ffff:127.0.0.1\t3");
        }
    }

    @Test
    void anIdThatRunsOverTcpIsRefusedOverHttp() throws IOException {
        try (NativeClient client = NativeClient.of(database)) {
            client.send(new NativePackets()
                    .query(database, ENDLESS.getBytes(UTF_8), Map.of(), Map.of(), false)
                    .endOfBlocks());
            await().until(() -> statements().equals("1"));

            assertThat(http.with("query_id", database).post("SELECT 1").errorName())
                    .isEqualTo("QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING");
        }
    }

    @Test
    void clientsThatKeepTheServerWaitingAreClosed() throws IOException {
        try (TcpInterface tcp = start(new TcpTimeouts(LONG, SHORT, LONG));
                NativeClient notReading = connect(tcp).signIn(database, "", "");
                NativeClient notSending = connect(tcp).signIn(database, "", "");
                NativeClient resting = connect(tcp).signIn(database, "", "")) {
            notReading.send(new NativePackets().query(ENDLESS));
            await().atMost(Duration.ofMinutes(1)).until(notReading::hasUnreadBytes);
            notSending.beginInsert("INSERT INTO t VALUES").awaitClose();
            awaitNoStatement();

            assertThat(resting.run("SELECT count() FROM t")).isEqualTo("0");
        }
        try (TcpInterface tcp = start(new TcpTimeouts(SHORT, LONG, LONG));
                NativeClient silent = connect(tcp)) {
            silent.awaitClose();
        }
        try (TcpInterface tcp = start(new TcpTimeouts(LONG, LONG, SHORT));
                NativeClient idle = connect(tcp).signIn(database, "", "")) {
            idle.awaitClose();
        }
    }

    @Test
    void strangersCannotTakeAllConnections() throws IOException {
        try (TcpInterface tcp = start(new TcpTimeouts(LONG, LONG, LONG));
                NativeClient known = connect(tcp).signIn(database, "", "");
                Closer strangers = Closer.create()) {
            for (int i = 0; i < TcpInterface.MOST_LOGINS_FROM_A_SITE; i++) {
                strangers.register(connect(tcp)::close);
            }
            try (NativeClient oneMore = connect(tcp)) {
                assertFails(oneMore::readResult, ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES);
            }

            assertThat(known.run("SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void aLengthIsRefusedBeforeItsBytesCome() throws IOException {
        try (NativeClient client =
                NativeClient.connect(Fixture.server().tcpAddress(false).orElseThrow())) {
            client.send(new NativePackets().numbers(0, 1 << 30));
            assertFails(client::readResult, ErrorCode.LIMIT_EXCEEDED);
        }
        try (NativeClient client = NativeClient.of(database)) {
            client.beginInsert("INSERT INTO t VALUES")
                    .send(new NativePackets()
                            .data("")
                            .block(1, 1)
                            .column("n", "String", new byte[0])
                            .numbers(1 << 30));
            assertThatThrownBy(client::readResult).hasMessageContaining("more than the limit of 256 MiB");
            client.awaitClose();
        }
    }

    @Test
    void httpIsToldWhichPortToUse() {
        Answer answer = new Sql(URI.create(
                        "http://" + Fixture.server().tcpAddress(false).orElseThrow()))
                .post("SELECT 1");

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.text()).contains("http_port");
    }

    @Test
    void emptyDocumentsInTheFlattenedLayoutTakeNoBytes() throws IOException {
        byte[] versionAndNoPaths = {3, 0, 0, 0, 0, 0, 0, 0, 0};
        byte[] oneArray = Bytes.concat(versionAndNoPaths, new byte[] {100, 0, 0, 0, 0, 0, 0, 0});
        byte[] hugeArray = Bytes.concat(versionAndNoPaths, new byte[] {0, 0, 0, 15, 0, 0, 0, 0});
        http.run("CREATE TABLE documents (j JSON, a Array(JSON)) ENGINE = Memory");
        try (NativeClient client = NativeClient.of(database)) {
            client.beginInsert("INSERT INTO documents VALUES")
                    .send(new NativePackets().data("").block(1, 100).column("j", "JSON", versionAndNoPaths))
                    .send(new NativePackets()
                            .data("")
                            .block(1, 1)
                            .column("a", "Array(JSON)", oneArray)
                            .endOfBlocks())
                    .readResult();
            assertThat(client.run("SELECT count(), sum(length(a)) FROM documents"))
                    .isEqualTo("101\t100");

            client.beginInsert("INSERT INTO documents VALUES")
                    .send(new NativePackets()
                            .data("")
                            .block(1, 1)
                            .column("a", "Array(JSON)", hugeArray)
                            .endOfBlocks());
            assertFails(client::readResult, ErrorCode.LIMIT_EXCEEDED);
        }
    }

    private static TcpInterface start(TcpTimeouts timeouts) throws IOException {
        TcpInterface tcp = TcpInterface.bind(TcpPorts.NOT_GIVEN.withPlain("0"), AccessConfig.LOCAL, timeouts);
        tcp.serve(
                new Logins(new Authenticator(AccessConfig.LOCAL, FixedAccounts.NONE)),
                new ActiveRequests(),
                Fixture.server().engine()::execute);
        return tcp;
    }

    private static NativeClient connect(TcpInterface tcp) throws IOException {
        return NativeClient.connect(tcp.address(false).orElseThrow());
    }

    private String statements() {
        return Fixture.sql().run("SELECT count() FROM system.processes WHERE current_database = '" + database + "'");
    }

    private void awaitNoStatement() {
        await().atMost(Duration.ofMinutes(1)).until(() -> statements().equals("0"));
    }

    static void assertFails(ThrowableAssert.ThrowingCallable call, ErrorCode code) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        error -> assertThat(error.errorCode())
                                .as(error.getMessage())
                                .isEqualTo(code));
    }
}
