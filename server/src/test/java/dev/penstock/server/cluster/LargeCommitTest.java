package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits of several times the 1 MB that a transaction of ZooKeeper holds. */
@Tag("slow")
@Tag("soak")
class LargeCommitTest {
    private static final String R1 = "01/r1";
    private static final String R2 = "01/r2";

    @TempDir
    Path directory;

    @Test
    void aBacklogOverSixYearsOfDaysIsOnePartForEachDay() throws Exception {
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 1);
        Fixture.broker()
                .produce(
                        topic,
                        0,
                        IntStream.range(0, 13_125).mapToObj(String::valueOf).toList());
        try (TestCluster cluster = new TestCluster(directory, R1)) {
            Sql node = cluster.on(R1);
            node.run("CREATE TABLE t (day Date, n UInt32) ENGINE = ReplicatedMergeTree PARTITION BY day ORDER BY n");
            node.run("SYSTEM STOP MERGES t");
            node.run(("CREATE TABLE q (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                            + " SETTINGS kafka_max_block_size = 13125, kafka_flush_interval_ms = 60000")
                    .formatted(Fixture.broker().address(), topic));
            node.run("CREATE MATERIALIZED VIEW v TO t AS SELECT toDate('2020-01-01') + n % 2190 AS day, n FROM q");
            node.run("SYSTEM SYNC KAFKA q");

            String parts = "SELECT count(), sum(rows) FROM system.parts WHERE table = 't'";
            assertThat(node.run(parts)).isEqualTo("2190\t13125");
            cluster.stop(R1);
            node = cluster.start(R1);
            assertThat(node.run(parts)).isEqualTo("2190\t13125");

            node.run("TRUNCATE TABLE t");
            assertThat(node.run(parts)).isEqualTo("0\t0");
        }
    }

    @Test
    void aLargeCommitIsSeenWholeAndLandsAmongAnotherNodesSmallOnes() throws Exception {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1);
            Sql second = cluster.on(R2);
            first.run(
                    "CREATE TABLE m ON CLUSTER my_cluster (k UInt32, v String) ENGINE = KeeperMap('/m') PRIMARY KEY k");
            AtomicBoolean running = new AtomicBoolean(true);
            CompletableFuture<Long> small = CompletableFuture.supplyAsync(
                    () -> {
                        long count = 0;
                        for (; running.get(); count++) {
                            second.run("INSERT INTO m VALUES (%d, '')".formatted(1_000_000 + count));
                            assertThat(second.run("SELECT countIf(k < 1000000) FROM m"))
                                    .isIn("0", "20000");
                        }
                        return count;
                    },
                    task -> new Thread(task).start());
            try {
                first.run("INSERT INTO m SELECT number, hex(SHA256(toString(number))) FROM numbers(20000)");
            } finally {
                running.set(false);
            }

            assertThat(small.get() + 20_000).hasToString(second.run("SELECT count() FROM m"));
            second.run("TRUNCATE TABLE m");
            assertThat(first.run("SELECT count() FROM m")).isEqualTo("0");
        }
    }

    @Test
    void oneEntryThatZooKeeperCannotHoldIsRefusedAndStopsNothing() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1)) {
            Sql node = cluster.on(R1);
            node.run("CREATE TABLE m (k UInt32, v String) ENGINE = KeeperMap('/m') PRIMARY KEY k");

            assertThat(node.post("INSERT INTO m SELECT number, repeat('xy', number * 600000) FROM numbers(2)")
                            .text())
                    .contains("KeeperMap row is too large for ZooKeeper");

            node.run("INSERT INTO m VALUES (5, '')");
            assertThat(node.run("SELECT k FROM m")).isEqualTo("5");
        }
    }
}
