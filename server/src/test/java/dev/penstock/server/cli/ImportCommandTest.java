package dev.penstock.server.cli;

import static dev.penstock.server.testing.InstalledClients.installed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Imports from ClickHouse itself, as chDB. */
@Tag("slow")
class ImportCommandTest {
    private static Process process;
    private static Sql clickHouse;

    private final String database = Fixture.uniqueName();
    private final Sql penstock = Fixture.sql();

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        ProcessBuilder node = new ProcessBuilder("node", "../benchmarks/clickhouse.js", directory.toString());
        node.environment().put("NODE_PATH", installed("chdb/node_modules"));
        node.environment().put("TZ", "UTC");
        process = node.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String ready = process.inputReader(UTF_8).readLine();
        clickHouse = new Sql(URI.create(ready.substring(ready.indexOf("http")).strip()));
    }

    @AfterAll
    static void stop() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
        }
    }

    @BeforeEach
    void createDatabase() {
        run(clickHouse, "CREATE DATABASE $");
    }

    @AfterEach
    void dropDatabase() {
        run(penstock, "DROP DATABASE IF EXISTS $");
    }

    @Test
    void definitionsAndRowsArriveAndLaterRunsCopyOnlyWhatChanged() {
        run(clickHouse, """
                CREATE FUNCTION $_twice AS x -> 2 * x;
                CREATE TABLE $.events (id UInt64, kind LowCardinality(String), f Nullable(Float64), tags Map(String, Array(UInt8)),
                    doc JSON, drawn UInt32 MATERIALIZED rand(), next UInt64 ALIAS id + 1) ENGINE = MergeTree PARTITION BY kind ORDER BY id;
                CREATE MATERIALIZED VIEW $.rollup ENGINE = AggregatingMergeTree ORDER BY kind
                    AS SELECT kind, countState() AS n, uniqState(id) AS ids, quantileState(id) AS middle,
                        sumMapState([id], [id]) AS sums FROM $.events GROUP BY kind;
                CREATE TABLE $.latest (id UInt8, v UInt8) ENGINE = ReplacingMergeTree ORDER BY id;
                CREATE TABLE $.names (id UInt64, name String) ENGINE = Memory;
                CREATE DICTIONARY $.words (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'names')) LAYOUT(HASHED()) LIFETIME(0);
                CREATE VIEW $.b AS SELECT dictGet('$.words', 'name', 1) AS name;
                CREATE VIEW $.a AS SELECT name FROM $.b;
                CREATE MATERIALIZED VIEW $.snapshots REFRESH EVERY 1 YEAR APPEND ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n;
                SYSTEM WAIT VIEW $.snapshots;
                SYSTEM STOP MERGES $.latest;
                INSERT INTO $.latest SELECT 1, number FROM numbers(12) SETTINGS max_block_size = 1, min_insert_block_size_rows = 1;
                INSERT INTO $.names VALUES (1, 'one');
                SYSTEM RELOAD DICTIONARY $.words;
                INSERT INTO $.events SELECT number, ['it''s', 'b', 'c', 'd'][number % 4 + 1], [NULL, 0 / 0, -0.][number % 3 + 1],
                    map('\\xFF', [number]), '{"z":1,"a":{"b":"x"}}' FROM numbers(40);
                INSERT INTO $.events (id, kind) VALUES (40, 'b')""");

        assertThat(imported(0))
                .contains("events: partitions: 4 copied", "SYSTEM START VIEW " + database + ".snapshots;");
        assertSameAnswers();
        assertThat(run(penstock, "SELECT $_twice(2), status FROM system.view_refreshes WHERE database = '$'"))
                .isEqualTo("4\tDisabled");

        run(clickHouse, """
                OPTIMIZE TABLE $.events FINAL;
                INSERT INTO $.events (id, kind) VALUES (41, 'it''s');
                ALTER TABLE $.events DROP PARTITION 'c'""");
        assertThat(imported(0))
                .contains("events: partitions: 1 copied, 2 unchanged, 1 dropped", "latest: partitions: 1 unchanged");
        assertSameAnswers();

        run(clickHouse, "DELETE FROM $.events WHERE kind = 'd' OR id = 1; ALTER TABLE $.names COMMENT COLUMN id 'new'");
        run(penstock, "INSERT INTO $.latest VALUES (2, 2)");
        assertThat(imported(1))
                .contains(
                        "names: Its definition has changed",
                        "latest: Its partition all has rows in Penstock that no import brought");
        assertThat(run(penstock, "SELECT v FROM $.latest FINAL ORDER BY id")).isEqualTo("11\n2");
        assertSameAnswer("SELECT id FROM $.events ORDER BY id");
    }

    @Test
    void aCopyIsNotFinalWhileClickHouseHoldsChangesBackOrHidesRows() {
        run(clickHouse, """
                CREATE TABLE $.t (n UInt8) ENGINE = ReplacingMergeTree ORDER BY n;
                CREATE TABLE $.b AS $.t ENGINE = Buffer($, t, 1, 1000, 1000, 1000, 1000, 1000000, 1000000);
                SYSTEM STOP MERGES $.t;
                INSERT INTO $.t VALUES (1), (2);
                INSERT INTO $.b VALUES (3);
                ALTER TABLE $.t DELETE WHERE n = 1 SETTINGS mutations_sync = 0""");
        assertThat(imported(1)).contains("t has an unfinished mutation", "b has rows that it has not passed on");

        run(clickHouse, """
                SYSTEM START MERGES $.t;
                ALTER TABLE $.t DELETE WHERE n = 1 SETTINGS mutations_sync = 1;
                OPTIMIZE TABLE $.b;
                SET additional_table_filters = {'$.t': 'n = 2'}""");
        assertThat(imported(1)).contains("has 2 rows in ClickHouse, of which this user sees 1");

        run(clickHouse, "SET additional_table_filters = DEFAULT");
        imported(0);
        assertSameAnswer("SELECT n FROM $.t ORDER BY n");
    }

    @Test
    void aPartitionThatArrivesCutOrChangedIsNotKeptAndTheNextRunResumes() throws IOException {
        run(
                clickHouse,
                "CREATE TABLE $.t (n UInt8, v UInt8) ENGINE = MergeTree PARTITION BY n ORDER BY n; INSERT INTO $.t VALUES (1, 1), (2, 2), (3, 3)");

        assertThat(importedWithSecondPartition(
                        (rows, exchange) -> exchange.getResponseBody().write(rows, 0, rows.length - 2)))
                .contains("broke");
        assertThat(importedWithSecondPartition((rows, exchange) -> {
                    rows[rows.length - 1]++;
                    exchange.getResponseBody().write(rows);
                }))
                .contains("Its partition 2 has 1 rows with the checksum");
        assertThat(run(penstock, "SELECT n FROM $.t")).isEqualTo("1");

        assertThat(imported(0)).contains("2 copied, 1 unchanged");
        assertSameAnswer("SELECT * FROM $.t ORDER BY n");
    }

    /** Imports through a proxy that leaves it to the caller to send the rows of partition 2. */
    private String importedWithSecondPartition(IOBiConsumer<byte[], HttpExchange> sender) throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            try (exchange) {
                String query = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                // These rows have only small numbers, so they are valid text.
                byte[] answer = clickHouse.post(query).text().getBytes(UTF_8);
                exchange.sendResponseHeaders(200, answer.length);
                if (query.contains("_partition_id = '2' FORMAT RowBinary")) {
                    sender.accept(answer, exchange);
                } else {
                    exchange.getResponseBody().write(answer);
                }
            }
        });
        proxy.start();
        try {
            return importedFrom("http://127.0.0.1:" + proxy.getAddress().getPort(), 1);
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void aKafkaTableArrivesStoppedAndTakesTheGroupOver(@TempDir Path directory) throws Exception {
        Broker broker = Fixture.broker();
        broker.createTopic(database, 1);
        broker.produce(database, 0, List.of("1", "2"));
        run(clickHouse, """
                CREATE TABLE $.queue (n UInt8) ENGINE = Kafka('%s', '$', '$', 'CSV')
                    SETTINGS kafka_flush_interval_ms = 50, kafka_poll_timeout_ms = 50, format_avro_schema_registry_url = 'http://me:unused@127.0.0.1:1';
                CREATE MATERIALIZED VIEW $.loaded ENGINE = MergeTree ORDER BY n AS SELECT n FROM $.queue""".formatted(broker.address()));
        await().until(() -> broker.groupOffsets(database).containsValue(2L));
        assertThat(imported(1)).contains("ClickHouse hides " + database + ".queue.format_avro_schema_registry_url");

        Path secrets = Files.writeString(
                directory.resolve("secrets"), database + ".queue.format_avro_schema_registry_url = hunter'2");
        assertThat(imported(1, "--secrets", secrets.toString()))
                .contains("had members during the copy", "DETACH TABLE " + database + ".queue PERMANENTLY;")
                .doesNotContain("hunter");
        assertThat(run(penstock, "SELECT is_stopped, consumers FROM system.kafka_tables WHERE database = '$'"))
                .isEqualTo("1\t0");

        run(clickHouse, "DETACH TABLE $.queue PERMANENTLY");
        expel(broker);
        broker.produce(database, 0, List.of("3"));
        assertThat(imported(0))
                .contains("SYSTEM START %1$s.queue;  -- It goes on from %1$s-0 at 2".formatted(database));
        assertThat(run(penstock, "SYSTEM START $.queue; SYSTEM SYNC KAFKA $.queue; SELECT n FROM $.loaded ORDER BY n"))
                .isEqualTo("1\n2\n3");
        assertThat(imported(1)).contains("has been started in Penstock");
    }

    /** Spares the test the 45 s for which ClickHouse's consumer stays in its group. */
    private void expel(Broker broker) throws ExecutionException, InterruptedException {
        if (!broker.admin()
                .describeConsumerGroups(List.of(database))
                .all()
                .get()
                .get(database)
                .members()
                .isEmpty()) {
            broker.admin()
                    .removeMembersFromConsumerGroup(database, new RemoveMembersFromConsumerGroupOptions())
                    .all()
                    .get();
        }
    }

    @Test
    void theCheckListsRefusalsAndDifferencesAndChangesNothing() {
        run(clickHouse, """
                CREATE TABLE $.good (n UInt8) ENGINE = Memory;
                CREATE TABLE $.file (n UInt8) ENGINE = File(CSV);
                CREATE TABLE $.states (s AggregateFunction(uniqExact, String)) ENGINE = MergeTree ORDER BY ()""");

        assertThat(imported(1, "--check"))
                .contains(
                        "differs  " + database + ".good",
                        "refused  " + database + ".file",
                        "refused  " + database + ".states")
                .contains("Refusals: 2.");
        assertThat(run(penstock, "EXISTS DATABASE $")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--from http://me:hunter2@127.0.0.1:1",
                "--from http://127.0.0.1:1/?password=hunter2",
                "--from http://127.0.0.1:1 --from-user me:hunter2",
                "--from http://127.0.0.1:1 --from-password hunter2"
            })
    void aPasswordAmongTheArgumentsIsRefusedAndNotRepeated(String arguments) {
        Run run = Run.of(("import " + arguments).split(" "));

        assertThat(run.exitCode()).isOne();
        assertThat(run.errors()).contains("CLICKHOUSE_PASSWORD").doesNotContain("hunter2");
    }

    @Test
    void statesTravelInParquetBothWays(@TempDir Path directory) throws IOException, InterruptedException {
        String table =
                "CREATE TABLE $.t (u AggregateFunction(uniq, UInt64), m AggregateFunction(sumMap, Array(UInt8), Array(UInt8))) ENGINE = Memory";
        String insert =
                "INSERT INTO $.t SELECT uniqState(number), sumMapState([toUInt8(1)], [toUInt8(number)]) FROM numbers(%d, 100)";
        run(clickHouse, table + ";\n" + insert.formatted(0));
        run(penstock, "CREATE DATABASE $;\n" + table + ";\n" + insert.formatted(50));
        Path ours = download(penstock, "SELECT * FROM $.t", directory.resolve("ours"));
        Path theirs = download(
                clickHouse,
                "SELECT CAST(u AS String) AS u, CAST(m AS String) AS m FROM $.t SETTINGS output_format_parquet_string_as_string = 0",
                directory.resolve("theirs"));

        run(clickHouse, "INSERT INTO $.t FROM INFILE '" + ours + "' FORMAT Parquet");
        assertThat(penstock.with("query", "INSERT INTO " + database + ".t FORMAT Parquet")
                        .post(Files.readAllBytes(theirs))
                        .text())
                .isEmpty();

        String query = "SELECT uniqMerge(u), sumMapMerge(m) FROM $.t";
        assertThat(run(penstock, query)).isEqualTo(run(clickHouse, query)).isEqualTo("150\t([1],[14900])");
    }

    private Path download(Sql server, String query, Path file) throws IOException, InterruptedException {
        HttpRequest request = server.request()
                .POST(HttpRequest.BodyPublishers.ofString(query.replace("$", database) + " FORMAT Parquet"))
                .build();
        return Sql.HTTP.send(request, HttpResponse.BodyHandlers.ofFile(file)).body();
    }

    private void assertSameAnswers() {
        assertSameAnswer("SELECT *, drawn, next FROM $.events ORDER BY id");
        assertSameAnswer(
                "SELECT kind, countMerge(n), uniqMerge(ids), quantileMerge(middle), sumMapMerge(sums) FROM $.rollup GROUP BY kind ORDER BY kind");
        assertSameAnswer("SELECT * FROM $.latest FINAL");
        assertSameAnswer("SELECT name, (SELECT groupArray(n) FROM $.snapshots) FROM $.a");
    }

    private void assertSameAnswer(String query) {
        assertThat(run(penstock, query)).isNotEmpty().isEqualTo(run(clickHouse, query));
    }

    /** Returns all that the command has printed. */
    private String imported(int exitCode, String... options) {
        return importedFrom(clickHouse.url().toString(), exitCode, options);
    }

    private String importedFrom(String url, int exitCode, String... options) {
        Stream<String> usual =
                Stream.of("import", "--from", url, "--url", penstock.url().toString(), "--database", database);
        Run run = Run.of(Stream.concat(usual, Stream.of(options)).toArray(String[]::new));
        assertThat(run.exitCode()).as(run.output() + run.errors()).isEqualTo(exitCode);
        return run.output() + run.errors();
    }

    /** Runs statements in which {@code $} stands for the test's database, and returns the last result. */
    private String run(Sql server, String script) {
        String result = "";
        for (String statement : script.replace("$", database).split(";\\s", -1)) {
            result = server.run(statement);
        }
        return result;
    }
}
