package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.eclipse.jetty.util.IO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What replicas do for each other. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class ReplicationTest {
    private static final String R1 = "01/r1";
    private static final String R2 = "01/r2";
    private static final String R3 = "01/r3";
    private static final String TABLE =
            "CREATE TABLE t ON CLUSTER my_cluster (n UInt32) ENGINE = ReplicatedMergeTree ORDER BY n";
    private static final String ROWS = "SELECT arraySort(groupArray(n)) FROM t";

    @TempDir
    Path directory;

    @Test
    void anyReplicaTakesWritesAndAllShareTheirTokensMergesAndChanges() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2, R3)) {
            assertThat(cluster.on(R1).run(TABLE).lines().map(row -> row.replaceFirst("\t[0-9]+", "")))
                    .containsExactly("127.0.0.1\t0\t\t2\t0", "127.0.0.1\t0\t\t1\t0", "127.0.0.1\t0\t\t0\t0");
            cluster.on(R1).run("INSERT INTO t VALUES (1)");
            cluster.on(R2).run("INSERT INTO t VALUES (1)");
            cluster.on(R3).run("INSERT INTO t VALUES (2), (3)");
            cluster.on(R2).run("ALTER TABLE t ADD COLUMN at Date DEFAULT if(n = 3, '2001-01-01', '2100-01-01')");
            cluster.on(R3).run("ALTER TABLE t MODIFY TTL at + INTERVAL 1 DAY");
            cluster.on(R1).run("OPTIMIZE TABLE t FINAL SETTINGS alter_sync = 2");
            for (String node : List.of(R1, R2, R3)) {
                assertThat(cluster.on(node).run("SELECT groupArray(n), uniq(_part) FROM t"))
                        .isEqualTo("[1,2]\t1");
            }
            assertThat(
                            cluster.on(R2)
                                    .run(
                                            "SELECT total_replicas, active_replicas, is_degraded, replica_is_active FROM system.replicas"))
                    .isEqualTo("3\t3\t0\t{'r1':1,'r2':1,'r3':1}");
            cluster.on(R2).run("SYSTEM FLUSH LOGS ON CLUSTER my_cluster");
            String firstPart = "SELECT event_type FROM system.part_log WHERE part_name = 'all_1_1_0' ORDER BY 1";
            assertThat(cluster.on(R1).run(firstPart)).isEqualTo("NewPart\nRemovePart");
            assertThat(cluster.on(R3).run(firstPart)).isEqualTo("DownloadPart\nRemovePart");
            assertThat(cluster.on(R1).post("DROP TABLE t ON CLUSTER other").text())
                    .contains("CLUSTER_DOESNT_EXIST");
        }
    }

    @Test
    void tablesThatAreCreatedAndExtendedTogetherReachANodeThatWasDown() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            cluster.stop(R2);
            cluster.on(R1).run(TABLE + """

                    PARALLEL WITH CREATE TABLE u ON CLUSTER my_cluster (n UInt32) ENGINE = ReplicatedMergeTree ORDER BY n
                    PARALLEL WITH CREATE MATERIALIZED VIEW v ON CLUSTER my_cluster TO u AS SELECT n FROM t
                    """);
            cluster.on(R1).run("ALTER TABLE t ON CLUSTER my_cluster ADD COLUMN m UInt8 CASCADE");
            cluster.on(R1).run("INSERT INTO t VALUES (1, 2)");

            cluster.start(R2).run("INSERT INTO t VALUES (3, 4)");

            assertThat(cluster.on(R2).run("SELECT * FROM u ORDER BY n SETTINGS select_sequential_consistency = 1"))
                    .isEqualTo("1\t2\n3\t4");
        }
    }

    @Test
    void aPartIsOnTwoDisksWhenItsInsertReturns() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            cluster.on(R1).run(TABLE);
            cluster.on(R1).run("INSERT INTO t VALUES (1)");
            assertThat(cluster.partFiles(R2)).hasSize(1);

            cluster.stop(R2);
            assertThat(cluster.on(R1)
                            .post("INSERT INTO t SETTINGS insert_quorum = 2 VALUES (2)")
                            .text())
                    .contains("TOO_FEW_LIVE_REPLICAS");
            cluster.on(R1).run("INSERT INTO t VALUES (3)");
            assertThat(cluster.on(R1).run("SELECT is_degraded FROM system.replicas"))
                    .isEqualTo("1");
            assertThat(cluster.on(R1).post("DROP TABLE t").text()).contains("Only this node has part all_2_2_0");
            cluster.start(R2);
            cluster.on(R1).run("DROP TABLE t");
            assertThat(cluster.on(R2).run(ROWS)).isEqualTo("[1,3]");
        }
    }

    @Test
    void whileAReplicaIsDownNoMergeTakesRowsOffItsDisk() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            first.run(TABLE);
            IntStream.range(0, 3).forEach(n -> first.run("INSERT INTO t VALUES (" + n + ")"));
            cluster.stop(R2);
            IntStream.range(3, 12).forEach(n -> first.run("INSERT INTO t VALUES (" + n + ")"));

            await().until(() ->
                    first.run("SELECT max(level) > 0 FROM system.parts").equals("1"));
            assertThat(first.run("SELECT name FROM system.parts ORDER BY min_block_number LIMIT 3"))
                    .isEqualTo("all_1_1_0\nall_2_2_0\nall_3_3_0");
        }
    }

    @Test
    void whatBothReplicasHadOutlivesTheDiskOfTheOneThatWentOnAlone() throws Exception {
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 1);
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            first.run(TABLE);
            first.run("CREATE TABLE other ON CLUSTER my_cluster AS t");
            first.run("CREATE TABLE q (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                    .formatted(Fixture.broker().address(), topic));
            first.run("CREATE MATERIALIZED VIEW v TO t AS SELECT n FROM q");
            consume(first, topic, "0", "1");
            // The second part has one copy at its commit, and gets the other later.
            cluster.stop(R2);
            consume(first, topic, "2", "3");
            String underReplicated = "SELECT under_replicated_parts FROM system.replicas WHERE table = 't'";
            assertThat(first.run(underReplicated)).isEqualTo("1");
            cluster.start(R2).run("SYSTEM SYNC REPLICA t");
            assertThat(cluster.on(R2).run(underReplicated)).isEqualTo("0");

            cluster.stop(R2);
            consume(first, topic, "4", "5");
            consume(first, topic, "6");
            for (String rewrite : List.of(
                    "OPTIMIZE TABLE t FINAL",
                    "ALTER TABLE t DELETE WHERE n = 3",
                    "ALTER TABLE t MODIFY TTL toDateTime(if(n = 3, 1, 4000000000))",
                    "ALTER TABLE t MOVE PARTITION tuple() TO TABLE other")) {
                assertThat(first.post(rewrite).text())
                        .as(rewrite)
                        .contains("TOO_FEW_LIVE_REPLICAS", "replica r2 of shard 01 cannot take a copy");
            }
            first.run("ALTER TABLE t DELETE WHERE n = 5");
            cluster.stop(R1);
            IO.delete(cluster.directory(R1));

            Sql second = cluster.start(R2);
            cluster.start(R1);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> second.run("SELECT sum(last_offset - first_offset + 1) FROM system.kafka_gaps")
                            .equals("2"));
            assertThat(second.run("SELECT table, topic, min(first_offset), max(last_offset), reason"
                            + " FROM system.kafka_gaps GROUP BY ALL"))
                    .isEqualTo("q\t" + topic + "\t4\t5\tlost_part");
            // The mutated part stays lost. The one after it heals, on the only replica that has the Kafka table.
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> second.run("SELECT kind, status FROM system.replays")
                            .equals("REPAIR\tFinished"));
            second.run("SELECT name FROM system.parts WHERE table = 't' AND min_block_number = 3")
                    .lines()
                    .forEach(part -> second.run("ALTER TABLE t DROP PART '" + part + "'"));
            assertThat(second.run(ROWS)).isEqualTo("[0,1,2,3,6]");
        }
    }

    @Test
    void aKilledReplayLeavesNothing() throws Exception {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            first.run(TABLE);
            first.run("CREATE TABLE source ON CLUSTER my_cluster AS t");
            first.run("INSERT INTO source VALUES (1)");

            // Without the other replica a replay writes its parts, and then waits.
            cluster.stop(R2);
            for (String killed :
                    List.of("SELECT 'waiting'", "SELECT query_id FROM system.replays WHERE status = 'Waiting'")) {
                CompletableFuture<Answer> answer = CompletableFuture.supplyAsync(
                        () -> first.with("query_id", "waiting")
                                .post("CREATE MATERIALIZED VIEW late TO t POPULATE AS SELECT n FROM source"),
                        task -> new Thread(task).start());
                await().until(() -> first.run("SELECT count() FROM system.replays WHERE status = 'Waiting'")
                        .equals("1"));
                assertThat(first.run(
                                "SELECT read_rows, total_rows_approx FROM system.processes WHERE query_id = 'waiting'"))
                        .isEqualTo("1\t1");

                first.run("KILL QUERY WHERE query_id = '" + first.run(killed) + "'");

                assertThat(answer.get().text()).contains("QUERY_WAS_CANCELLED");
                assertThat(first.run("EXISTS TABLE late")).isEqualTo("0");
            }
            assertThat(first.run(ROWS)).isEqualTo("[]");
            await().until(() -> first.run("SELECT sum(under_replicated_parts) FROM system.replicas")
                    .equals("0"));
        }
    }

    private static void consume(Sql node, String topic, String... messages) throws IOException {
        Fixture.broker().produce(topic, 0, List.of(messages));
        node.run("SYSTEM SYNC KAFKA q");
    }

    @Test
    void aRewriteThatLeavesOneCopyRunsWhenItIsAskedFor() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            first.run(TABLE);
            first.run("INSERT INTO t VALUES (1), (2)");
            first.run("INSERT INTO t VALUES (3)");
            cluster.stop(R2);

            first.run("ALTER TABLE t DELETE WHERE n = 1 SETTINGS insert_quorum = 1");
            first.run("OPTIMIZE TABLE t FINAL SETTINGS insert_quorum = 1");

            assertThat(cluster.start(R2).run("SELECT groupArray(n), uniq(_part) FROM t"))
                    .isEqualTo("[2,3]\t1");
        }
    }

    @Test
    void aNodeThatWasDownCatchesUpOnStatementsInTheirOrder() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            first.run("CREATE TABLE own ON CLUSTER my_cluster (n UInt32, v UInt32) ENGINE = MergeTree ORDER BY n");
            cluster.on(R2).run("INSERT INTO own VALUES (1, 1)");
            cluster.stop(R2);

            first.run(TABLE);
            first.run("INSERT INTO t VALUES (1)");
            first.run("DROP TABLE t ON CLUSTER my_cluster");
            Sql impatient = first.with("distributed_ddl_task_timeout", "1");
            assertThat(impatient
                            .post("ALTER TABLE own ON CLUSTER my_cluster UPDATE v = v + 1 WHERE 1")
                            .text())
                    .contains("TIMEOUT_EXCEEDED", "replica r2");
            assertThat(impatient
                            .with("distributed_ddl_output_mode", "null_status_on_timeout")
                            .run(TABLE))
                    .contains("\\N");
            first.run("ALTER TABLE t ADD COLUMN v UInt8");
            first.run("INSERT INTO t VALUES (2, 2)");

            Sql second = cluster.start(R2);
            second.run("SYSTEM SYNC REPLICA ON CLUSTER my_cluster t");
            assertThat(second.run("SELECT * FROM t")).isEqualTo("2\t2");
            assertThat(second.run("SELECT * FROM own")).isEqualTo("1\t2");
        }
    }

    @Test
    void newAndWipedReplicasRebuildAndADamagedPartIsFetchedAgain() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            first.run(TABLE);
            first.run(
                    "CREATE MATERIALIZED VIEW v ON CLUSTER my_cluster ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT n FROM t");
            first.run("CREATE TABLE private (n UInt8) ENGINE = Memory");
            first.run("INSERT INTO t VALUES (1), (2)");

            cluster.stop(R2);
            IO.delete(cluster.directory(R2));
            assertThat(cluster.start(R2).run(ROWS)).isEqualTo("[1,2]");
            Sql third = cluster.start(R3);
            third.run("INSERT INTO t VALUES (3)");
            assertThat(third.run("SELECT sum(n) FROM v")).isEqualTo("6");
            assertThat(third.run("EXISTS TABLE private")).isEqualTo("0");

            for (Path file : cluster.partFiles(R1)) {
                Files.write(file, new byte[(int) Files.size(file)]);
            }
            assertThat(first.with("select_sequential_consistency", "1").run(ROWS))
                    .isEqualTo("[1,2,3]");
        }
    }

    @Test
    void aPartWithNoHolderLeftIsReportedAndCanBeGivenUp() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            cluster.on(R1).run(TABLE);
            cluster.on(R1).run("INSERT INTO t VALUES (1)");
            cluster.stop(R2);
            cluster.on(R1).run("INSERT INTO t VALUES (2)");
            cluster.stop(R1);

            Sql second = cluster.start(R2);
            assertThat(second.post(ROWS).text())
                    .contains("NO_REPLICA_HAS_PART", "replica r1 of shard 01 cannot be asked");
            assertThat(second.post("SYSTEM DROP REPLICA 'r2'").text()).contains("because it is running");
            second.run("SYSTEM DROP REPLICA 'r1'");
            assertThat(second.post("SYSTEM SYNC REPLICA t").text())
                    .contains("ALTER TABLE default.t DROP PART 'all_2_2_0'");
            assertThat(second.run("SELECT total_replicas, lost_part_count FROM system.replicas"))
                    .isEqualTo("1\t1");
            second.run("ALTER TABLE t DROP PART 'all_2_2_0'");
            assertThat(second.run(ROWS)).isEqualTo("[1]");

            assertThatThrownBy(() -> cluster.start(R1)).hasMessageContaining("a replica that was dropped");
            assertThat(cluster.partFiles(R1)).hasSize(2);
        }
    }

    @Test
    void replicasThatAreCreatedOneByOneMustAgree() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            String create = "CREATE TABLE %s (n %s) ENGINE = ReplicatedMergeTree('/p', '{replica}') ORDER BY %s";
            cluster.on(R1).run(create.formatted("a", "UInt8", "n"));
            cluster.on(R1).run("INSERT INTO a VALUES (1)");
            Sql second = cluster.on(R2);
            assertThat(second.post(create.formatted("t", "UInt16", "n")).text()).contains("INCOMPATIBLE_COLUMNS");
            assertThat(second.post(create.formatted("t", "UInt8", "tuple()")).text())
                    .contains("METADATA_MISMATCH");
            second.run(create.formatted("t", "UInt8", "n"));
            second.run("SYSTEM SYNC REPLICA t");
            cluster.on(R1).run("DROP TABLE a");
            assertThat(second.run(ROWS)).isEqualTo("[1]");
        }
    }

    @Test
    void aSyncOnClusterThatEndsTheStartDelayStillWaitsForTheRows() throws Exception {
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 1);
        Fixture.broker().produce(topic, 0, List.of("1"));
        try (TestCluster cluster = new TestCluster(directory, R1)) {
            Sql sql = cluster.on(R1);
            sql.run(TABLE);
            sql.run("CREATE TABLE q (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                    .formatted(Fixture.broker().address(), topic));
            sql.run("CREATE MATERIALIZED VIEW v TO t AS SELECT n FROM q");

            sql.run("SYSTEM SYNC KAFKA ON CLUSTER my_cluster q");

            assertThat(sql.run(ROWS)).isEqualTo("[1]");
        }
    }

    @Test
    void shardsShareATopicAndKeepTheirOwnRows() throws Exception {
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 4);
        try (TestCluster cluster = new TestCluster(directory, R1, "02/r1")) {
            Sql first = cluster.on(R1).with("allow_experimental_kafka_offsets_storage_in_keeper", "1");
            Sql other = cluster.on("02/r1");
            first.run(TABLE);
            first.run(("CREATE TABLE q ON CLUSTER my_cluster (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                            + " SETTINGS kafka_keeper_path = '/q', kafka_replica_name = '{shard}', kafka_num_consumers = 2")
                    .formatted(Fixture.broker().address(), topic));
            first.run("CREATE MATERIALIZED VIEW v ON CLUSTER my_cluster TO t AS SELECT n FROM q");
            String assigned = "SELECT count() FROM system.kafka_consumers_info WHERE state = 'running'";
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> first.run(assigned).equals("2")
                            && other.run(assigned).equals("2"));
            for (int partition = 0; partition < 4; partition++) {
                Fixture.broker().produce(topic, partition, List.of("1"));
            }
            first.run("SYSTEM SYNC KAFKA ON CLUSTER my_cluster q");
            assertThat(List.of(first.run(ROWS), other.run(ROWS))).containsOnly("[1,1]");
            await().until(() ->
                    List.copyOf(Fixture.broker().groupOffsets(topic).values()).equals(List.of(1L, 1L, 1L, 1L)));

            assertThat(first.post(("CREATE TABLE p (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                                            + " SETTINGS kafka_keeper_path = '/other', kafka_replica_name = 'r'")
                                    .formatted(Fixture.broker().address(), topic))
                            .text())
                    .contains("messages would land twice");
            assertThat(first.run("SELECT shard_num, replica_num, is_local FROM system.clusters"))
                    .isEqualTo("1\t1\t1\n2\t1\t0");
        }
    }

    @Test
    void aChangeOfTypeIsNotStarvedByOtherReplicas() throws Exception {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            cluster.on(R1)
                    .run(
                            "CREATE TABLE t ON CLUSTER my_cluster (n UInt32, v UInt32) ENGINE = ReplicatedMergeTree ORDER BY n");
            AtomicBoolean altering = new AtomicBoolean(true);
            CompletableFuture<Long> stored = CompletableFuture.supplyAsync(
                    () -> IntStream.iterate(0, n -> altering.get(), n -> n + 1)
                            .filter(n -> cluster.on(R2)
                                    .post("INSERT INTO t VALUES (" + n + ", 1)")
                                    .succeeded())
                            .count(),
                    task -> new Thread(task).start());
            try {
                await().until(() -> Long.parseLong(cluster.on(R1).run("SELECT count() FROM t")) > 10);
                cluster.on(R1).run("ALTER TABLE t MODIFY COLUMN v String");
                cluster.on(R1).run("ALTER TABLE t UPDATE v = '1' WHERE n % 2 = 0");
            } finally {
                altering.set(false);
            }
            assertThat(stored.get() + "").isEqualTo(cluster.on(R2).run("SELECT countIf(v = '1') FROM t"));
        }
    }

    @Test
    void withoutZooKeeperANodeServesReadsAndHoldsWrites() throws Exception {
        try (TestCluster cluster = new TestCluster(directory, R1)) {
            Sql node = cluster.on(R1);
            node.run(TABLE);
            node.run("INSERT INTO t VALUES (1)");
            assertThat(node.run("SELECT DISTINCT value FROM system.zookeeper WHERE path = '/penstock/tables'"))
                    .isEqualTo("[HIDDEN]");
            assertThat(node.run("SELECT count() FROM system.zookeeper WHERE path = '/penstock/parts'"))
                    .isEqualTo("1");

            cluster.stopKeeper();
            await().until(() ->
                    node.run("SELECT is_readonly FROM system.replicas").equals("1"));
            HttpRequest.Builder ready = HttpRequest.newBuilder(node.url().resolve("/ready"));
            assertThat(Sql.send(ready))
                    .extracting(Answer::status, Answer::text)
                    .containsExactly(503, "ZooKeeper is out of reach.\n");
            CompletableFuture<String> held = CompletableFuture.supplyAsync(
                    () -> node.run("INSERT INTO t VALUES (2)"), task -> new Thread(task).start());
            assertThat(node.run(ROWS)).isEqualTo("[1]");
            node.run("SYSTEM FLUSH LOGS");
            assertThat(node.run("SELECT count() FROM system.query_log WHERE query = '" + ROWS + "'"))
                    .isEqualTo("2");
            cluster.startKeeper();
            held.get();
            assertThat(node.run(ROWS)).isEqualTo("[1,2]");
            await().until(() -> Sql.send(ready).succeeded());
        }
    }
}
