package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.command.backup.BackupCommands;
import dev.penstock.internal.command.backup.files.BackupDestinations;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.spi.s3.MemoryObjectStores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A backup of three nodes is restored into clusters whose three nodes form other shards. */
@Tag("slow")
class RestoreLayoutTest {
    @RegisterExtension
    static final SimulationRig RIG = new SimulationRig();

    private static final String PLACE = " S3('http://s3/bucket/b', 'key', 'secret')";
    private static final String RESTORE = "RESTORE DATABASE default FROM" + PLACE;
    private static final String REPLICATED = "ReplicatedMergeTree('/t/{shard}', '{replica}')";

    private final MemoryObjectStores bucket = new MemoryObjectStores();
    private final List<Nodes> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(Nodes::close);
    }

    @Test
    void replicasMayBeFewerAndShardsMore() throws IOException {
        Nodes original = backedUp(REPLICATED, "a,b");
        List<Long> rows = original.rowCounts("default.t");

        Nodes wider = new Nodes("b", "x", "y");
        wider.run(RESTORE);
        wider.run(RESTORE + " SETTINGS structure_only = 1");
        assertThat(wider.rowCounts("default.t")).containsExactly(rows.get(2), rows.get(0), 0L);

        Nodes narrower = new Nodes("a", "a", "a");
        assertThatThrownBy(() -> narrower.run(RESTORE)).hasMessageContaining("holds the shards a, b");
        narrower.run(RESTORE.replace(" FROM", " EXCEPT TABLES queue FROM") + " SETTINGS shard_num_in_backup = 2");
        assertThat(narrower.rowCounts("default.t")).containsOnly(rows.get(2));

        original.run(RESTORE.replace(" FROM", " AS copy FROM"));
        assertThat(original.rowCounts("copy.t")).isEqualTo(rows).doesNotContain(0L);
    }

    @Test
    void aReplicaWithRowsOfItsOwnNeedsANode() throws IOException {
        List<Long> rows = backedUp("MergeTree", "a,b").rowCounts("default.t");
        Nodes other = new Nodes("a", "b", "c");

        assertThatThrownBy(() -> other.run(RESTORE)).hasMessageContaining("replica r1 of shard a has tables, rows");
        String first = " SETTINGS replica_num_in_backup = 1";
        assertThatThrownBy(() -> other.run(RESTORE + first)).hasMessageContaining("also read by replica r1 of shard a");
        other.run(RESTORE.replace(" FROM", " EXCEPT TABLES queue FROM") + first);
        assertThat(other.rowCounts("default.t")).containsExactly(rows.get(0), rows.get(2), 0L);
    }

    @Test
    void positionsDoNotGoToATableThatReadsAnotherTopic() throws IOException {
        backedUp(REPLICATED, "{shard}");

        assertThatThrownBy(() -> new Nodes("b", "b", "c").run(RESTORE))
                .hasMessageContaining("read other topics than its positions are for");
    }

    /** The shards are named as the topics that their nodes read. */
    private Nodes backedUp(String engine, String topics) throws IOException {
        Nodes nodes = new Nodes("a", "a", "b");
        nodes.define(List.of(
                "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', '%s', 'group', 'JSONEachRow') SETTINGS kafka_max_block_size = 1"
                        .formatted(topics),
                "CREATE TABLE t ON CLUSTER c (n UInt8) ENGINE = " + engine + " ORDER BY n",
                "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO t AS SELECT n FROM queue"));
        for (int round = 0; round < 8; round++) {
            nodes.tick();
            nodes.cluster.replicas().forEach(nodes::consume);
        }
        nodes.run("BACKUP DATABASE default TO" + PLACE);
        return nodes;
    }

    private final class Nodes extends ReplicasSimulation {
        private final BackupCommands backups = new BackupCommands(
                new BackupDestinations(Optional.empty(), new LocalDurableFiles(), bucket, RIG.newDirectory()));

        Nodes(String... shards) throws IOException {
            super(1, RIG.newDirectory(), List.of(shards), RIG.executor());
            started.add(this);
            define(List.of());
        }

        void run(String statement) {
            RunningNode node = cluster.replicas().get(0).node();
            backups.run(Parser.statement(statement).statement(), node.context(node.latest()));
        }

        List<Long> rowCounts(String table) {
            cluster.replicas().forEach(replica -> replica.node().committer().syncWithStore());
            return cluster.replicas().stream()
                    .map(replica ->
                            (long) replica.rows("SELECT n FROM " + table).size())
                    .toList();
        }

        @Override
        void othersAct(Replica frozen, boolean takeOver) {}

        @Override
        void forget(Replica restarted) {}
    }
}
