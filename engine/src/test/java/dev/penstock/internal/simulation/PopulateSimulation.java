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
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.command.cluster.DdlTaskSubmitter;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableLease;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Three replicas create views with POPULATE, between the writing and the commit of INSERTs and beside their consumers. */
final class PopulateSimulation implements AutoCloseable {
    private static final List<String> DEFINITIONS = List.of(
            "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'JSONEachRow')"
                    + " SETTINGS kafka_max_block_size = 4, kafka_keeper_path = '/queue', kafka_replica_name = '{replica}'",
            "CREATE TABLE source ON CLUSTER c (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id",
            "CREATE TABLE everywhere ON CLUSTER c (id UInt64) ENGINE = Distributed(c, default, source)",
            "CREATE MATERIALIZED VIEW feed ON CLUSTER c TO everywhere AS SELECT cityHash64(_topic, _partition, _offset) AS id FROM queue");
    private static final Set<ErrorCode> EXPECTED = Set.of(
            CANNOT_WRITE_TO_FILE,
            UNKNOWN_STATUS_OF_INSERT,
            KEEPER_EXCEPTION,
            NO_REPLICA_HAS_PART,
            TOO_FEW_LIVE_REPLICAS,
            ABORTED);
    private static final Settings SETTINGS =
            QuerySettings.defaults().with(Map.of(QuerySettings.KEEPER_OFFSETS.name(), "1"));
    private static final int MOST_VIEWS = 4;

    private final Random random;
    private final SimulatedCluster cluster;
    private final SimulatedKafka kafka = new SimulatedKafka(new Faults());
    private final Map<Replica, TableConsumer> consumers = new HashMap<>();
    private final Map<Replica, WriteBatch> inserts = new HashMap<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private long lastId;
    private int viewCount;

    PopulateSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.cluster = new SimulatedCluster(root, Defect.NONE, executor, () -> now, random, this::othersAct);
    }

    void run(int actions) {
        cluster.replicas().forEach(replica -> act(replica, unused -> {}));
        for (String definition : DEFINITIONS) {
            submit(cluster.replicas().get(0), definition);
            cluster.replicas().forEach(this::runTasks);
        }
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        cluster.setFaulty(true);
        for (int action = 0; action < actions; action++) {
            actAtRandom(any(cluster.replicas()));
        }
        cluster.setFaulty(false);
        cluster.replicas().forEach(replica -> {
            replica.faults().arm(Faults.Fault.NONE, 0);
            replica.setCutOff(false);
        });
        cluster.replicas().forEach(this::insert);
        createView(cluster.replicas().get(0));
        for (int round = 0; round <= MOST_VIEWS + 1; round++) {
            cluster.replicas().forEach(this::runTasks);
        }
        cluster.replicas().forEach(this::insert);
        cluster.replicas().forEach(this::checkViews);
    }

    private void actAtRandom(Replica replica) {
        now = now.plusSeconds(1);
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

    private void othersAct(Replica frozen, boolean takeOver) {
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

    private void consume(Replica replica) {
        kafka.produce(SimulatedKafka.PARTITIONS.get(replica.index()), "{\"n\":1}");
        act(replica, node -> {
            consumers
                    .computeIfAbsent(replica, unused -> kafka.consumer(node, replica.table("queue"), replica.index()))
                    .step();
        });
    }

    private void submit(Replica replica, String statement) {
        act(
                replica,
                node -> new DdlTaskSubmitter(node.environment().context(node.latest(), Database.DEFAULT, SETTINGS))
                        .enter("c", statement.getBytes(UTF_8)));
    }

    private void runTasks(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            node.taskRunner().runDue();
        });
    }

    private void act(Replica replica, Consumer<RunningNode> action) {
        endTurns();
        guarded(replica, () -> {
            if (!replica.isRunning()) {
                consumers.remove(replica);
                inserts.remove(replica);
                replica.start();
            }
            action.accept(replica.node());
        });
    }

    /** A turn that its node failed to give up would otherwise be waited for, by the only thread. */
    private void endTurns() {
        cluster.store().deliverLateCommits();
        for (Replica each : cluster.replicas()) {
            while (each.isRunning() && !each.isFrozen() && !each.isCutOff() && hasTurn(each)) {
                guarded(each, () -> {
                    each.node().committer().syncWithStore();
                    each.node().transactions().locks().leases().removeEnded();
                });
            }
        }
    }

    private boolean hasTurn(Replica replica) {
        return cluster.store().list(StoreKey.LEASES.path()).stream()
                .anyMatch(entry -> EntryCodec.decode(entry, TableLease.class)
                        .host()
                        .equals(replica.node().latest().hostId()));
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

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public void close() {
        cluster.close();
    }
}
