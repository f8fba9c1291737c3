package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A mutation that would run for days, given ON CLUSTER. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class KilledMutationTest {
    private static final String R1 = "01/r1";
    private static final String R2 = "01/r2";
    private static final String TABLE = "CREATE TABLE t ON CLUSTER my_cluster (n UInt64) ENGINE = %s ORDER BY tuple()";
    private static final String ENDLESS = "ALTER TABLE t ON CLUSTER my_cluster UPDATE n = 7"
            + " WHERE n IN (SELECT number FROM numbers(1000000000000000) WHERE number % 7 = 8 OR number = 1)";
    private static final String AT_WORK =
            "SELECT count() FROM system.processes WHERE query_id = 'heavy' AND total_rows_approx > 1000";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "ReplicatedMergeTree, KILL QUERY WHERE query_id = 'heavy' SYNC",
        "MergeTree, KILL MUTATION WHERE table = 't' SYNC"
    })
    void itShowsOnEveryNodeAndAKillThroughAnyEndsIt(String engine, String kill) throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            List<Sql> nodes = List.of(cluster.on(R1), cluster.on(R2));
            cluster.on(R1).run(TABLE.formatted(engine));
            nodes.forEach(node -> node.run("INSERT INTO t VALUES (1)"));
            CompletableFuture<Answer> sender = CompletableFuture.supplyAsync(
                    () -> cluster.on(R1).with("query_id", "heavy").post(ENDLESS));
            awaitWork(cluster.on(R1));
            for (Sql node : nodes) {
                assertThat(
                                node.with("select_sequential_consistency", "1")
                                        .run(
                                                "SELECT database, table, mutation_id, command, parts_to_do, is_done FROM system.mutations"))
                        .isEqualTo("default\tt\theavy\t" + ENDLESS + "\t1\t0");
            }

            assertThat(cluster.on(R2).run(kill)).startsWith("finished\t").hasLineCount(1);

            assertThat(sender.join().text()).contains("QUERY_WAS_CANCELLED");
            assertThat(cluster.on(R2).run("SELECT count() FROM system.mutations"))
                    .isEqualTo("0");
            cluster.on(R1).run("ALTER TABLE t ON CLUSTER my_cluster UPDATE n = n + 1 WHERE 1");
            for (Sql node : nodes) {
                assertThat(node.with("select_sequential_consistency", "1").run("SELECT n FROM t"))
                        .isEqualTo("2");
            }
        }
    }

    @Test
    void itCanBeKilledWhileItWaitsForItsTurnOrItsNodeAndStaysKilled() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1, R2)) {
            cluster.on(R1).run(TABLE.formatted("MergeTree"));
            cluster.on(R2).run("INSERT INTO t VALUES (1)");
            Sql hasty = cluster.on(R2).with("distributed_ddl_task_timeout", "0");
            hasty.with("query_id", "heavy").run(ENDLESS);
            hasty.with("query_id", "queued").run("ALTER TABLE t ON CLUSTER my_cluster DELETE WHERE 1");
            awaitWork(cluster.on(R2));

            assertThat(cluster.on(R2).run("KILL QUERY WHERE query_id = 'queued' SYNC"))
                    .startsWith("finished\tqueued");
            cluster.stop(R2);
            assertThat(cluster.on(R1).run("KILL QUERY WHERE query_id = 'heavy' SYNC"))
                    .startsWith("finished\theavy");

            Sql restarted = cluster.start(R2);
            restarted.run("ALTER TABLE t ON CLUSTER my_cluster UPDATE n = n + 1 WHERE 1");
            assertThat(restarted.run("SELECT n FROM t")).isEqualTo("2");
        }
    }

    @Test
    void itEndsAtTheSendersTimeLimit() {
        Sql sql = Fixture.sql().with("database", Fixture.newDatabase());
        sql.run(TABLE.formatted("MergeTree"));
        sql.run("INSERT INTO t VALUES (1)");

        assertThat(sql.with("max_execution_time", "0.2").post(ENDLESS).text()).contains("TIMEOUT_EXCEEDED");

        sql.run("ALTER TABLE t ON CLUSTER my_cluster UPDATE n = n + 1 WHERE 1");
        assertThat(sql.run("SELECT n FROM t")).isEqualTo("2");
    }

    private static void awaitWork(Sql node) {
        await().atMost(Duration.ofSeconds(30)).until(() -> node.run(AT_WORK).equals("1"));
    }
}
