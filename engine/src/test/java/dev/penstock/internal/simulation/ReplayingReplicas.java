package dev.penstock.internal.simulation;

import dev.penstock.internal.command.replay.RepairStarter;
import dev.penstock.internal.command.replay.ReplayRun;
import dev.penstock.internal.command.replay.ReplayScheduler;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Replicas that also run replays, a step at a time. */
abstract class ReplayingReplicas extends ReplicasSimulation {
    private final Map<Replica, Map<UUID, ReplayRun>> runs = new HashMap<>();

    ReplayingReplicas(long seed, Path root, PlanExecutor executor) throws IOException {
        super(seed, root, executor);
    }

    @Override
    void forget(Replica restarted) {
        runs.remove(restarted);
    }

    KafkaStreams streams(RunningNode node) {
        return new KafkaStreams(node.environment(), table -> kafka);
    }

    /** One step of each of the node's replays. */
    void advance(Replica replica) {
        act(replica, node -> {
            node.committer().syncWithStore();
            node.replicator().repair();
            new RepairStarter(node.environment()).startDue();
            ReplayScheduler.takeOverAbandoned(node.environment());
        });
        List<Replay> replays = replica.isRunning()
                ? Replay.running(replica.node().latest())
                        .sorted(Comparator.comparingLong(Replay::startMillis))
                        .toList()
                : List.of();
        for (Replay replay : replays) {
            act(replica, node -> {
                Optional<Duration> unused = runs.computeIfAbsent(replica, own -> new HashMap<>())
                        .computeIfAbsent(replay.id(), id -> new ReplayRun(id, node.environment(), streams(node)))
                        .step();
            });
        }
    }
}
