package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Refreshable views, and the functions that they call, on two replicas. */
@Tag("slow")
class RefreshTest {
    private static final String R1 = "01/r1";
    private static final String R2 = "01/r2";

    @TempDir
    Path directory;

    @Test
    void eachRefreshRunsOnceWhicheverNodeIsUp() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1).with("select_sequential_consistency", "1");
            Sql second = cluster.on(R2).with("select_sequential_consistency", "1");
            first.run("CREATE FUNCTION following ON CLUSTER my_cluster AS n -> n + 1");
            first.run("CREATE TABLE log ON CLUSTER my_cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n");
            first.run(
                    "CREATE MATERIALIZED VIEW counter ON CLUSTER my_cluster REFRESH AFTER 1 DAY APPEND TO log AS SELECT following(count()) AS n FROM log");
            first.run(
                    "CREATE MATERIALIZED VIEW total ON CLUSTER my_cluster REFRESH DEPENDS ON counter ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT count() AS n FROM log");
            second.run("DROP FUNCTION following ON CLUSTER my_cluster");
            List.of(first, second).forEach(node -> node.run("SYSTEM WAIT VIEW counter"));
            assertThat(second.run("SELECT n FROM log")).isEqualTo("1");

            // Two refreshes that start from one state would both append the same number.
            Stream.of(first, second)
                    .map(node -> CompletableFuture.runAsync(() -> {
                        for (int i = 0; i < 3; i++) {
                            node.run("SYSTEM REFRESH VIEW counter");
                            node.run("SYSTEM WAIT VIEW counter");
                        }
                    }))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(first.run("SELECT count(), uniqExact(n) FROM log")).isEqualTo("7\t7");

            await().until(() -> second.run("SELECT n FROM total").equals("7"));

            cluster.stop(R1);
            second.run("ALTER TABLE counter MODIFY REFRESH AFTER 1 SECOND APPEND");
            await().until(() -> second.run("SELECT n > 7 FROM total").equals("1"));
        }
    }
}
