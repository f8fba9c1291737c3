package dev.penstock.server.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas on a real ZooKeeper consume a real topic into SeaweedFS. */
@Tag("slow")
class S3TableTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String TOTALS = "SELECT count(), sum(n) FROM events";

    @Test
    void replicasShareObjectsThroughAnOutageAndLeaveNoneBehind(@TempDir Path directory) throws IOException {
        String prefix = Lake.newPrefix();
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 1);
        try (FaultyProxy proxy = new FaultyProxy(Lake.s3().url());
                TestCluster cluster = new TestCluster(directory, "01/a", "01/b")) {
            Sql first = cluster.on("01/a");
            String create =
                    "CREATE TABLE events ON CLUSTER my_cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS disk = "
                            + S3Sandbox.disk(proxy.inFrontOf(prefix));
            assertThat(first.post(create.replace(S3Sandbox.SECRET_KEY, "wrong")).text())
                    .contains("403 SignatureDoesNotMatch");
            first.run(create);
            first.run("CREATE TABLE queue (n UInt64) ENGINE = Kafka('%s', '%s', '%<s', 'CSV')"
                    .formatted(Fixture.broker().address(), topic));
            first.run("CREATE MATERIALIZED VIEW load TO events AS SELECT n FROM queue");
            Fixture.broker().produce(topic, 0, List.of("1", "2"));
            first.run("SYSTEM SYNC KAFKA queue");

            proxy.setDown(true);
            Fixture.broker().produce(topic, 0, List.of("3"));
            await().atMost(PATIENCE)
                    .until(() -> first.run("SELECT * FROM system.kafka_consumers_info")
                            .contains("503 SlowDown"));
            assertThat(first.run(TOTALS)).isEqualTo("2\t3");
            proxy.setDown(false);
            await().atMost(PATIENCE).until(() -> first.run(TOTALS).equals("3\t6"));
            first.run("OPTIMIZE TABLE events FINAL");

            cluster.stop("01/b");
            MoreFiles.deleteRecursively(cluster.directory("01/b"), RecursiveDeleteOption.ALLOW_INSECURE);
            Sql wiped = cluster.start("01/b");
            assertThat(metrics(wiped))
                    .as("a scrape reads no footer")
                    .contains("penstock_table_parts")
                    .doesNotContain("S3GetObject");
            assertThat(wiped.run(TOTALS)).isEqualTo("3\t6");
            assertThat(cluster.partFiles("01/b")).isEmpty();
            assertThat(wiped.run("SELECT value FROM system.events WHERE event = 'S3GetObject'"))
                    .isEqualTo("1");
            assertThat(metrics(wiped)).contains("penstock_events_total{event=\"S3GetObject\"} 1");
            first.run("SYSTEM FLUSH LOGS");
            assertThat(first.run("SELECT * FROM system.query_log") + first.run("SELECT * FROM system.zookeeper"))
                    .contains("secret_access_key")
                    .doesNotContain(S3Sandbox.SECRET_KEY);

            assertThat(Lake.keys(prefix)).isNotEmpty();
            first.run("DROP TABLE load");
            first.run("DROP TABLE events ON CLUSTER my_cluster");
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> Lake.keys(prefix).isEmpty());
        }
    }

    private static String metrics(Sql node) {
        return Sql.send(HttpRequest.newBuilder(node.url().resolve("/metrics"))).text();
    }
}
