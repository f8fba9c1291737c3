package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.deadletter.DeadLetterReplay;
import dev.penstock.internal.ingest.position.LostPartReporter;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One replica reads a topic while the others are cut off, and then loses its disk. */
final class RepairSimulation extends ReplayingReplicas {
    static final String FEED = "SELECT concat(_topic, toString(_partition)) AS source, _offset AS position FROM queue";

    private static final String COLUMNS = " ON CLUSTER c (source String, position UInt64) ENGINE = ";
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 2, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}',"
                    + " kafka_handle_error_mode = 'dead_letter_queue'",
            "CREATE TABLE raw" + COLUMNS + "ReplicatedMergeTree PARTITION BY position % 2 ORDER BY position",
            "CREATE TABLE newest" + COLUMNS + "ReplicatedReplacingMergeTree ORDER BY source",
            "CREATE TABLE twice" + COLUMNS + "ReplicatedMergeTree ORDER BY position",
            "CREATE MATERIALIZED VIEW to_newest ON CLUSTER c TO newest AS SELECT * FROM raw WHERE position % 2 = 0",
            "CREATE MATERIALIZED VIEW from_raw ON CLUSTER c TO twice AS SELECT * FROM raw",
            "CREATE MATERIALIZED VIEW from_queue ON CLUSTER c TO twice AS " + FEED,
            "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO raw AS " + FEED);
    private static final int MOST_ROUNDS = 60;

    private final Replica alone;

    RepairSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, executor);
        define(DEFINITIONS);
        alone = any(cluster.replicas());
        kafka.rebalance(partition -> alone.index(), -1);
        stream(1);
        cluster.replicas().forEach(replica -> replica.setCutOff(!replica.equals(alone)));
    }

    /** Each round produces a message to each partition, and reads all there is. */
    void stream(int rounds) {
        for (int round = 0; round < rounds; round++) {
            SimulatedKafka.PARTITIONS.forEach(partition -> kafka.produce(partition, "{\"n\":1}"));
            for (int step = 0; unread() > 0; step++) {
                assertThat(step).isLessThan(MOST_ROUNDS);
                tick();
                poll(alone);
            }
        }
    }

    /** Returns whether a merge was due. */
    boolean merge(String table) {
        return alone.node().merger().mergeNext(alone.table(table), Long.MAX_VALUE);
    }

    private long unread() {
        return kafka.ends().values().stream().mapToLong(end -> end).sum()
                - alone.node().latest().below(StoreKey.POSITIONS).values().stream()
                        .mapToLong(PartitionPosition::offset)
                        .sum();
    }

    void run(String statement) {
        submit(alone, statement);
        runTasks(alone);
    }

    void replayDeadLetters() {
        act(
                alone,
                node -> new DeadLetterReplay(
                                node.kafka(alone.table("queue")), new BlockBudget(), node.context(node.latest()))
                        .run(null));
    }

    String lastPartOf(String table) {
        return Iterables.getLast(alone.node().latest().parts(alone.table(table)))
                .name();
    }

    void loseDisk() {
        alone.wipe();
        endFaults();
        cluster.replicas().forEach(this::runTasks);
    }

    void repairUnderFaults(int actions) {
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            tick();
            Replica replica = any(cluster.replicas());
            switch (random.nextInt(6)) {
                case 0 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(10));
                case 1 -> cluster.replicas().forEach(each -> each.setCutOff(false));
                default -> advance(replica);
            }
        }
        endFaults();
    }

    /** Returns the tables that still have a lost part. */
    List<String> finishRepairs() {
        int round = 0;
        do {
            assertThat(round++).isLessThan(MOST_ROUNDS);
            tick();
            cluster.replicas().forEach(this::advance);
        } while (round < 2 || Replay.running(alone.node().latest()).findAny().isPresent());
        cluster.replicas().forEach(this::advance);
        act(alone, node -> LostPartReporter.report(node.environment()));
        Snapshot latest = alone.node().latest();
        assertThat(latest.tablesEverywhere())
                .allMatch(table -> latest.replayedParts(table.id()).isEmpty());
        return Stream.of("raw", "newest", "twice")
                .filter(table -> latest.parts(alone.table(table)).stream()
                        .anyMatch(part -> alone.node().parts().isLost(part.file())))
                .toList();
    }

    List<List<Object>> rows(String select) {
        return alone.rows(select);
    }

    /** For a topic with so many good messages in each partition. */
    void checkRows(long messages) {
        String counts = "SELECT count(), uniqExact(position) FROM %s GROUP BY source";
        assertThat(rows(counts.formatted("raw"))).hasSize(3).containsOnly(List.of(messages, messages));
        assertThat(rows(counts.formatted("twice"))).hasSize(3).containsOnly(List.of(2 * messages, messages));
        assertThat(rows("SELECT position FROM newest FINAL")).hasSize(3).containsOnly(List.of((messages - 1) / 2 * 2));
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        cluster.replicas().stream().filter(other -> !other.equals(frozen)).forEach(this::advance);
        endTurns();
    }
}
