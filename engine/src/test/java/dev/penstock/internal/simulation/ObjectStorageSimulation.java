package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.table.merge.MoveScheduler;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.StorageOptions;
import dev.penstock.spi.s3.StoragePolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Three replicas consume into a table on S3 and into one whose TTL moves parts there, beside merges, mutations, moves by hand,
 * long queries and a table that comes and goes.
 */
final class ObjectStorageSimulation extends ReplicasSimulation {
    private static final String ENDPOINT = "http://s3.invalid/bucket/shared/";

    /** Another store's, below the same prefix. */
    private static final String FOREIGN_KEY = "shared/%s/%s/%s/%s.parquet"
            .formatted(UUID.randomUUID(), UUID.randomUUID(), UUID.randomUUID(), UUID.randomUUID());

    private static final String STRUCTURE =
            " ON CLUSTER c (topic String, part UInt64, position UInt64, at DateTime DEFAULT now(), touched UInt32) ENGINE = ReplicatedMergeTree ORDER BY position";
    private static final String ROWS = "SELECT topic, part, position FROM ";
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 1, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
            "CREATE TABLE direct" + STRUCTURE + " SETTINGS disk = 's3'",
            "CREATE TABLE tiered" + STRUCTURE + " TTL at + 5 TO VOLUME 'cold' SETTINGS storage_policy = 'tiered'",
            "CREATE MATERIALIZED VIEW to_tiered ON CLUSTER c TO tiered AS " + ROWS + "direct",
            "CREATE MATERIALIZED VIEW to_direct ON CLUSTER c TO direct AS SELECT _topic AS topic, _partition AS part, _offset AS position FROM queue");
    private static final String CREATE_SCRATCH = "CREATE TABLE IF NOT EXISTS scratch" + STRUCTURE
            + " SETTINGS disk = disk(type = s3, endpoint = '" + ENDPOINT + "') AS SELECT 'a' AS topic";
    private static final String DROP_SCRATCH = "DROP TABLE IF EXISTS scratch ON CLUSTER c";
    private static final List<String> CHANGES = List.of(
            "ALTER TABLE direct ON CLUSTER c UPDATE touched = touched + 1 WHERE position % 4 = 0",
            "ALTER TABLE tiered ON CLUSTER c MOVE PARTITION tuple() TO DISK 'default'",
            "ALTER TABLE tiered ON CLUSTER c MOVE PARTITION tuple() TO VOLUME 'cold'",
            CREATE_SCRATCH,
            CREATE_SCRATCH,
            "ALTER TABLE scratch ON CLUSTER c REPLACE PARTITION tuple() FROM tiered",
            "ALTER TABLE scratch ON CLUSTER c DETACH PARTITION tuple()",
            "ALTER TABLE scratch ON CLUSTER c ATTACH PARTITION tuple()",
            DROP_SCRATCH);

    private final MemoryObjectStores bucket = new MemoryObjectStores();
    private final List<List<Object>> produced = new ArrayList<>();
    private final Map<Replica, Snapshots.Pin> queries = new HashMap<>();
    private boolean isOutage;

    ObjectStorageSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, executor);
        S3Disk disk = S3Disk.of("s3", Map.of("type", "s3", "endpoint", ENDPOINT));
        StoragePolicy tiered = new StoragePolicy(
                "tiered",
                List.of(
                        new StoragePolicy.Volume("hot", List.of("default"), 0),
                        new StoragePolicy.Volume("cold", List.of("s3"), 0)));
        cluster.replicas()
                .forEach(replica -> replica.useStorage(new StorageOptions(
                        bucket.withFaults(request -> fault(request, replica)),
                        Map.of("s3", disk),
                        Map.of("tiered", tiered))));
        bucket.open(disk.url(), disk.access()).put(FOREIGN_KEY, Files.createFile(root.resolve("foreign")));
        define(DEFINITIONS);
        for (int round = 0; round < 5; round++) {
            tick();
            cluster.replicas().forEach(this::poll);
        }
    }

    private MemoryObjectStores.Fault fault(String request, Replica replica) {
        Faults.Fault fault = replica.faults().step(request);
        if (fault == Faults.Fault.OVERTAKEN) {
            replica.freezeAtCommit();
        }
        return switch (isOutage ? Faults.Fault.FAILURE : fault) {
            case FAILURE -> MemoryObjectStores.Fault.FAILURE;
            case LOST_REPLY -> MemoryObjectStores.Fault.LOST_REPLY;
            case LATE_ARRIVAL, ARRIVAL_AFTER_GIVING_UP -> MemoryObjectStores.Fault.LATE_ARRIVAL;
            default -> MemoryObjectStores.Fault.NONE;
        };
    }

    void runAtRandom(int actions) {
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
        }
        finish();
    }

    /** Uploads, moves and deletes again and again, each time with the fault one step later. Returns the steps that it has struck. */
    List<String> strikeEveryStep(Faults.Fault fault) {
        List<String> struck = new ArrayList<>();
        Replica replica = cluster.replicas().stream()
                .filter(each -> each.node()
                        .transactions()
                        .locks()
                        .leases()
                        .isMergeLeader(each.table("tiered").id()))
                .findAny()
                .orElseThrow();
        for (int step = 0; ; step++) {
            // A round without a fault comes first, so that each struck round has the same steps.
            consume(replica);
            catchUp(replica);
            tidy(replica);
            int before = replica.faults().steps().size();
            replica.faults().arm(fault, step);
            consume(replica);
            tick();
            poll(replica);
            tidy(replica);
            List<String> steps = replica.faults().steps();
            if (steps.size() - before <= step) {
                finish();
                return struck;
            }
            struck.add(steps.get(before + step));
        }
    }

    private void catchUp(Replica replica) {
        for (int round = 0; round < 2 || !hasReadAll(); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(20);
            tick();
            poll(replica);
        }
    }

    /** The replica comes last, so that the others have let go of what it deletes. */
    private void tidy(Replica replica) {
        advanceByMinutes(6);
        move(replica);
        merge(replica, "direct");
        cluster.replicas().stream().filter(other -> !other.equals(replica)).forEach(this::keepHouse);
        keepHouse(replica);
    }

    /** The node has the rows as soon as it has the definitions, and never gets a file. */
    void serveFromAWipedDisk() {
        cluster.replicas().forEach(this::consume);
        finish();
        Replica wiped = cluster.replicas().get(1);
        wiped.wipe();
        Map<String, Long> requests = bucket.events();

        keepHouse(wiped);
        assertThat(bucket.events()).as("requests to start").containsEntry("S3PutObject", requests.get("S3PutObject"));
        assertThat(bucket.events().get("S3GetObject")).isEqualTo(requests.get("S3GetObject"));
        assertThat(wiped.rows(ROWS + "direct")).isNotEmpty().containsExactlyInAnyOrderElementsOf(produced);
        assertThat(wiped.partFiles())
                .noneMatch(file -> file.table().equals(wiped.table("direct").id()));
    }

    private void actAtRandom(Replica replica) {
        tick();
        switch (random.nextInt(30)) {
            case 0, 1, 2, 3 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(8));
            case 4 -> replica.setCutOff(random.nextInt(3) == 0);
            case 5 -> cluster.replicas().forEach(each -> each.setCutOff(false));
            case 6 -> isOutage = random.nextInt(4) == 0;
            case 7 -> kafka.rebalance(partition -> random.nextInt(3), random.nextInt(6));
            case 8, 9 -> submit(replica, any(CHANGES));
            case 10, 11, 12 -> runTasks(replica);
            case 13, 14 -> {
                advanceByMinutes(6);
                merge(replica, any(List.of("direct", "tiered")));
            }
            case 15, 16 -> move(replica);
            case 17 -> beginOrEndQuery(replica);
            case 18, 19, 20, 21, 22 ->
                cluster.replicas().stream().filter(each -> !each.isFrozen()).forEach(this::keepHouse);
            default -> consume(replica);
        }
    }

    @Override
    void othersAct(Replica frozen, boolean takeOver) {
        List<Replica> others = cluster.replicas().stream()
                .filter(replica -> !replica.equals(frozen))
                .toList();
        if (takeOver) {
            kafka.rebalance(partition -> others.get(0).index(), frozen.index());
        }
        for (Replica other : others) {
            consume(other);
            merge(other, "direct");
            keepHouse(other);
        }
        endTurns();
    }

    @Override
    void forget(Replica restarted) {
        queries.remove(restarted);
    }

    @Override
    void consume(Replica replica) {
        PartitionId partition = SimulatedKafka.PARTITIONS.get(replica.index());
        produced.add(
                List.of(Bytes.of(partition.topic()), (long) partition.number(), kafka.produce(partition, "{\"n\":1}")));
        poll(replica);
    }

    /** A late request arrives after the first search for it, and within S3's fifteen minutes. */
    private void advanceByMinutes(int minutes) {
        bucket.deliverLateRequests();
        advance(Duration.ofMinutes(minutes));
    }

    private void merge(Replica replica, String table) {
        act(replica, node -> node.merger().mergeNext(replica.table(table), Long.MAX_VALUE));
    }

    private void move(Replica replica) {
        act(replica, node -> new MoveScheduler(node.environment(), node.merger(), () -> false).moveDue());
    }

    private void beginOrEndQuery(Replica replica) {
        act(
                replica,
                node -> Optional.ofNullable(queries.remove(replica))
                        .ifPresentOrElse(
                                Snapshots.Pin::close,
                                () -> queries.put(replica, node.transactions().pin())));
    }

    private void keepHouse(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            node.replicator().repair();
            node.parts().cleaner().sweep();
            node.objects().cleaner().sweep();
        });
    }

    @Override
    void act(Replica replica, Consumer<RunningNode> action) {
        super.act(replica, action);
        Stream<Snapshot> readable = cluster.replicas().stream()
                .filter(Replica::isRunning)
                .flatMap(each -> Stream.concat(
                        Stream.of(each.node().latest()),
                        Stream.ofNullable(queries.get(each)).map(Snapshots.Pin::snapshot)));
        assertThat(bucket.keys())
                .as("the objects that the store names, or that a query may read")
                .containsAll(keysOf(Stream.concat(storedParts(), readable.flatMap(Snapshot::keptParts))));
    }

    /** Every message has landed once, and the bucket and the disks hold nothing but the parts. */
    private void finish() {
        endFaults();
        isOutage = false;
        queries.values().forEach(Snapshots.Pin::close);
        queries.clear();
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        for (int round = 0; round < 3 || !hasReadAll(); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(200);
            advance(Duration.ofSeconds(2));
            cluster.replicas().forEach(this::runTasks);
            cluster.replicas().forEach(this::poll);
        }
        submit(cluster.replicas().get(0), DROP_SCRATCH);
        cluster.replicas().forEach(this::runTasks);
        for (int round = 0; round < 4; round++) {
            advanceByMinutes(16);
            cluster.replicas().forEach(this::keepHouse);
        }
        assertThat(bucket.keys())
                .containsExactlyInAnyOrderElementsOf(Sets.union(keysOf(storedParts()), Set.of(FOREIGN_KEY)));
        assertThat(bucket.unfinishedUploads()).isEmpty();
        assertThat(stored(StoreKey.OBSOLETE_OBJECTS)).isEmpty();
        assertThat(stored(StoreKey.TABLE_DISKS)).isEmpty();
        assertThat(stored(StoreKey.UPLOAD_SESSIONS))
                .hasSizeLessThanOrEqualTo(2 * cluster.replicas().size());
        for (Replica replica : cluster.replicas()) {
            assertThat(replica.partFiles())
                    .containsExactlyInAnyOrderElementsOf(storedParts()
                            .filter(Part::isOnLocalDisk)
                            .map(Part::file)
                            .toList());
        }
        Replica witness = any(cluster.replicas());
        assertThat(witness.rows(ROWS + "direct")).containsExactlyInAnyOrderElementsOf(produced);
        assertThat(witness.rows(ROWS + "tiered")).containsExactlyInAnyOrderElementsOf(produced);
        assertThat(witness.node().latest().parts(witness.table("direct"))).noneMatch(Part::isOnLocalDisk);
    }

    private boolean hasReadAll() {
        return kafka.ends().entrySet().stream().allMatch(end -> kafka.groupOffset(end.getKey()) == end.getValue());
    }

    private static Set<String> keysOf(Stream<Part> parts) {
        return parts.flatMap(part -> Stream.ofNullable(part.object()))
                .map(Part.StoredObject::key)
                .collect(Collectors.toSet());
    }

    private Stream<Part> storedParts() {
        return Stream.of("/parts", "/detached").flatMap(root -> stored(new StoreKey<>(root, Part.class)));
    }

    private <T> Stream<T> stored(StoreKey<T> root) {
        return cluster.store().settled().list(root.path()).stream().map(entry -> EntryCodec.decode(entry, root.type()));
    }
}
