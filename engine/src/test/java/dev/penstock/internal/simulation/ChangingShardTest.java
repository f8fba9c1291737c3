package dev.penstock.internal.simulation;

import static dev.penstock.internal.simulation.Statements.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.meta.catalog.PartitionLineage;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.parts.replica.PartReplacedException;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Statement;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Another shard merges its parts or stops answering, and the node that runs a query has not heard of it. */
class ChangingShardTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    private static final String SUM = "SELECT sum(n) FROM d";

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private SimulatedCluster cluster;
    private Replica reader;
    private Replica owner;

    @BeforeEach
    void fillThreeShards() throws IOException {
        cluster = new SimulatedCluster(
                RIG.newDirectory(),
                List.of("01", "02", "03"),
                Defect.NONE,
                RIG.executor(),
                () -> now,
                new Random(1),
                (frozen, takeOver) -> {});
        for (Replica replica : cluster.replicas()) {
            replica.start();
            run(replica, "CREATE TABLE IF NOT EXISTS t (n UInt8) ENGINE = MergeTree ORDER BY n");
        }
        reader = cluster.replicas().get(0);
        owner = cluster.replicas().get(1);
        run(reader, "CREATE TABLE d AS t ENGINE = Distributed(c, default, t, n)");
        run(reader, "INSERT INTO d VALUES (1), (2), (3)");
        run(reader, "INSERT INTO d VALUES (4)");
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private void mergeAndWait(int seconds) throws IOException {
        run(owner, "OPTIMIZE TABLE t FINAL");
        owner.node().parts().cleaner().sweep();
        now = now.plusSeconds(seconds);
        owner.node().parts().cleaner().sweep();
    }

    private Plan plannedWithNothingCached() {
        RunningNode node = reader.node();
        Plan plan = Analyzer.query(
                ((Statement.SelectStatement) Parser.statement(SUM).statement()).query(), node.context(node.latest()));
        node.environment().parts().dropCache();
        return plan;
    }

    @Test
    void aShardKeepsReplacedPartsForQueriesThatAreUnderWay() throws IOException {
        Plan plan = plannedWithNothingCached();
        mergeAndWait(50);

        assertThat(RIG.executor().collect(plan).column(0).get(0)).isEqualTo(10L);
    }

    @Test
    void aPlanWhosePartsAreGoneGivesNoRow() throws IOException {
        Plan plan = plannedWithNothingCached();
        mergeAndWait(61);

        assertThatThrownBy(() -> RIG.executor().collect(plan)).isInstanceOf(PartReplacedException.class);
    }

    @Test
    void aQueryWhosePartsAreGoneReadsTheMergedPart() throws IOException {
        mergeAndWait(61);

        assertThat(owner.partFiles()).hasSize(1);
        assertThat(run(reader, SUM)).isEqualTo("10\n");
    }

    @Test
    void aShardThatSeemsAliveFailsAQueryByName() throws IOException {
        owner.setDeaf(true);
        assertThatThrownBy(() -> run(reader, SUM)).hasMessageContaining("replica r1 of shard 02 does not answer");

        owner.setDeaf(false);
        assertThat(run(reader, SUM)).isEqualTo("10\n");
    }

    @Test
    void shardsThatSeemAliveAreSkippedOnceTheyFail() throws IOException {
        cluster.replicas().forEach(replica -> replica.setDeaf(true));

        assertThat(run(reader, SUM + " SETTINGS skip_unavailable_shards = 1")).isEqualTo("3\n");
    }

    @Test
    void theLineageOfAShardSaysWhereItsRowsCameFrom() throws IOException {
        owner.node().committer().syncWithStore();

        assertThat(owner.node()
                        .latest()
                        .below(StoreKey.lineage(owner.table("t").id()))
                        .values())
                .singleElement()
                .extracting(PartitionLineage::origins)
                .isEqualTo(List.of(
                        new PartitionLineage.Origin(Set.of(reader.table("d").id()), Map.of())));
    }
}
