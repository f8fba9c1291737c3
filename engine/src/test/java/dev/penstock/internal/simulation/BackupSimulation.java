package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.backup.BackupCommands;
import dev.penstock.internal.command.backup.files.BackupDestinations;
import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.ObjectStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Two replicas of one shard and one of another read a topic, into a replicated table and into one of each node's own. They are
 * backed up to S3 in full and then incrementally, while they go on reading and merging. The tables are then dropped and restored.
 * All of that happens under faults.
 */
final class BackupSimulation extends ReplicasSimulation {
    private static final List<String> TARGETS = List.of("shared", "own");
    private static final String FEED = " AS SELECT 1000 * (_partition + 2 * (_topic = 'b')) + _offset AS id FROM queue";
    private static final String FULL = "S3('http://s3/bucket/full', 'key', 'secret')";
    private static final String LAST = "S3('http://s3/bucket/last', 'key', 'secret')";
    private static final int MOST_ATTEMPTS = 30;

    private final MemoryObjectStores bucket = new MemoryObjectStores();
    private final Path scratch;

    BackupSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, List.of("01", "01", "02"), executor);
        scratch = Files.createDirectory(root.resolve("scratch"));
        define(List.of(
                "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                        + " SETTINGS kafka_max_block_size = 1"
                        + (random.nextBoolean()
                                ? ""
                                : ", kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'"),
                "CREATE TABLE shared ON CLUSTER c (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id",
                "CREATE TABLE own ON CLUSTER c (id UInt64) ENGINE = MergeTree ORDER BY id",
                "CREATE MATERIALIZED VIEW to_shared ON CLUSTER c TO shared" + FEED,
                "CREATE MATERIALIZED VIEW to_own ON CLUSTER c TO own" + FEED));
        for (int round = 0; round < 6; round++) {
            tick();
            cluster.replicas().forEach(this::consume);
        }
    }

    void run() {
        work();
        backUp(FULL);
        work();
        backUp(LAST + " SETTINGS base_backup = " + FULL);
        work();
        Stream.of("to_shared", "to_own", "queue", "shared", "own")
                .forEach(table -> onCluster("DROP TABLE " + table + " ON CLUSTER c"));
        restore();
        checkRowsEndAtThePositions();
        onCluster("SYSTEM START ON CLUSTER c queue");
        work();
        catchUp();
        checkRowsEndAtThePositions();
        checkNoFileIsLeft();
    }

    private void work() {
        cluster.setFaulty(true);
        for (int action = 0; action < 15; action++) {
            Replica replica = any(cluster.replicas());
            tick();
            switch (random.nextInt(8)) {
                case 0 -> armFault(replica);
                case 1 -> kafka.rebalance(partition -> random.nextInt(3), random.nextInt(4));
                case 2 -> mergeAway(replica);
                default -> consume(replica);
            }
        }
        recover();
    }

    private void armFault(Replica replica) {
        replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(25));
    }

    private void recover() {
        endFaults();
        cluster.replicas()
                .forEach(replica -> act(replica, node -> node.committer().syncWithStore()));
    }

    /** Replaces parts, and lets so much time pass that their files are deleted. */
    private void mergeAway(Replica replica) {
        advance(Duration.ofMinutes(6));
        act(replica, node -> node.merger().mergeNext(replica.table(any(TARGETS)), Long.MAX_VALUE));
        keepHouse(replica);
        advance(Duration.ofMinutes(2));
        keepHouse(replica);
    }

    private void keepHouse(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            node.replicator().repair();
            node.parts().cleaner().sweep();
        });
    }

    /** A BACKUP that fails leaves no object, once S3 answers again. */
    private void backUp(String destination) {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Set<String> before = bucket.keys();
            Replica replica = any(cluster.replicas());
            AtomicInteger untilFault = new AtomicInteger(random.nextBoolean() ? 3 + random.nextInt(10) : -1);
            AtomicInteger merges = new AtomicInteger(3);
            ObjectStores stores = bucket.withFaults(request -> {
                if (random.nextInt(3) == 0 && merges.getAndDecrement() > 0) {
                    Replica other = any(others(replica));
                    consume(other);
                    mergeAway(other);
                }
                return request.equals("PutObject") && untilFault.decrementAndGet() == 0
                        ? any(List.of(MemoryObjectStores.Fault.FAILURE, MemoryObjectStores.Fault.LOST_REPLY))
                        : MemoryObjectStores.Fault.NONE;
            });
            if (succeeds(replica, stores, "BACKUP DATABASE default TO " + destination)) {
                return;
            }
            assertThat(bucket.keys()).isEqualTo(before);
        }
        throw new AssertionError("No backup was made");
    }

    /** A RESTORE that a fault ends has added the tables to all nodes or to none. */
    private void restore() {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            cluster.setFaulty(attempt < 3);
            if (attempt < 3) {
                armFault(any(cluster.replicas()));
            }
            succeeds(any(cluster.replicas()), bucket, "RESTORE DATABASE default FROM " + LAST);
            endFaults();
            // What is restored must outlast this, and the consumers of the dropped tables end with it.
            cluster.replicas().forEach(Replica::cutPower);
            recover();
            long tables = latest().tablesEverywhere()
                    .filter(table -> !table.isBuiltIn())
                    .count();
            if (tables > 0) {
                assertThat(tables).isEqualTo(15);
                return;
            }
        }
        throw new AssertionError("Nothing was restored");
    }

    private boolean succeeds(Replica replica, ObjectStores stores, String statement) {
        BackupCommands backups =
                new BackupCommands(new BackupDestinations(Optional.empty(), new LocalDurableFiles(), stores, scratch));
        AtomicBoolean succeeded = new AtomicBoolean();
        act(replica, node -> {
            try {
                backups.run(Parser.statement(statement).statement(), node.context(node.latest()));
                succeeded.set(true);
            } catch (PenstockException e) {
                if (e.errorCode() != ErrorCode.S3_ERROR && e.errorCode() != ErrorCode.CANNOT_OPEN_FILE) {
                    throw e;
                }
            }
        });
        return succeeded.get();
    }

    private void onCluster(String statement) {
        submit(cluster.replicas().get(0), statement);
        cluster.replicas().forEach(this::runTasks);
        recover();
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        others(frozen).forEach(this::keepHouse);
    }

    @Override
    void forget(Replica restarted) {}

    private List<Replica> others(Replica replica) {
        return cluster.replicas().stream().filter(each -> !each.equals(replica)).toList();
    }

    private void catchUp() {
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        for (int round = 0; !positions().equals(kafka.ends()); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(100);
            advance(Duration.ofSeconds(6));
            cluster.replicas().forEach(this::poll);
            recover();
        }
    }

    private void checkRowsEndAtThePositions() {
        List<List<Object>> expected = new ArrayList<>();
        positions()
                .forEach((partition, end) -> LongStream.range(0, end)
                        .forEach(offset ->
                                expected.add(List.of(1000L * SimulatedKafka.PARTITIONS.indexOf(partition) + offset))));
        assertThat(expected).isNotEmpty();
        List<Replica> all = cluster.replicas();
        assertThat(rows("own", all)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(rows("shared", List.of(all.get(0), all.get(2)))).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(rows("shared", all.subList(1, 3))).containsExactlyInAnyOrderElementsOf(expected);
    }

    private static Stream<List<Object>> rows(String table, List<Replica> replicas) {
        return replicas.stream().flatMap(replica -> replica.rows("SELECT id FROM " + table).stream());
    }

    private Map<PartitionId, Long> positions() {
        Replica replica = cluster.replicas().get(0);
        return BackedUpPosition.allOf(replica.node().kafka(replica.table("queue")), latest()).stream()
                .collect(Collectors.toMap(
                        saved -> new PartitionId(saved.topic(), saved.partition()),
                        saved -> saved.position().offset()));
    }

    private void checkNoFileIsLeft() {
        for (int round = 0; round < 4; round++) {
            advance(Duration.ofDays(2));
            cluster.replicas().forEach(this::keepHouse);
        }
        for (Replica replica : cluster.replicas()) {
            assertThat(replica.partFiles())
                    .containsExactlyInAnyOrderElementsOf(
                            replica.node().latest().keptParts().map(Part::file).toList());
        }
        assertThat(scratch).isEmptyDirectory();
    }

    private Snapshot latest() {
        return cluster.replicas().get(0).node().latest();
    }
}
