package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.StorageOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Two replicas of one shard and one of another ingest a topic into two targets, beside merges, mutations, rebalances and faults.
 * Any node queries both targets across the shards, from whatever snapshot it has.
 */
final class ShardSimulation extends ReplicasSimulation {
    private static final List<String> TARGETS = List.of("direct", "cascaded");
    private static final String COLUMNS =
            " ON CLUSTER c (id UInt64, touched UInt32) ENGINE = ReplicatedMergeTree ORDER BY id";
    private static final List<String> CHANGES = List.of(
            "ALTER TABLE direct ON CLUSTER c UPDATE touched = touched + 1 WHERE id % 3 = 0",
            "ALTER TABLE cascaded ON CLUSTER c MODIFY COLUMN touched UInt64",
            "ALTER TABLE cascaded ON CLUSTER c MODIFY COLUMN touched UInt32");
    private static final String BOTH_TARGETS =
            "SELECT arraySort(groupArrayIf(id, isDirect)), arraySort(groupArrayIf(id, NOT isDirect))"
                    + " FROM (SELECT id, 1 AS isDirect FROM everywhere UNION ALL SELECT id, 0 FROM cluster(c, default.cascaded))";

    private final boolean dividesByKey;
    private final Map<Replica, List<?>> lastSeen = new HashMap<>();
    private int answers;

    /**
     * @param dividesByKey whether the view writes to the Distributed table, and not to its own shard's
     * @param disk that of the second target: {@code default} or {@code s3}
     */
    ShardSimulation(long seed, boolean dividesByKey, String disk, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, List.of("01", "01", "02"), executor);
        this.dividesByKey = dividesByKey;
        StorageOptions storage = new StorageOptions(
                new MemoryObjectStores(),
                Map.of("s3", S3Disk.of("s3", Map.of("type", "s3", "endpoint", "http://s3.invalid/bucket/"))),
                Map.of());
        cluster.replicas().forEach(replica -> replica.useStorage(storage));
        define(List.of(
                "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                        + " SETTINGS kafka_max_block_size = 2, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
                "CREATE TABLE direct" + COLUMNS,
                "CREATE TABLE cascaded" + COLUMNS + " SETTINGS disk = '" + disk + "'",
                "CREATE TABLE everywhere ON CLUSTER c AS direct ENGINE = Distributed(c, default, direct, id)",
                "CREATE MATERIALIZED VIEW onward ON CLUSTER c TO cascaded AS SELECT id FROM direct",
                "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO " + (dividesByKey ? "everywhere" : "direct")
                        + " AS SELECT 1000 * (_partition + 2 * (_topic = 'b')) + _offset AS id FROM queue"));
        for (int round = 0; round < 5; round++) {
            tick();
            cluster.replicas().forEach(this::consume);
        }
    }

    void run(int actions) {
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
        }
        endFaults();
        assertThat(answers).as("queries that were answered among the faults").isPositive();
        checkEveryMessageLandedOnce();
        checkNoFileIsLeft();
    }

    private void actAtRandom(Replica replica) {
        tick();
        switch (random.nextInt(24)) {
            case 0, 1, 2 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(8));
            case 3 -> replica.setCutOff(true);
            case 4, 5 -> cluster.replicas().forEach(each -> each.setCutOff(false));
            case 6, 7 -> kafka.rebalance(partition -> random.nextInt(3), random.nextInt(4));
            case 8, 9 -> {
                advance(Duration.ofMinutes(6));
                act(replica, node -> node.merger().mergeNext(replica.table(any(TARGETS)), Long.MAX_VALUE));
            }
            case 10 -> keepHouse(replica);
            case 11 -> submit(replica, any(CHANGES));
            case 12 -> runTasks(replica);
            case 13, 14, 15, 16, 17 -> query(replica);
            default -> consume(replica);
        }
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        Replica successor = any(
                cluster.replicas().stream().filter(each -> !each.equals(frozen)).toList());
        if (takeOver) {
            kafka.rebalance(partition -> successor.index(), frozen.index());
        }
        for (int i = 0; i < 2; i++) {
            tick();
            consume(successor);
        }
        query(successor);
    }

    @Override
    void forget(Replica restarted) {}

    private void query(Replica replica) {
        act(replica, node -> {
            List<Object> targets = replica.rows(BOTH_TARGETS).get(0);
            List<Object> ids = List.copyOf((List<?>) targets.get(0));
            assertThat(targets.get(1)).as("the targets move together").isEqualTo(ids);
            assertThat(ids).doesNotHaveDuplicates();
            assertThat(ids.containsAll(lastSeen.getOrDefault(replica, List.of())))
                    .as("no row goes away")
                    .isTrue();
            lastSeen.put(replica, ids);
            answers++;
        });
    }

    private void keepHouse(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            node.replicator().repair();
            node.parts().cleaner().sweep();
        });
    }

    private void checkEveryMessageLandedOnce() {
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        for (int round = 0; round < 2 || !hasReadAll(); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(50);
            advance(Duration.ofSeconds(6));
            cluster.replicas().forEach(this::runTasks);
            cluster.replicas().forEach(this::poll);
        }
        List<Long> produced = SimulatedKafka.PARTITIONS.stream()
                .flatMap(partition -> LongStream.range(0, kafka.ends().get(partition))
                        .mapToObj(offset -> 1000L * SimulatedKafka.PARTITIONS.indexOf(partition) + offset))
                .toList();
        for (Replica replica : cluster.replicas()) {
            keepHouse(replica);
            assertThat(replica.rows(BOTH_TARGETS)).containsExactly(List.of(produced, produced));
            if (dividesByKey) {
                assertThat(replica.rows("SELECT id FROM everywhere WHERE _shard_num != 1 + id % 2"))
                        .isEmpty();
            }
        }
    }

    private boolean hasReadAll() {
        return kafka.ends().entrySet().stream().allMatch(end -> kafka.groupOffset(end.getKey()) == end.getValue());
    }

    private void checkNoFileIsLeft() {
        for (int round = 0; round < 4; round++) {
            advance(Duration.ofMinutes(11));
            cluster.replicas().forEach(this::keepHouse);
        }
        for (Replica replica : cluster.replicas()) {
            assertThat(replica.partFiles())
                    .containsExactlyInAnyOrderElementsOf(replica.node()
                            .latest()
                            .keptParts()
                            .filter(Part::isOnLocalDisk)
                            .map(Part::file)
                            .toList());
        }
    }
}
