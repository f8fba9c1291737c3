package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shard 01 has one replica. Shard 02 has two, and twice the weight. Each test has a database of its own. */
@Tag("slow")
class ShardsTest {
    private static final String FIRST = "01/r1";
    private static final String SECOND = "02/r1";
    private static final String SPARE = "02/r2";
    private static final String REPLICATED = "ReplicatedMergeTree ORDER BY id";

    /** Each is a way of reading that needs other bytes of a part. */
    private static final String READS = """
            SELECT sum(n), count() FROM $
            SELECT count() FROM $ WHERE id > 250000
            SELECT sum(id) FROM (SELECT * FROM $) WHERE n = 7
            SELECT id, word FROM $ WHERE id IN (5, 259000) ORDER BY id
            SELECT * FROM $ WHERE id < 9 OR id > 259990 ORDER BY n DESC, id LIMIT 3
            SELECT * FROM $ ORDER BY id DESC LIMIT 2
            SELECT word FROM $ WHERE (id < 9 OR id > 259990) AND (id < 5 OR n = 995) ORDER BY word
            SELECT id FROM $ WHERE word = 'w130001'
            SELECT sum(length(labels)), countIf(labels['k'] = '3') FROM $ WHERE id < 9 OR id > 259000
            SELECT count() FROM $ WHERE labels['k'] = '3' AND id > 250000
            SELECT sum(doc.size::UInt64) FROM $ WHERE id > 250000
            SELECT doc FROM $ WHERE id = 255000
            SELECT n, count() FROM $ GROUP BY n ORDER BY n LIMIT 2
            SELECT sum(n) FROM $ FINAL WHERE id > 250000
            SELECT count() FROM $ FINAL PREWHERE n = 1
            SELECT count(), uniqExact(_part) FROM $ SAMPLE 1/2 WHERE id < 1000
            SELECT sum(a.n) FROM $ AS a JOIN (SELECT * FROM $ WHERE id < 10) AS b USING id WHERE a.id < 100
            SELECT count() FROM numbers(20) WHERE number IN (SELECT n FROM $ WHERE id < 10)
            SELECT count() FROM (SELECT DISTINCT n, id % 2 FROM $ WHERE id < 5000)
            SELECT n, id FROM $ WHERE id IN (1, 4) ORDER BY n WITH FILL
            """;

    @TempDir
    static Path directory;

    private static TestCluster cluster;

    private final String database = Fixture.uniqueName();
    private Sql sql;

    @BeforeAll
    static void startNodes() throws IOException {
        cluster = new TestCluster(directory, FIRST);
        start(SECOND);
        start(SPARE);
    }

    private static void start(String node) throws IOException {
        ServerConfig config = cluster.config(node);
        cluster.start(node, config.withCluster(config.cluster().with("shard_weight", "2")));
    }

    @AfterAll
    static void stopNodes() throws IOException {
        cluster.close();
    }

    @BeforeEach
    void createDatabase() {
        cluster.on(FIRST).run("CREATE DATABASE " + database + " ON CLUSTER my_cluster");
        sql = on(FIRST);
    }

    private Sql on(String node) {
        return cluster.on(node).with("database", database).with("select_sequential_consistency", "1");
    }

    private void create(String columns, String engine, String key) {
        sql.run("CREATE TABLE t ON CLUSTER my_cluster (" + columns + ") ENGINE = " + engine);
        sql.run("CREATE TABLE d ON CLUSTER my_cluster AS t ENGINE = Distributed(my_cluster, " + database + ", t" + key
                + ")");
    }

    @Test
    void anInsertIsDividedByKeyAndWeightAndFiresEachShardsViews() {
        create("id Int8", REPLICATED, ", id");
        on(SECOND).run("CREATE TABLE names (id Int8, name String) ENGINE = MergeTree ORDER BY id AS SELECT 1, 'one'");
        on(SECOND)
                .run(
                        "CREATE DICTIONARY by_id (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'names')) LAYOUT(HASHED()) LIFETIME(0)");
        on(SECOND)
                .run(
                        "CREATE MATERIALIZED VIEW named ENGINE = MergeTree ORDER BY id AS SELECT id, dictGet('by_id', 'name', toUInt64(abs(id))) AS name FROM t");

        sql.run("INSERT INTO d VALUES (-1), (0), (1), (2), (3)");

        assertThat(sql.run("SELECT _shard_num, arraySort(groupArray(id)) FROM d GROUP BY 1 ORDER BY 1"))
                .isEqualTo("1\t[-1,0,3]\n2\t[1,2]");
        assertThat(on(SPARE).run("SELECT sum(id) FROM t")).isEqualTo("3");
        assertThat(on(SECOND).run("SELECT id, name FROM named ORDER BY id")).isEqualTo("1\tone\n2\t");
        assertThat(sql.run("SELECT groupArray(shard_weight) FROM system.clusters"))
                .isEqualTo("[1,2,2]");
    }

