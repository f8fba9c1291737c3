package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Znodes and files level off. Each message is a commit, and one in five makes a part. It runs only when asked, as with {@code -Dcommits=100000}. */
@EnabledIfSystemProperty(named = "commits", matches = "[0-9]+")
@Tag("slow")
class GrowthTest {
    private static final int SAMPLES = 10;
    private static final List<String> NODES = List.of("01/r1", "01/r2");

    @TempDir
    Path directory;

    @Test
    void znodesAndFilesLevelOff() throws IOException {
        long commits = Long.getLong("commits");
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 2);
        try (TestCluster cluster = new TestCluster(directory, NODES.toArray(String[]::new))) {
            Sql sql = cluster.on(NODES.get(0)).with("allow_experimental_kafka_offsets_storage_in_keeper", "1");
            sql.run(
                    "CREATE TABLE t ON CLUSTER my_cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS replicated_deduplication_window = 500");
            sql.run(("CREATE TABLE q ON CLUSTER my_cluster (n UInt64) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                            + " SETTINGS kafka_keeper_path = '/q', kafka_replica_name = '{replica}', kafka_max_block_size = 1")
                    .formatted(Fixture.broker().address(), topic));
            sql.run("CREATE MATERIALIZED VIEW v ON CLUSTER my_cluster TO t AS SELECT n FROM q WHERE _offset % 5 = 0");
            List<Long> znodes = new ArrayList<>();
            List<Long> files = new ArrayList<>();
            long rows = 0;
            for (int sample = 1; sample <= SAMPLES; sample++) {
                while (number(sql, "SELECT log_pointer FROM system.replicas") < commits * sample / SAMPLES) {
                    for (int partition = 0; partition < 2; partition++) {
                        Fixture.broker().produce(topic, partition, Collections.nCopies(250, "0"));
                    }
                    for (int insert = 0; insert < 10; insert++) {
                        sql.run("INSERT INTO t VALUES (" + ++rows + ")");
                    }
                    rows += 100;
                    sql.run("SYSTEM SYNC KAFKA q");
                }
                znodes.add(number(sql, "SELECT count() FROM system.zookeeper"));
                files.add((long) cluster.partFiles(NODES.get(1)).size());
                System.out.printf(
                        "%s commit %d: %d znodes, %d files%n",
                        Instant.now(), commits * sample / SAMPLES, znodes.get(sample - 1), files.get(sample - 1));
            }
            assertThat(number(sql, "SELECT count() FROM t")).isEqualTo(rows);
            assertThat(Collections.max(znodes)).isLessThan(1500);
            // A replaced part stays for ten seconds, so the count follows the rate of commits.
            assertThat(files.get(SAMPLES - 1)).isLessThan(2 * Collections.max(files.subList(0, SAMPLES / 2)));
        }
    }

    private static long number(Sql sql, String query) {
        return Long.parseLong(sql.run(query));
    }
}
