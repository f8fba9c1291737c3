package dev.penstock.internal.simulation;

import static dev.penstock.internal.simulation.Statements.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica wakes up with a snapshot whose parts it never fetched, and which the others have merged and deleted since. */
class LaggingReplicaTest {
    @TempDir
    Path directory;

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private PlanExecutor executor;
    private SimulatedCluster cluster;
    private Replica lagging;

    @BeforeEach
    void fallBehind() throws IOException {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
        cluster = new SimulatedCluster(
                directory, Defect.NONE, executor, () -> now, new Random(1), (frozen, takeOver) -> {});
        for (Replica replica : cluster.replicas()) {
            replica.start();
            run(replica, "CREATE TABLE IF NOT EXISTS t (n UInt8) ENGINE = ReplicatedMergeTree ORDER BY n");
        }
        List<Replica> others = cluster.replicas().subList(0, 2);
        lagging = cluster.replicas().get(2);
        run(others.get(0), "INSERT INTO t VALUES (1)");
        run(others.get(0), "INSERT INTO t VALUES (2)");
        cluster.replicas().forEach(replica -> replica.node().committer().syncWithStore());

        lagging.setCutOff(true);
        run(others.get(0), "OPTIMIZE TABLE t FINAL");
        for (int round = 0; round < 2; round++) {
            now = now.plusSeconds(60);
            for (Replica other : others) {
                other.node().committer().syncWithStore();
                other.node().parts().cleaner().sweep();
            }
        }
        assertThat(others).allMatch(other -> other.partFiles().size() == 1);
        lagging.setCutOff(false);
    }

    @AfterEach
    void stop() {
        cluster.close();
        executor.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(n) FROM t",
                "SELECT (SELECT sum(n) FROM t)",
                "SELECT sum(number) FROM numbers(9) WHERE number IN (SELECT n FROM t)",
                "SELECT sum(n) FROM numbers(9) AS a JOIN (SELECT n FROM t) AS b ON number = n"
            })
    void aQueryReadsTheMergedPart(String query) throws IOException {
        assertThat(run(lagging, query)).isEqualTo("3\n");
    }

    @Test
    void thePartsAreNotTakenForLost() {
        RunningNode node = lagging.node();
        List<Part> replaced = node.latest().parts(lagging.table("t"));

        node.replicator().repair();

        assertThat(replaced)
                .hasSize(2)
                .allMatch(part -> node.parts().problem(part).isEmpty());
    }

    /** The entry that stays is what becomes a row of {@code system.kafka_gaps}. */
    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {"TRUNCATE TABLE t, 0", "ALTER TABLE t DROP PART 'all_3_3_0', 1"})
    void onlyAPartThatIsGivenUpByNameCountsAsLost(String statement, int entries) throws IOException {
        Replica holder = cluster.replicas().get(0);
        cluster.replicas().forEach(replica -> replica.setCutOff(!replica.equals(holder)));
        run(holder, "INSERT INTO t VALUES (3)");
        cluster.replicas().forEach(replica -> replica.setCutOff(replica.equals(holder)));
        assertThatThrownBy(() -> run(lagging, "SELECT sum(n) FROM t")).hasMessageContaining("cannot be asked");

        run(lagging, statement);

        assertThat(lagging.node().latest().below(StoreKey.UNDER_REPLICATED)).hasSize(entries);
    }
}
