package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was written to a KeeperMap through one node is read through another, however the query reaches the table. */
@Tag("slow")
class KeeperMapReadsTest {
    private static final String R1 = "01/r1";
    private static final String R2 = "01/r2";
    private static final List<String> READS = List.of(
            "SELECT v FROM outer_view",
            "SELECT (SELECT v FROM inner_view)",
            "SELECT v FROM everywhere",
            "SELECT v FROM `\\x73tate`",
            "SELECT v FROM {name:Identifier}",
            // Both tables were written in one commit, so both must be read from one snapshot.
            "SELECT if(v = (SELECT max(v) FROM log), v, 0) FROM outer_view");

    @TempDir
    Path directory;

    @Test
    void aReadSeesTheLastWriteOrFails() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql writer = cluster.on(R1);
            Stream.of(
                            "TABLE state ON CLUSTER my_cluster (k UInt8, v UInt32) ENGINE = KeeperMap('/state') PRIMARY KEY k",
                            "TABLE log ON CLUSTER my_cluster (v UInt32) ENGINE = ReplicatedMergeTree ORDER BY v",
                            "MATERIALIZED VIEW last ON CLUSTER my_cluster TO state AS SELECT 1 AS k, v FROM log",
                            "VIEW inner_view ON CLUSTER my_cluster AS SELECT v FROM state",
                            "VIEW outer_view ON CLUSTER my_cluster AS SELECT v FROM inner_view",
                            "TABLE everywhere ON CLUSTER my_cluster AS state ENGINE = Distributed(my_cluster, default, state)")
                    .forEach(definition -> writer.run("CREATE " + definition));
            Sql reader = cluster.on(R2).with("param_name", "state");

            for (int v = 1; v <= 5 * READS.size(); v++) {
                writer.run("INSERT INTO log VALUES (" + v + ")");
                String read = READS.get(v % READS.size());
                assertThat(reader.run(read)).as(read).isEqualTo(Integer.toString(v));
            }

            String topic = Fixture.uniqueName();
            Fixture.broker().createTopic(topic, 1);
            reader.run("CREATE TABLE queue (k UInt8) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                    .formatted(Fixture.broker().address(), topic));
            reader.run("CREATE MATERIALIZED VIEW joined ENGINE = Memory AS SELECT v FROM queue JOIN state USING k");
            writer.run("INSERT INTO state VALUES (1, 77)");
            Fixture.broker().produce(topic, 0, List.of("1"));
            reader.run("SYSTEM SYNC KAFKA queue");
            assertThat(reader.run("SELECT v FROM joined")).isEqualTo("77");

            cluster.stopKeeper();
            assertThat(reader.run("SELECT count() AS state FROM log")).isEqualTo("30");
            assertThat(reader.with("max_execution_time", "0.2")
                            .post("SELECT v FROM outer_view")
                            .succeeded())
                    .isFalse();
        }
    }
}
