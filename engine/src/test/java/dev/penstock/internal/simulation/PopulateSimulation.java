package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Three replicas create views with POPULATE, between the writing and the commit of INSERTs and beside their consumers. */
final class PopulateSimulation extends ReplicasSimulation {
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 4, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
            "CREATE TABLE source ON CLUSTER c (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id",
            "CREATE TABLE everywhere ON CLUSTER c (id UInt64) ENGINE = Distributed(c, default, source)",
            "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO everywhere AS SELECT cityHash64(_topic, _partition, _offset) AS id FROM queue");
    private static final int MOST_VIEWS = 4;

    private final Map<Replica, WriteBatch> inserts = new HashMap<>();
    private long lastId;
    private int viewCount;

    PopulateSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, executor);
    }

    void run(int actions) {
        define(DEFINITIONS);
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
        }
        endFaults();
        cluster.replicas().forEach(this::insert);
        createView(cluster.replicas().get(0));
        for (int round = 0; round <= MOST_VIEWS + 1; round++) {
            cluster.replicas().forEach(this::runTasks);
        }
        cluster.replicas().forEach(this::insert);
        cluster.replicas().forEach(this::checkViews);
    }

    private void actAtRandom(Replica replica) {
        tick();
        switch (random.nextInt(16)) {
            case 0, 1 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(8));
            case 2 -> replica.faults().arm(Faults.Fault.OVERTAKEN, random.nextInt(6));
            case 3 -> act(replica, node -> node.merger().mergeNext(replica.table("source"), Long.MAX_VALUE));
            case 4 -> cluster.replicas().forEach(each -> each.setCutOff(false));
            case 5, 6, 7 -> {
                if (viewCount < MOST_VIEWS && random.nextBoolean()) {
                    createView(replica);
                    // The node stands still somewhere in the filling, and the others stop waiting for it.
                    replica.faults().arm(Faults.Fault.OVERTAKEN, random.nextInt(10));
                }
                runTasks(replica);
            }
            case 8, 9, 10 -> consume(replica);
            default -> insert(replica);
        }
    }

    @Override
    void forget(Replica restarted) {
        inserts.remove(restarted);
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        List<Replica> others = cluster.replicas().stream()
                .filter(replica -> !replica.equals(frozen))
                .toList();
        others.forEach(this::insert);
        actAtRandom(any(others));
        endTurns();
    }

    private void createView(Replica replica) {
        submit(
                replica,
                "CREATE MATERIALIZED VIEW late%d ON CLUSTER c ENGINE = ReplicatedMergeTree ORDER BY id POPULATE AS SELECT id FROM %s"
                        .formatted(++viewCount, any(List.of("source", "everywhere"))));
    }

    /** Commits the node's open INSERT, or else writes the parts of another. */
    private void insert(Replica replica) {
        act(replica, node -> {
            WriteBatch open = inserts.remove(replica);
            if (open != null) {
                open.commitInsert(Optional.empty(), 0, transaction -> {});
                return;
            }
            Table table = replica.table("everywhere");
            WriteBatch batch =
                    new WriteBatch(ViewPipeline.into(table, node.context(node.latest())), node.context(node.latest()));
            batch.insert(Block.ofRows(table.storedFields(), List.of(List.of(++lastId))));
            inserts.put(replica, batch);
        });
    }

    /** Under faults a CREATE may fail on some nodes. Its sender is told, and nothing is promised of such a view. */
    private void checkViews(Replica replica) {
        replica.node().committer().syncWithStore();
        Snapshot snapshot = replica.node().latest();
        List<String> whole = IntStream.rangeClosed(1, viewCount)
                .mapToObj(number -> "late" + number)
                .filter(name -> snapshot.tablesEverywhere()
                                .filter(table -> table.name().table().equals(name))
                                .count()
                        == cluster.replicas().size())
                .toList();
        assertThat(whole).contains("late" + viewCount);
        List<List<Object>> rows = replica.rows("SELECT id FROM source");
        whole.forEach(name ->
                assertThat(replica.rows("SELECT id FROM " + name)).as(name).containsExactlyInAnyOrderElementsOf(rows));
    }
}
