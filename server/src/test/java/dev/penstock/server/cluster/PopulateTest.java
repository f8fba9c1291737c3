package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** POPULATE into a replicated view, while another node keeps writing to the source. */
@Tag("slow")
class PopulateTest {
    private static final String R1 = "01/r1";
    private static final String R2 = "01/r2";
    private static final String VIEW =
            "CREATE MATERIALIZED VIEW %s ENGINE = ReplicatedMergeTree ORDER BY id POPULATE AS SELECT id FROM %s";

    @TempDir
    Path directory;

    @Test
    void eachRowIsTakenOnceWhetherOrNotTheNodesShareTheSource() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            Sql first = cluster.on(R1).with("select_sequential_consistency", "1");
            Sql second = cluster.on(R2);
            Map.of(
                            "shared",
                            "ReplicatedMergeTree ORDER BY id",
                            "own",
                            "MergeTree ORDER BY id",
                            "keyed",
                            "KeeperMap('/keyed') PRIMARY KEY id")
                    .forEach((source, engine) -> {
                        first.run("CREATE TABLE %s ON CLUSTER my_cluster (id UInt32) ENGINE = %s"
                                .formatted(source, engine));
                        first.run("INSERT INTO " + source + " VALUES (1)");
                        second.run("INSERT INTO " + source + " VALUES (2)");
                        CompletableFuture<String> created = CompletableFuture.supplyAsync(
                                () -> first.run(VIEW.formatted("of_" + source + " ON CLUSTER my_cluster", source)));
                        int count = 2;
                        do {
                            second.run("INSERT INTO %s VALUES (%d)".formatted(source, ++count));
                        } while (!created.isDone());
                        created.join();

                        assertThat(first.run("SELECT count(), uniqExact(id) FROM of_" + source))
                                .as(source)
                                .isEqualTo(count + "\t" + count);
                    });

            String alone = VIEW.formatted("one_by_one", "shared")
                    .replace("ReplicatedMergeTree", "ReplicatedMergeTree('/one', '{replica}')");
            first.run(alone);
            assertThat(second.post(alone).text()).contains("POPULATE would repeat", "ON CLUSTER");
        }
    }
}
