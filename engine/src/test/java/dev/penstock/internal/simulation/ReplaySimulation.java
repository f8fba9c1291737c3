package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.penstock.internal.command.cluster.DdlWorker;
import dev.penstock.internal.command.replay.ReplayCommands;
import dev.penstock.internal.command.statement.TableCommands;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Three replicas fill views from a topic and rebuild tables, beside their consumers, merges, rebalances and DDL. */
final class ReplaySimulation extends ReplayingReplicas {
    private static final String FEED = "SELECT cityHash64(_topic, _partition, _offset) AS id, %d AS version FROM queue";
    private static final int LATE_VIEWS = 2;
    private static final int MOST_ROUNDS_TO_END = 40;
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 4, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
            "CREATE TABLE raw ON CLUSTER c (id UInt64, version UInt8) ENGINE = ReplicatedMergeTree PARTITION BY id % 2 ORDER BY id",
            "CREATE TABLE copy ON CLUSTER c (id UInt64, version UInt8) ENGINE = ReplicatedMergeTree ORDER BY id",
            "CREATE TABLE late1 ON CLUSTER c (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id",
            "CREATE TABLE late2 ON CLUSTER c (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id",
            "CREATE MATERIALIZED VIEW to_copy ON CLUSTER c TO copy AS SELECT * FROM raw",
            "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO raw AS " + FEED.formatted(0));
    private static final List<String> REBUILDS = List.of("raw", "copy", "raw PARTITION 1");

    private int version;
    private int lateViews;
    private boolean othersTakeOver = true;

    ReplaySimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, executor);
        define(DEFINITIONS);
    }

    void runAtRandom(int actions) {
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
            cluster.replicas().stream().filter(Replica::isRunning).forEach(this::checkCounts);
        }
        endFaults();
        finishAll();
        checkRows();
        changeViewAndRebuild(cluster.replicas().get(0));
        finishAll();
        checkRebuilt();
    }

    /** Rebuilds again and again, each time with the fault one step later, until it comes too late. Returns how many steps there were. */
    int strikeEveryStep(Faults.Fault fault) {
        Replica replica = cluster.replicas().get(0);
        for (int round = 0; round < 5; round++) {
            consumeEverywhere();
        }
        for (int step = 0; ; step++) {
            boolean struck = rebuildWith(replica, fault, step).size() > step;
            checkRebuilt();
            if (!struck) {
                return step;
            }
        }
    }

    /**
     * The node stands still in the commit that publishes a rebuild, so its lock lapses and the others read on. Only that
     * commit's own check can notice. A first rebuild shows which step it is: the last commit but for the lock's release.
     */
    void overtakeLastCommit() {
        Replica replica = cluster.replicas().get(0);
        othersTakeOver = false;
        for (int round = 0; round < 5; round++) {
            consumeEverywhere();
        }
        List<String> steps = rebuildWith(replica, Faults.Fault.NONE, 0);
        long rows = replica.rowCount("raw");
        rebuildWith(
                replica,
                Faults.Fault.OVERTAKEN,
                steps.subList(0, steps.lastIndexOf("commit")).lastIndexOf("commit"));
        checkRebuilt();
        assertThat(replica.rowCount("raw")).isGreaterThan(rows);
    }

    /** Returns the steps that the node took before the faults ended. */
    private List<String> rebuildWith(Replica replica, Faults.Fault fault, int step) {
        changeViewAndRebuild(replica);
        int before = replica.faults().steps().size();
        replica.faults().arm(fault, step);
        for (int round = 0; round < 3; round++) {
            advance(replica);
        }
        List<String> steps = replica.faults().steps();
        endFaults();
        finishAll();
        return steps.subList(before, steps.size());
    }

    /** Returns how a rebuild ends whose table's name goes to another table before it has begun. */
    Replay.Status exchangeDuringRebuild() {
        Replica replica = cluster.replicas().get(0);
        rebuild(replica, "copy FORCE");
        define(List.of("CREATE TABLE other ON CLUSTER c AS copy", "EXCHANGE TABLES copy AND other ON CLUSTER c"));
        finishAll();
        return Iterables.getOnlyElement(
                        replica.node().latest().below(StoreKey.REPLAYS).values())
                .status();
    }

    private void actAtRandom(Replica replica) {
        tick();
        switch (random.nextInt(24)) {
            case 0, 1 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(12));
            case 2 -> replica.faults().arm(Faults.Fault.OVERTAKEN, random.nextInt(8));
            case 3, 4 -> act(replica, node -> node.merger().mergeNext(replica.table("raw"), Long.MAX_VALUE));
            case 5 -> cluster.replicas().forEach(each -> each.setCutOff(false));
            case 6 -> kafka.rebalance(partition -> random.nextInt(3), random.nextInt(6));
            case 7 -> submit(replica, "ALTER TABLE feed ON CLUSTER c MODIFY QUERY " + FEED.formatted(++version));
            case 8 -> rebuild(replica, any(REBUILDS));
            case 9 -> createLateView(replica);
            case 10, 11, 12 -> runTasks(replica);
            case 13, 14, 15, 16, 17 -> advance(replica);
            default -> consume(replica);
        }
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        for (Replica other : cluster.replicas()) {
            if (!other.equals(frozen)) {
                consume(other);
                if (othersTakeOver) {
                    advance(other);
                } else {
                    // Enough for a consumer to plan the changed view, and to fill and commit a block.
                    for (int round = 0; round < 6; round++) {
                        tick();
                        consume(other);
                    }
                }
            }
        }
        endTurns();
    }

    @Override
    DdlWorker taskRunner(RunningNode node) {
        return new DdlWorker(node.environment(), (statement, context) -> {
            if (statement instanceof Statement.Create create && create.populates()) {
                new ReplayCommands(streams(node), context).populate(create);
            } else {
                new TableCommands(node.merger(), node.copies()).run(statement, context);
            }
        });
    }

    private void createLateView(Replica replica) {
        if (lateViews < LATE_VIEWS) {
            String select = any(
                    List.of("SELECT cityHash64(_topic, _partition, _offset) AS id FROM queue", "SELECT id FROM raw"));
            submit(
                    replica,
                    "CREATE MATERIALIZED VIEW to_late%1$d ON CLUSTER c TO late%1$d POPULATE AS %2$s"
                            .formatted(++lateViews, select));
        }
    }

    private void changeViewAndRebuild(Replica replica) {
        submit(replica, "ALTER TABLE feed ON CLUSTER c MODIFY QUERY " + FEED.formatted(++version));
        cluster.replicas().forEach(this::runTasks);
        rebuild(replica, "raw");
    }

    private void rebuild(Replica replica, String what) {
        Statement.RebuildTable statement = (Statement.RebuildTable)
                Parser.statement("SYSTEM REBUILD TABLE " + what).statement();
        act(replica, node -> new ReplayCommands(streams(node), node.context(node.latest())).enter(statement));
    }

    private void consumeEverywhere() {
        tick();
        cluster.replicas().forEach(this::consume);
    }

    private void finishAll() {
        for (int round = 0; round < MOST_ROUNDS_TO_END; round++) {
            tick();
            cluster.replicas().forEach(this::runTasks);
            cluster.replicas().forEach(this::advance);
            Snapshot latest = cluster.replicas().get(2).node().latest();
            if (Replay.running(latest).findAny().isEmpty()
                    && latest.tasks().stream().allMatch(DdlTask::isFinished)) {
                break;
            }
        }
        cluster.replicas().forEach(this::runTasks);
        Snapshot latest = cluster.replicas().get(0).node().latest();
        assertThat(Replay.running(latest)).isEmpty();
        assertThat(latest.tablesEverywhere())
                .noneMatch(Table::isPopulating)
                .allMatch(table -> latest.replayedParts(table.id()).isEmpty());
    }

    /** At every moment each table has a row for each message that has been read. A late one may also have none. */
    private void checkCounts(Replica replica) {
        Snapshot snapshot = replica.node().latest();
        long read = snapshot.below(StoreKey.POSITIONS).values().stream()
                .mapToLong(PartitionPosition::offset)
                .sum();
        assertThat(List.of(replica.rowCount("raw"), replica.rowCount("copy"))).containsOnly(read);
        for (int late = 1; late <= LATE_VIEWS; late++) {
            String view = "to_late" + late;
            long filled = snapshot.tablesEverywhere()
                    .filter(table -> table.name().table().equals(view) && !table.isPopulating())
                    .count();
            // Under faults a CREATE may fail on some nodes. Its sender is told, and nothing is promised of such a view.
            if (filled == 0 || filled == cluster.replicas().size()) {
                assertThat(replica.rowCount("late" + late)).as(view).isEqualTo(filled == 0 ? 0 : read);
            }
        }
    }

    private void checkRows() {
        Replica replica = any(cluster.replicas());
        checkCounts(replica);
        assertThat(replica.rows("SELECT id FROM raw")).doesNotHaveDuplicates();
        assertThat(replica.rows("SELECT * FROM copy"))
                .containsExactlyInAnyOrderElementsOf(replica.rows("SELECT * FROM raw"));
        assertThat(replica.rows("SELECT id FROM late1")).doesNotHaveDuplicates();
        assertThat(replica.rows("SELECT id FROM late2")).doesNotHaveDuplicates();
    }

    private void checkRebuilt() {
        checkRows();
        assertThat(any(cluster.replicas()).rows("SELECT id FROM raw WHERE version != " + version))
                .isEmpty();
    }
}
