package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.ALL_CONNECTION_TRIES_FAILED;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.spi.ErrorCode.NO_REPLICA_HAS_PART;
import static dev.penstock.spi.ErrorCode.S3_ERROR;
import static dev.penstock.spi.ErrorCode.TOO_FEW_LIVE_REPLICAS;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STATUS_OF_INSERT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.command.cluster.DdlTaskSubmitter;
import dev.penstock.internal.command.cluster.DdlWorker;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.TableLease;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Three replicas with a consumer each, which act one at a time on one thread, and start again after a power cut. */
abstract class ReplicasSimulation implements AutoCloseable {
    private static final Set<ErrorCode> EXPECTED = Set.of(
            CANNOT_WRITE_TO_FILE,
            UNKNOWN_STATUS_OF_INSERT,
            KEEPER_EXCEPTION,
            NO_REPLICA_HAS_PART,
            ALL_CONNECTION_TRIES_FAILED,
            TOO_FEW_LIVE_REPLICAS,
            S3_ERROR,
            ABORTED);
    private static final Settings SETTINGS =
            QuerySettings.defaults().with(Map.of(QuerySettings.KEEPER_OFFSETS.name(), "1"));
    final Random random;
    final SimulatedCluster cluster;
    final SimulatedKafka kafka = new SimulatedKafka(new Faults());

    private final Map<Replica, TableConsumer> consumers = new HashMap<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    ReplicasSimulation(long seed, Path root, PlanExecutor executor) throws IOException {
        this(seed, root, SimulatedCluster.ONE_SHARD, executor);
    }

    ReplicasSimulation(long seed, Path root, List<String> shards, PlanExecutor executor) throws IOException {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.cluster = new SimulatedCluster(root, shards, Defect.NONE, executor, () -> now, random, this::othersAct);
    }

    /** What the others do while one node stands still. */
    abstract void othersAct(Replica frozen, boolean takeOver);

    /** Drops what belonged to the node's last process. */
    abstract void forget(Replica restarted);

    DdlWorker taskRunner(RunningNode node) {
        return node.taskRunner();
    }

    void define(List<String> statements) {
        cluster.replicas().forEach(replica -> act(replica, unused -> {}));
        for (String statement : statements) {
            submit(cluster.replicas().get(0), statement);
            cluster.replicas().forEach(this::runTasks);
        }
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
    }

    void tick() {
        advance(Duration.ofSeconds(1));
    }

    void advance(Duration time) {
        now = now.plus(time);
    }

    void endFaults() {
        cluster.setFaulty(false);
        cluster.replicas().forEach(replica -> {
            replica.faults().arm(Faults.Fault.NONE, 0);
            replica.setCutOff(false);
        });
    }

    void consume(Replica replica) {
        kafka.produce(SimulatedKafka.PARTITIONS.get(replica.index()), "{\"n\":1}");
        poll(replica);
    }

    void poll(Replica replica) {
        act(replica, node -> {
            consumers
                    .computeIfAbsent(replica, unused -> kafka.consumer(node, replica.table("queue"), replica.index()))
                    .step();
        });
    }

    void submit(Replica replica, String statement) {
        act(
                replica,
                node -> new DdlTaskSubmitter(node.environment().context(node.latest(), Database.DEFAULT, SETTINGS))
                        .enter("c", statement.getBytes(UTF_8)));
    }

    void runTasks(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            taskRunner(node).runDue();
        });
    }

    void act(Replica replica, Consumer<RunningNode> action) {
        endTurns();
        guarded(replica, () -> {
            if (!replica.isRunning()) {
                consumers.remove(replica);
                forget(replica);
                replica.start();
            }
            action.accept(replica.node());
        });
    }

    /** A turn that its node failed to give up would otherwise be waited for, by the only thread. */
    void endTurns() {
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

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public void close() {
        cluster.close();
    }
}
