package dev.penstock.internal.command.replay;

import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ClientConnection;
import dev.penstock.spi.User;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs this node's replays, each on a thread of its own, and takes over those of nodes that are down. */
public final class ReplayScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(ReplayScheduler.class);
    private static final Duration KEPT_AFTER_END = Duration.ofDays(1);
    private static final int MOST_AT_ONCE = 4;

    private final QueryEnvironment environment;
    private final KafkaStreams streams;
    private final RunningQueries jobs;
    private final Set<UUID> running = ConcurrentHashMap.newKeySet();

    public ReplayScheduler(QueryEnvironment environment, KafkaStreams streams, RunningQueries jobs) {
        this.environment = environment;
        this.streams = streams;
        this.jobs = jobs;
    }

    /** The oldest come first. One that holds its targets starts even beyond the limit, since those that run may wait for it. */
    public void startDue() {
        Snapshot latest = environment.transactions().latest();
        if (!environment.transactions().outage().isZero()) {
            return;
        }
        takeOverAbandoned(environment);
        for (Replay replay : latest.below(StoreKey.REPLAYS).values().stream()
                .sorted(Comparator.comparingLong(Replay::startMillis))
                .toList()) {
            if (!replay.isRunning()) {
                if (environment.clock().millis() - replay.status().endMillis() > KEPT_AFTER_END.toMillis()) {
                    environment.transactions().commit(transaction -> transaction.remove(replay.key()));
                }
            } else if (replay.host().equals(latest.hostId())
                    && (running.size() < MOST_AT_ONCE
                            || !replay.progress().attempt().heldTargets().isEmpty())
                    && running.add(replay.id())) {
                start(replay);
            }
        }
    }

    /** Once a replay's node has been dropped, any node takes it, if only to find that its tables are gone. */
    public static void takeOverAbandoned(QueryEnvironment environment) {
        Snapshot latest = environment.transactions().latest();
        Replay.running(latest)
                .filter(replay -> !replay.host().equals(latest.hostId()))
                .filter(replay -> latest.get(StoreKey.HOSTS.child(replay.host()))
                        .map(owner -> !environment.transactions().isLive(owner)
                                && canGoOn(replay, environment.context(latest)))
                        .orElse(true))
                .forEach(replay -> environment
                        .transactions()
                        .commit(transaction -> transaction.put(
                                replay.key(), latest.version(replay.key()), replay.withHost(latest.hostId()))));
    }

    private static boolean canGoOn(Replay replay, QueryContext context) {
        try {
            ReplayPlan plan = ReplayPlan.of(replay, context);
            ReplayProgress.Attempt attempt = replay.progress().attempt();
            return plan.targetIds().equals(attempt.targets()) && plan.inputIds().equals(attempt.inputs());
        } catch (PenstockException e) {
            return false;
        }
    }

    private void start(Replay replay) {
        Caller caller = new Caller(User.DEFAULT, replay.id().toString(), ClientConnection.LOCAL);
        QueryJob job = new QueryJob(
                caller, replay::statement, replay.table().requireDatabase(), QuerySettings.defaults(), false);
        job.markCaughtUp();
        Threads.daemon("penstock-replay", () -> {
                    try {
                        jobs.runAdmitted(job, () -> run(replay, job));
                    } catch (RuntimeException e) {
                        LOG.debug("{} will be taken up again", replay.statement(), e);
                    } finally {
                        running.remove(replay.id());
                    }
                })
                .start();
    }

    private void run(Replay replay, QueryJob job) {
        try (ReplayRun run = new ReplayRun(replay.id(), environment.serving(job), streams)) {
            for (Optional<Duration> pause = run.step(); pause.isPresent(); pause = run.step()) {
                job.pause(pause.get());
            }
        } catch (PenstockException e) {
            if (e.errorCode() != QUERY_WAS_CANCELLED) {
                throw e;
            }
            ReplayCommands.discard(replay.key(), e.errorCode(), e.getMessage(), environment);
        }
    }
}