    @Test
    void anInsertThatOneShardRefusesStoresNothing() {
        sql.run("CREATE TABLE t (id UInt8) ENGINE = MergeTree ORDER BY id");
        sql.run("CREATE TABLE d AS t ENGINE = Distributed(my_cluster, '', t, id)");
        assertThat(sql.post("INSERT INTO d VALUES (0)").text()).contains("On replica r1 of shard 02", "UNKNOWN_TABLE");
        assertThat(sql.post("SELECT * FROM d").text()).contains("On replica r1 of shard 02", "UNKNOWN_TABLE");

        on(SPARE)
                .run("CREATE TABLE t (id UInt64, more String DEFAULT 'x', CONSTRAINT small CHECK id < 9) ENGINE = Log");
        assertThat(sql.post("INSERT INTO d VALUES (0), (10)").text()).contains("VIOLATED_CONSTRAINT");
        sql.run("INSERT INTO d VALUES (3), (4)");

        assertThat(sql.run("SELECT id, toTypeName(id) FROM d ORDER BY id")).isEqualTo("3\tUInt8\n4\tUInt8");
        assertThat(on(SPARE).run("SELECT * FROM t")).isEqualTo("4\tx");
    }

    @Test
    void aRepeatedInsertIsDroppedWhereverARandomKeySendsIt() {
        create("id UInt8", REPLICATED, ", rand()");
        for (int i = 0; i < 12; i++) {
            on(i % 2 == 0 ? FIRST : SPARE).run("INSERT INTO d VALUES (1)");
        }
        assertThat(sql.run("SELECT count() FROM d")).isEqualTo("1");
    }

    @Test
    void finalCollapsesEachShardByItself() {
        create("id UInt8, n UInt8", "ReplicatedReplacingMergeTree ORDER BY id", "");
        assertThat(sql.post("INSERT INTO d VALUES (1, 1)").text()).contains("STORAGE_REQUIRES_PARAMETER");
        assertThat(sql.post("INSERT INTO d SETTINGS insert_shard_id = 3 VALUES (1, 1)")
                        .text())
                .contains("INVALID_SHARD_ID");
        for (int n = 1; n <= 4; n++) {
            sql.run("INSERT INTO d SETTINGS insert_shard_id = %d VALUES (1, %d)".formatted(2 - n % 2, n));
        }

        assertThat(sql.run("SELECT _shard_num, n FROM d FINAL ORDER BY n")).isEqualTo("1\t3\n2\t4");
        assertThat(
                        sql.run(
                                "SELECT _shard_num, n FROM clusterAllReplicas('{cluster}', currentDatabase(), t) FINAL ORDER BY 1"))
                .isEqualTo("1\t3\n2\t4\n3\t4");
        assertThat(sql.run("EXPLAIN SELECT n FROM d WHERE _shard_num = 2")).containsOnlyOnce(database + ".t");
    }

    @Test
    void whatCannotBeDoneAcrossShardsIsRefusedByName() {
        create("id UInt8", REPLICATED, ", id");
        sql.run("CREATE TABLE source (id UInt8) ENGINE = MergeTree ORDER BY id");
        sql.run("CREATE MATERIALIZED VIEW onward TO d AS SELECT id FROM source");
        Map.of(
                        "SELECT * FROM clusterAllReplicas(my_cluster, system.query_log)",
                                "system.query_log of another node",
                        "SELECT uptime() FROM clusterAllReplicas(my_cluster)", "uptime of other nodes",
                        "SELECT * FROM cluster(my_cluster, numbers(1))", "numbers inside cluster",
                        "SELECT * FROM cluster(other, system.one)", "CLUSTER_DOESNT_EXIST",
                        "CREATE TABLE e AS t ENGINE = Distributed(my_cluster, '', t, toString(id))", "TYPE_MISMATCH",
                        "CREATE MATERIALIZED VIEW v ENGINE = Log POPULATE AS SELECT id FROM d", "over several shards",
                        "SYSTEM REBUILD TABLE t", "which has several shards")
                .forEach((statement, error) ->
                        assertThat(sql.post(statement).text()).as(statement).contains(error));
    }

    @Test
    void systemTablesThatFollowFromTheStoreShowEachNode() {
        create("id UInt8", REPLICATED, ", id");
        sql.run("INSERT INTO d VALUES (0), (1), (2)");

        assertThat(
                        sql.run(
                                "SELECT _shard_num, hostName(), sum(rows) FROM clusterAllReplicas(my_cluster, system.parts) WHERE database = currentDatabase() GROUP BY 1, 2 ORDER BY 1"))
                .isEqualTo("1\t127.0.0.1\t1\n2\t127.0.0.1\t2\n3\t127.0.0.1\t2");
        assertThat(
                        sql.run(
                                "SELECT substitution FROM cluster(my_cluster, 'system.macros') WHERE macro = 'shard' ORDER BY 1"))
                .isEqualTo("01\n02");
    }

