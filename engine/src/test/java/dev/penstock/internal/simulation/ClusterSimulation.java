package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.spi.ErrorCode.NO_REPLICA_HAS_PART;
import static dev.penstock.spi.ErrorCode.TOO_FEW_LIVE_REPLICAS;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STATUS_OF_INSERT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.command.cluster.DdlTaskSubmitter;
import dev.penstock.internal.command.cluster.DdlWorker;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.ingest.position.LostPartReporter;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.UnderReplicatedPart;
import dev.penstock.internal.meta.commit.StagedCommits;
import dev.penstock.internal.parts.replica.Replicator;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Three replicas in Keeper mode, with their consumers, merges, mutations and DDL, all driven from one thread by a seed. */
final class ClusterSimulation implements AutoCloseable {
    private static final List<String> TARGETS = List.of("direct", "cascaded");
    private static final String COLUMNS =
            " ON CLUSTER c (topic String, part UInt64, position UInt64, touched UInt32) ENGINE = ReplicatedMergeTree";
    private static final String ORIGIN = "SELECT _topic AS topic, _partition AS part, _offset AS position FROM queue";
    private static final String INCREMENT = "ALTER TABLE counter ON CLUSTER c UPDATE n = n + 1 WHERE 1";
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 4, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
            "CREATE TABLE direct" + COLUMNS + " ORDER BY position",
            "CREATE TABLE cascaded" + COLUMNS + " ORDER BY tuple()",
            "CREATE TABLE counter ON CLUSTER c ENGINE = ReplicatedMergeTree ORDER BY tuple() AS SELECT toUInt64(0) AS n",
            "CREATE MATERIALIZED VIEW to_cascaded ON CLUSTER c TO cascaded AS SELECT topic, part, position FROM direct",
            "CREATE MATERIALIZED VIEW to_direct ON CLUSTER c TO direct AS " + ORIGIN);
    private static final List<String> CHANGES = List.of(
            INCREMENT,
            INCREMENT,
            "ALTER TABLE direct ON CLUSTER c UPDATE touched = touched + 1 WHERE position % 2 = 0",
            "ALTER TABLE direct ON CLUSTER c ADD COLUMN IF NOT EXISTS extra String",
            "ALTER TABLE direct ON CLUSTER c DROP COLUMN IF EXISTS extra",
            "ALTER TABLE cascaded ON CLUSTER c MODIFY COLUMN touched UInt64",
            "ALTER TABLE cascaded ON CLUSTER c MODIFY COLUMN touched UInt32",
            "ALTER TABLE direct ON CLUSTER c MODIFY SETTING iceberg = 1",
            "ALTER TABLE direct ON CLUSTER c RESET SETTING iceberg",
            "ALTER TABLE to_direct ON CLUSTER c MODIFY QUERY " + ORIGIN,
            "SYSTEM START ON CLUSTER c queue");
    private static final Set<ErrorCode> EXPECTED = Set.of(
            CANNOT_WRITE_TO_FILE,
            UNKNOWN_STATUS_OF_INSERT,
            KEEPER_EXCEPTION,
            NO_REPLICA_HAS_PART,
            TOO_FEW_LIVE_REPLICAS,
            ABORTED);
    private static final Settings SETTINGS =
            QuerySettings.defaults().with(Map.of(QuerySettings.KEEPER_OFFSETS.name(), "1"));

    /** What a running node does in the background. */
    private record Duties(RunningNode node, Merger merger, Replicator replicator, DdlWorker tasks) {}

    private final Random random;
    private final SimulatedCluster cluster;
    private final SimulatedKafka kafka = new SimulatedKafka(new Faults());
    private final List<List<Object>> produced = new ArrayList<>();
    private final Map<Replica, Duties> duties = new HashMap<>();
    private final Map<Replica, TableConsumer> consumers = new HashMap<>();
    private final Map<Replica, Long> rowsSeen = new HashMap<>();
    private final Map<UUID, Replica> replicasByHost = new HashMap<>();
    private final Set<Path> destroyed = new HashSet<>();
    private final Set<UUID> increments = new HashSet<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    ClusterSimulation(long seed, Path root, PlanExecutor executor, Defect defect) throws IOException {
        // The first numbers of neighbouring seeds are alike.
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.cluster = new SimulatedCluster(root, defect, executor, () -> now, random, this::othersAct);
    }

    void run(int actions) {
        cluster.replicas().forEach(replica -> act(replica, unused -> {}));
        for (String definition : DEFINITIONS) {
            submit(cluster.replicas().get(0), definition);
            cluster.replicas().forEach(this::runTasks);
        }
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        if (random.nextInt(4) == 0) {
            cluster.store().takeOnlySmallWrites();
        }
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
        }
        cluster.setFaulty(false);
        checkEveryMessageLandedOnce();
        if (random.nextInt(4) == 0) {
            loseTheOnlyLiveDisk(any(cluster.replicas()));
        }
    }

    /** What the other replicas had is all still there afterwards, and what they never got is reported as gaps. */
    private void loseTheOnlyLiveDisk(Replica survivor) {
        List<List<Object>> replicated = List.copyOf(produced);
        cluster.replicas().forEach(replica -> replica.setCutOff(!replica.equals(survivor)));
        kafka.rebalance(partition -> survivor.index(), -1);
        for (int round = 0; round < 4; round++) {
            produce();
            consume(survivor);
            merge(survivor);
            submit(survivor, any(CHANGES.subList(2, CHANGES.size())));
            runTasks(survivor);
        }
        for (int round = 0; !hasReadAll(); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(50);
            consume(survivor);
        }
        survivor.wipe();
        cluster.replicas().forEach(replica -> replica.setCutOff(false));
        rowsSeen.clear();
        guarded(survivor, () -> start(survivor));
        for (int round = 0; round < 2; round++) {
            now = now.plusSeconds(31);
            for (Replica replica : cluster.replicas()) {
                duties.get(replica).node().committer().syncWithStore();
                duties.get(replica).replicator().repair();
                // RepairSimulation has the parts that heal.
                replica.node()
                        .transactions()
                        .commit(transaction -> transaction
                                .snapshot()
                                .below(StoreKey.UNDER_REPLICATED)
                                .forEach((key, entry) -> transaction.put(key, entry.beyondRepair())));
                LostPartReporter.report(replica.node().environment());
            }
        }

        Replica witness = any(cluster.replicas());
        RunningNode node = witness.node();
        List<Part> lost =
                storedParts().filter(part -> node.parts().isLost(part.file())).toList();
        node.transactions().commit(transaction -> lost.forEach(transaction::remove));
        LostPartReporter.report(node.environment());
        for (String target : TARGETS) {
            assertThat(witness.rows("SELECT topic, part, position FROM " + target))
                    .as(target)
                    .containsExactlyInAnyOrderElementsOf(replicated);
        }
        assertThat(witness.rows(
                        "SELECT topic, toUInt64(partition), toUInt64(arrayJoin(range(first_offset, last_offset + 1)))"
                                + " FROM system.kafka_gaps WHERE reason = 'lost_part' AND table = 'queue'"))
                .containsExactlyInAnyOrderElementsOf(produced.subList(replicated.size(), produced.size()));
        assertThat(stored(StoreKey.UNDER_REPLICATED.path(), UnderReplicatedPart.class))
                .isEmpty();
    }

    private void actAtRandom(Replica replica) {
        now = now.plusMillis(600);
        switch (random.nextInt(26)) {
            case 0, 1, 2 -> produce();
            case 3 -> kafka.rebalance(partition -> random.nextInt(3), random.nextInt(4));
            case 4, 5, 6, 7 -> replica.faults().arm(any(List.of(Faults.Fault.values())), random.nextInt(8));
            case 8 -> replica.setCutOff(random.nextBoolean());
            case 9 -> cluster.replicas().forEach(each -> each.setCutOff(false));
            case 10 -> destroy(replica);
            case 11, 12 -> merge(replica);
            case 13, 14 -> submit(replica, any(CHANGES));
            case 15, 16, 17 -> runTasks(replica);
            case 18, 19 -> keepHouse(replica);
            default -> consume(replica);
        }
    }

    /** A frozen node is not told that it has lost its partitions. */
    private void othersAct(Replica frozen, boolean takeOver) {
        List<Replica> others = cluster.replicas().stream()
                .filter(replica -> !replica.equals(frozen))
                .toList();
        Replica successor = any(others);
        if (takeOver) {
            kafka.rebalance(partition -> successor.index(), frozen.index());
        }
        for (int i = 0; i < 3; i++) {
            now = now.plusMillis(600);
            consume(successor);
            actAtRandom(any(others));
        }
    }

    private void produce() {
        for (int i = random.nextInt(4); i >= 0; i--) {
            PartitionId partition = any(SimulatedKafka.PARTITIONS);
            produced.add(List.of(
                    Bytes.of(partition.topic()), (long) partition.number(), kafka.produce(partition, "{\"n\":1}")));
        }
    }

    private void consume(Replica replica) {
        act(replica, own -> {
            TableConsumer consumer = consumers.computeIfAbsent(
                    replica, unused -> kafka.consumer(own.node(), replica.table("queue"), replica.index()));
            for (int i = 0; i < 2; i++) {
                consumer.step();
                now = now.plusMillis(600);
            }
        });
    }

    /** Any replica may try, so that only the commit keeps merges apart. */
    private void merge(Replica replica) {
        now = now.plus(Duration.ofMinutes(6));
        act(replica, own -> own.merger().mergeNext(replica.table(any(TARGETS)), Long.MAX_VALUE));
    }

    private void submit(Replica replica, String statement) {
        act(
                replica,
                own -> new DdlTaskSubmitter(
                                own.node().environment().context(own.node().latest(), Database.DEFAULT, SETTINGS))
                        .enter("c", statement.getBytes(UTF_8)));
    }

    private void runTasks(Replica replica) {
        act(replica, own -> {
            own.node().committer().syncWithStore();
            own.tasks().runDue();
        });
    }

    private void keepHouse(Replica replica) {
        act(replica, own -> {
            own.node().parts().cleaner().sweep();
            own.replicator().follow();
            own.replicator().repair();
        });
    }

    /** Damages a file or wipes the directory, unless that would take the last copy of a part. */
    private void destroy(Replica replica) {
        cluster.store().deliverLateCommits();
        List<Path> own = storedParts()
                .map(part -> file(replica, part))
                .filter(Files::exists)
                .toList();
        boolean spare = storedParts()
                .allMatch(part ->
                        cluster.replicas().stream().anyMatch(other -> !other.equals(replica) && hasWhole(other, part)));
        try {
            if (spare && !own.isEmpty() && random.nextBoolean()) {
                Path file =
                        own.stream().min(Comparator.comparing(Path::toString)).orElseThrow();
                destroyed.add(file);
                Files.write(file, new byte[3]);
            } else if (spare) {
                try (Stream<Path> files = Files.walk(replica.root())) {
                    files.forEach(destroyed::add);
                }
                replica.wipe();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void act(Replica replica, Consumer<Duties> action) {
        // A turn that its node failed to give up would otherwise be waited for, by the only thread.
        cluster.replicas().forEach(each -> {
            for (int i = 0; i < 2 && each.isRunning() && !each.isFrozen(); i++) {
                guarded(each, () -> each.node().transactions().locks().leases().removeEnded());
            }
        });
        guarded(replica, () -> {
            if (!replica.isRunning()) {
                start(replica);
            }
            action.accept(duties.get(replica));
        });
        checkSafety();
    }

    private void guarded(Replica replica, Runnable work) {
        try {
            work.run();
        } catch (Faults.PowerCut e) {
            replica.cutPower();
        } catch (PenstockException e) {
            assertThat(e.errorCode()).as(e.getMessage()).isIn(EXPECTED);
            if (!replica.isRunning()) {
                replica.close();
            }
        }
    }

    private void start(Replica replica) {
        consumers.remove(replica);
        replica.start();
        RunningNode node = replica.node();
        Merger merger = node.merger();
        replicasByHost.put(node.latest().hostId(), replica);
        duties.put(replica, new Duties(node, merger, node.replicator(), node.taskRunner()));
    }

    private void checkSafety() {
        for (Replica replica : cluster.replicas()) {
            if (replica.isRunning()
                    && replica.node()
                            .latest()
                            .catalog()
                            .find(new TableName(Database.DEFAULT, "cascaded"))
                            .isPresent()) {
                long count = replica.rowCount("direct");
                assertThat(replica.rowCount("cascaded"))
                        .as("the targets move together")
                        .isEqualTo(count);
                assertThat(count).as("no row goes away").isGreaterThanOrEqualTo(rowsSeen.getOrDefault(replica, 0L));
                rowsSeen.put(replica, count);
            }
        }
        storedParts()
                .forEach(part -> assertThat(part.holders().stream().map(replicasByHost::get))
                        .as("the holders of %s have it", part.name())
                        .allMatch(holder -> destroyed.contains(file(holder, part)) || hasWhole(holder, part)));
        stored("/tasks", DdlTask.class)
                .filter(task ->
                        task.statement().equals(INCREMENT) && !task.tables().isEmpty())
                .forEach(task -> increments.add(task.id()));
    }

    private void checkEveryMessageLandedOnce() {
        cluster.replicas().forEach(replica -> {
            replica.faults().arm(Faults.Fault.NONE, 0);
            replica.setCutOff(false);
        });
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        for (int round = 0; round < 2 || !hasCaughtUp(); round++) {
            assertThat(round).as("rounds to catch up").isLessThan(50);
            now = now.plusSeconds(6);
            cluster.replicas().forEach(this::runTasks);
            cluster.replicas().forEach(this::consume);
        }
        for (int round = 0; round < 4; round++) {
            now = now.plus(Duration.ofMinutes(11));
            cluster.replicas().forEach(this::keepHouse);
        }
        assertThat(stored(StoreKey.UNDER_REPLICATED.path(), UnderReplicatedPart.class))
                .isEmpty();
        assertThat(cluster.store().list(StagedCommits.ROOT)).as("batches").isEmpty();
        for (Replica replica : cluster.replicas()) {
            assertThat(replica.partFiles())
                    .as("files")
                    .containsExactlyInAnyOrderElementsOf(
                            storedParts().map(Part::file).toList());
            for (String target : TARGETS) {
                assertThat(replica.rows("SELECT topic, part, position FROM " + target))
                        .as(target)
                        .containsExactlyInAnyOrderElementsOf(produced);
            }
            assertThat(replica.rows("SELECT n FROM counter"))
                    .as("each mutation runs once")
                    .containsExactly(List.of((long) increments.size()));
        }
    }

    private boolean hasCaughtUp() {
        return stored("/tasks", DdlTask.class).allMatch(DdlTask::isFinished) && hasReadAll();
    }

    private boolean hasReadAll() {
        return kafka.ends().entrySet().stream().allMatch(end -> kafka.groupOffset(end.getKey()) == end.getValue());
    }

    private Stream<Part> storedParts() {
        return stored("/parts", Part.class);
    }

    private <T> Stream<T> stored(String root, Class<T> type) {
        return cluster.store().settled().list(root).stream().map(entry -> EntryCodec.decode(entry, type));
    }

    private static Path file(Replica replica, Part part) {
        return replica.root().resolve("parts/" + part.table() + "/" + part.id() + ".parquet");
    }

    private static boolean hasWhole(Replica replica, Part part) {
        return file(replica, part).toFile().length() == part.sizeBytes();
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public void close() {
        cluster.close();
    }
}