    @Test
    void privilegesAndRowPoliciesApplyOnEveryShard() {
        create("id UInt8, secret UInt8", REPLICATED, ", id");
        sql.run("INSERT INTO d SELECT number, number FROM numbers(6)");
        sql.run("CREATE USER %s IDENTIFIED BY 'password'".formatted(database));
        sql.run("GRANT SELECT, INSERT ON d TO " + database);
        Sql user = sql.with("user", database).with("password", "password");
        assertThat(user.post("SELECT id FROM d").text()).contains("ACCESS_DENIED");
        assertThat(user.post("INSERT INTO d VALUES (1, 1)").text()).contains("ACCESS_DENIED");

        sql.run("GRANT SELECT(id) ON t TO " + database);
        sql.run("CREATE ROW POLICY few ON t USING secret < 3 TO " + database);
        assertThat(user.run("SELECT sum(id), count() FROM d WHERE id > 0")).isEqualTo("3\t2");
        assertThat(user.run("SELECT count() FROM cluster(my_cluster, '', t)")).isEqualTo("3");
        assertThat(user.post("SELECT secret FROM cluster(my_cluster, '', t)").text())
                .contains("ACCESS_DENIED");

        sql.run("GRANT INSERT ON t TO " + database);
        user.run("INSERT INTO d VALUES (1, 1)");
    }

    @Test
    void everyReaderGetsItsBytesThroughAColdCache() {
        String table = """
                CREATE TABLE t (id UInt64, n UInt32, word String, labels Map(String, String), doc JSON,
                    INDEX words word TYPE bloom_filter, PROJECTION counts (SELECT n, count() GROUP BY n))
                ENGINE = ReplacingMergeTree ORDER BY (id, intHash32(id)) SAMPLE BY intHash32(id)
                SETTINGS deduplicate_merge_projection_mode = 'rebuild'
                """;
        on(SECOND).run(table);
        on(SECOND)
                .run(
                        "INSERT INTO t SELECT number, number % 1000, 'w' || toString(number), map('k', toString(number % 7)),"
                                + " if(number < 2000 OR number >= 250000, '{\"size\":' || toString(number) || '}', '{}') FROM numbers(260000)");
        assertThat(on(SECOND).run("SELECT uniqExact(_part) FROM t"))
                .as("one part, of three row groups")
                .isEqualTo("1");
        on(SECOND).run("SYSTEM STOP MERGES t");
        on(SECOND).run("INSERT INTO t (id, n) VALUES (259999, 5)");
        Map<String, String> expected = READS.lines()
                .collect(Collectors.toMap(query -> query, query -> on(SECOND).run(query.replace("$", "t"))));

        // The plan is first that of one table, and then a union.
        assertColdReadsGive(expected, sql.with("skip_unavailable_shards", "1"));
        sql.run(table);
        assertColdReadsGive(expected, sql);
    }

    private void assertColdReadsGive(Map<String, String> expected, Sql reader) {
        SoftAssertions.assertSoftly(softly -> expected.forEach((query, rows) -> {
            reader.run("SYSTEM DROP FILESYSTEM CACHE");
            softly.assertThat(reader.post(query.replace("$", "cluster(my_cluster, '', t)"))
                            .text())
                    .as(query)
                    .isEqualTo(rows + "\n");
        }));
    }

    @Test
    void oneColumnOfTwentyFetchesUnderAFifthAndThenNothing() {
        List<String> values = IntStream.range(0, 20)
                .mapToObj(i -> "intHash32(number + %d) AS c%1$d".formatted(i))
                .toList();
        on(SECOND)
                .run("CREATE TABLE t ENGINE = MergeTree ORDER BY tuple() AS SELECT " + String.join(", ", values)
                        + " FROM numbers(130000)");
        long tableBytes = Long.parseLong(
                on(SECOND).run("SELECT total_bytes FROM system.tables WHERE database = currentDatabase()"));
        String query =
                "SELECT sum(c7) FROM (SELECT * FROM cluster(my_cluster, '', t)) SETTINGS skip_unavailable_shards = 1";

        long before = fetchedBytes();
        assertThat(sql.run(query)).isEqualTo(on(SECOND).run("SELECT sum(c7) FROM t"));
        long cold = fetchedBytes() - before;
        sql.run(query);

        assertThat(cold).isBetween(tableBytes / 25, tableBytes / 15);
        assertThat(fetchedBytes() - before).isEqualTo(cold);
    }

    private long fetchedBytes() {
        return Long.parseLong(sql.run("SELECT fetched_bytes FROM system.filesystem_cache_settings"));
    }

    @Test
    void theMetricsShowTheCache() {
        String metrics =
                Sql.send(HttpRequest.newBuilder(sql.url().resolve("/metrics"))).text();

        assertThat(metrics)
                .containsPattern("penstock_filesystem_cache_limit_bytes [1-9]")
                .contains("penstock_filesystem_cache_fetched_bytes_total ");
    }

    @Test
    void aShardThatIsDownFailsAQueryByNameUnlessItIsSkipped() throws IOException {
        create("id UInt8", REPLICATED, ", id");
        sql.run("INSERT INTO d VALUES (1), (3)");
        try {
            cluster.stop(SECOND);
            sql.run("INSERT INTO d VALUES (4)");
            assertThat(sql.run("SELECT sum(id) FROM d")).isEqualTo("8");
            assertThat(sql.post("SELECT * FROM clusterAllReplicas(my_cluster)").text())
                    .contains("replica r1 of shard 02");

            cluster.stop(SPARE);
            assertThat(sql.post("SELECT count() FROM d").text()).contains("on shard 02", "ALL_CONNECTION_TRIES_FAILED");
            assertThat(sql.run("SELECT sum(id) FROM d SETTINGS skip_unavailable_shards = 1"))
                    .isEqualTo("3");
            assertThat(sql.post("INSERT INTO d VALUES (6), (7)").text()).contains("of shard 02", "Nothing was stored");
        } finally {
            start(SECOND);
            start(SPARE);
        }
        assertThat(sql.run("SELECT sum(id) FROM d")).isEqualTo("8");
    }

    @Test
    void aQueryAcrossShardsNeverSeesTargetsApartDuringIngestAndRebalances() throws IOException {
        int partitions = 3;
        int rounds = 12;
        Fixture.broker().createTopic(database, partitions);
        create("id UInt64", REPLICATED, ", id");
        sql.run(
                "CREATE TABLE sums ON CLUSTER my_cluster (total UInt64) ENGINE = ReplicatedSummingMergeTree ORDER BY tuple()");
        sql.run("CREATE TABLE own ON CLUSTER my_cluster (id UInt64) ENGINE = " + REPLICATED);
        sql.run("CREATE MATERIALIZED VIEW summing ON CLUSTER my_cluster TO sums AS SELECT sum(id) AS total FROM t");
        sql.with("create_stopped", "1")
                .run(
                        "CREATE TABLE q ON CLUSTER my_cluster (id UInt64) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV') SETTINGS kafka_flush_interval_ms = 100"
                                .formatted(Fixture.broker().address(), database));
        sql.run("CREATE MATERIALIZED VIEW divided ON CLUSTER my_cluster TO d AS SELECT id FROM q");
        sql.run("CREATE MATERIALIZED VIEW kept ON CLUSTER my_cluster TO own AS SELECT id FROM q");

        Set<String> seen = new HashSet<>();
        for (int round = 0; round < rounds; round++) {
            if (round % 4 == 0) {
                on(List.of(SECOND, FIRST, SPARE).get(round / 4)).run("SYSTEM START q");
            } else if (round == 7) {
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> !sql.run("SELECT count() FROM system.kafka_consumers_info WHERE state = 'running'")
                                .equals("0"));
            }
            for (int partition = 0; partition < partitions; partition++) {
                Fixture.broker()
                        .produce(database, partition, List.of(String.valueOf(1L << (round * partitions + partition))));
            }
            String all = String.valueOf((1L << ((round + 1) * partitions)) - 1);
            await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(50))
                    .pollInSameThread()
                    .until(() -> {
                        seen.add(agreedSum(seen.size() % 2 == 0 ? FIRST : SPARE));
                        return seen.contains(all);
                    });
        }
        assertThat(sql.run("SELECT uniqExact(_shard_num) FROM cluster(my_cluster, '', own)"))
                .isEqualTo("2");
        assertThat(sql.run("SELECT count() FROM d WHERE (_shard_num = 1) != (id % 3 = 0)"))
                .isEqualTo("0");
        sql.run("DROP DATABASE " + database + " ON CLUSTER my_cluster");
    }

    /** Each message is a bit of its own, so equal sums are equal sets. */
    private String agreedSum(String node) {
        String[] sums = cluster.on(node)
                .with("database", database)
                .run(
                        "SELECT (SELECT sum(id) FROM d), (SELECT sum(total) FROM cluster(my_cluster, '', sums)), (SELECT sum(id) FROM cluster(my_cluster, '', own))")
                .split("\t", -1);
        assertThat(sums).containsOnly(sums[0]);
        return sums[0];
    }
}
