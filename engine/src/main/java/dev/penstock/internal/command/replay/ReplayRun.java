package dev.penstock.internal.command.replay;

import static dev.penstock.spi.ErrorCode.ABORTED;

import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.replay.ReplayInput;
import dev.penstock.internal.table.replay.ReplayWriter;
import dev.penstock.internal.table.write.PartWriter;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's work on a replay. All that it has done is in the store, so it can fail anywhere, and any node can go on.
 *
 * <pre>
 * waiting   to reading    no other replay writes to its targets: an attempt begins
 * reading   to reading    a round reads up to where the live views were when it began
 * reading   to waiting    a table or a view has changed, or what it has read has, or a part of its own is lost: its parts are thrown away
 * reading   to finished   a round was short: writers wait during one more, and one commit publishes everything
 * any       to failed     a check refuses, a view fails, or it is killed: its parts and its view are removed
 * </pre>
 */
public final class ReplayRun implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplayRun.class);

    /** After a round that was no longer, live ingest waits for about as long. */
    private static final Duration SHORT_ROUND = Duration.ofMillis(400);

    /** A replay that is no faster than live ingest has to make it wait in the end. */
    private static final int MOST_ROUNDS = 20;

    private static final int MOST_ATTEMPTS = 10;
    /** A commit that fails so often in a row has not just lost a race, so the replay shows why and slows down. */
    private static final int MOST_CONFLICTS = 50;

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);
    private static final Duration CONFLICT_PAUSE = Duration.ofMillis(20);

    private final StoreKey<Replay> key;
    private final QueryEnvironment environment;
    private final ReplayInputs.Topics topics;

    private @Nullable ReplayInputs inputs;
    private int rounds;
    private int conflicts;

    /** The environment serves the replay's job. */
    public ReplayRun(UUID id, QueryEnvironment environment, KafkaStreams streams) {
        this.key = StoreKey.REPLAYS.child(id);
        this.environment = environment;
        this.topics = streams::topicReplay;
    }

    /** Does one round. Returns how long to pause before the next, or nothing once this node has no more to do. */
    public Optional<Duration> step() {
        Snapshot latest = environment.transactions().latest();
        Optional<Replay> own = latest.get(key)
                .filter(replay -> replay.isRunning() && replay.host().equals(latest.hostId()));
        try {
            return own.map(replay -> advance(replay, latest));
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            environment.executor().requireNotCancelled();
            return Optional.of(recover(own.orElseThrow(), e));
        }
    }

    private Duration advance(Replay replay, Snapshot latest) {
        if (inputs == null || !inputs.plan().isCurrentIn(latest, replay)) {
            close();
            inputs = new ReplayInputs(replay, ReplayPlan.of(replay, environment.context(latest)), topics);
        }
        requireSameTable(replay, inputs.plan());
        Instant start = environment.clock().instant();
        if (!replay.progress().attempt().definitions().equals(inputs.plan().definitions())
                || replayedParts(inputs.plan(), latest)
                        .anyMatch(part -> environment.parts().isLost(part.file()))
                || !readRound(replay, inputs)) {
            begin(replay, inputs.plan());
        } else if (++rounds >= MOST_ROUNDS || environment.clock().instant().isBefore(start.plus(SHORT_ROUND))) {
            finish(inputs);
        }
        conflicts = 0;
        return Duration.ZERO;
    }

    /** A rebuild must not go on with another table that has come to bear the name, here or on a node that took it over. */
    private static void requireSameTable(Replay replay, ReplayPlan plan) {
        if (replay.kind() == Replay.Kind.REBUILD
                && !replay.progress().attempt().targets().contains(plan.table().id())) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_TABLE, "Table " + replay.table() + " was dropped or renamed during its rebuild");
        }
    }

    private static Stream<Part> replayedParts(ReplayPlan plan, Snapshot snapshot) {
        return plan.targetIds().stream().flatMap(table -> snapshot.replayedParts(table).stream());
    }

    private void begin(Replay seen, ReplayPlan plan) {
        rounds = 0;
        ReplayProgress.Attempt last = seen.progress().attempt();
        if (last.number() >= MOST_ATTEMPTS) {
            throw new PenstockException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "It began %d times, since its tables, its views or what it had read kept changing. Run it when they do not"
                            .formatted(MOST_ATTEMPTS));
        }
        if (!last.heldTargets().isEmpty()) {
            // It lets go first, or two replays whose targets have grown could wait for each other.
            environment.transactions().commitOrFail(transaction -> {
                Replay replay =
                        transaction.snapshot().get(key).filter(seen::equals).orElseThrow(Committer::changedMeanwhile);
                last.heldTargets().forEach(new LineageRecorder(transaction)::discardReplayed);
                transaction.put(
                        key, replay.with(ReplayProgress.queued(last.number(), plan.inputIds(), plan.targetIds())));
            });
            return;
        }
        environment.transactions().commitOrFail(transaction -> {
            Snapshot latest = transaction.snapshot();
            Replay replay = latest.get(key).filter(seen::equals).orElseThrow(Committer::changedMeanwhile);
            Replay.running(latest)
                    .filter(other ->
                            !Collections.disjoint(other.progress().attempt().heldTargets(), plan.targetIds()))
                    .findFirst()
                    .ifPresent(other -> {
                        throw waiting("It waits for " + other.statement());
                    });

            transaction.put(
                    key,
                    replay.with(ReplayProgress.starting(new ReplayProgress.Attempt(
                            last.number() + 1,
                            plan.definitions(),
                            plan.inputIds(),
                            plan.targetIds(),
                            environment.clock().millis()))));
        });
    }

    /** Returns false if the replay must start again. */
    private boolean readRound(Replay replay, ReplayInputs open) {
        Optional<List<ReplayInput.Backlog>> found = open.backlogs(replay);
        found.ifPresent(backlogs -> {
            open.check(replay, backlogs, environment.transactions().latest());
            long left = backlogs.stream().mapToLong(ReplayInput.Backlog::size).sum();
            ReplayWriter writer = writer(replay, replay.progress().counts().done() + left, open.plan());
            backlogs.forEach(backlog -> backlog.read(writer));
        });
        return found.isPresent();
    }

    private ReplayWriter writer(Replay replay, long total, ReplayPlan plan) {
        String partition = replay.partition();
        BiFunction<Table, Block, Block> filter = (table, rows) -> partition == null || !table.equals(plan.table())
                ? rows
                : new PartWriter(plan.context().storages().mergeTree(table).orElseThrow(), plan.context())
                        .rowsIn(partition, rows);
        return new ReplayWriter(replay, total, environment, filter, latest -> plan.isCurrentIn(latest, replay));
    }

    /** The lock only keeps the inputs from moving on. The commit checks for itself that they have not. */
    private void finish(ReplayInputs open) {
        ReplayPlan plan = open.plan();
        requireReady(stored(), plan, environment.transactions().latest());
        if (stored().kind() == Replay.Kind.REPAIR) {
            // What it reads lies in the past, so no writer has to wait.
            publishRepair(stored(), open);
            return;
        }
        try (TableLocks.TableLock lock = environment.transactions().lock(plan.inputIds())) {
            lock.closeToWriters();
            environment.transactions().settle();
            if (readRound(stored(), open)) {
                publish(stored(), open);
            }
        }
    }

    private void requireReady(Replay replay, ReplayPlan plan, Snapshot latest) {
        latest.hosts().stream()
                .filter(new ReplayReplicaChecks(replay, plan, latest)::awaitsView)
                .findFirst()
                .ifPresent(host -> {
                    throw waiting("It waits for " + host.name() + " to create the view");
                });
        boolean lacksCopies = replayedParts(plan, latest)
                .anyMatch(part ->
                        latest.get(StoreKey.underReplicated(part.file())).isPresent());
        if (lacksCopies) {
            throw waiting("It waits for another replica to copy its parts");
        }
    }

    private void publish(Replay seen, ReplayInputs open) {
        ReplayPlan plan = open.plan();
        QueryContext context = environment.context(environment.transactions().latest());
        Table gaps = BuiltInTable.GAPS.in(context.snapshot());
        try (WriteBatch batch = new WriteBatch(new ViewPipeline(gaps, List.of()), context)) {
            if (seen.kind() == Replay.Kind.POPULATE) {
                batch.insert(Block.ofRows(
                        gaps.storedFields(),
                        seen.progress().gaps().stream()
                                .map(gap -> BuiltInTable.gapRow(gap, "retention", context.now()))
                                .toList()));
            }
            Sets.difference(plan.targetIds(), plan.inputIds()).forEach(batch::awaitLock);
            environment.executor().requireNotCancelled();
            Committer.require(batch.commit(Stream.of(), Optional.empty(), 0, transaction -> {
                requireComplete(seen, open, transaction.snapshot());
                new ReplayEndCommits(seen, transaction, context).publish(plan);
            }));
        }
    }

    private void publishRepair(Replay seen, ReplayInputs open) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            requireComplete(seen, open, pin.snapshot());
            QueryContext context = environment.context(pin.snapshot());
            NewPart merged = LostPartRepair.of(seen, pin.snapshot()).mergeReplayed(context);
            Committer.require(environment
                    .transactions()
                    .commit(List.of(merged), ReplicationPolicy.EVERYWHERE, transaction -> {
                        requireComplete(seen, open, transaction.snapshot());
                        new ReplayEndCommits(seen, transaction, context).publishRepair(merged);
                    }));
        }
    }

    /** The check of the last commit: the replay has read exactly what it must, and nothing that it rests on has changed. */
    private void requireComplete(Replay seen, ReplayInputs open, Snapshot latest) {
        Replay replay = writer(seen, 0, open.plan()).requireSameAttempt(latest);
        if (!replay.equals(seen) || !open.areExhausted(replay.progress(), latest)) {
            throw Committer.changedMeanwhile();
        }
        requireReady(replay, open.plan(), latest);
        open.check(replay, List.of(), latest);
    }

    private Replay stored() {
        return environment
                .transactions()
                .latest()
                .get(key)
                .filter(Replay::isRunning)
                .orElseThrow(Committer::changedMeanwhile);
    }

    private static PenstockException waiting(String reason) {
        return new PenstockException(FailureKind.OUTAGE, ABORTED, reason, null);
    }

    /** An error under definitions that have changed since says nothing about the new ones. */
    private Duration recover(Replay replay, Throwable failure) {
        FailureKind kind = FailureKind.of(failure);
        boolean isOutdated = inputs != null
                && !inputs.plan().isCurrentIn(environment.transactions().latest(), replay);
        String error = failure instanceof PenstockException ? String.valueOf(failure.getMessage()) : failure.toString();
        if (isOutdated || (kind == FailureKind.TRANSIENT && ++conflicts < MOST_CONFLICTS)) {
            return CONFLICT_PAUSE;
        }
        if (kind == FailureKind.TRANSIENT || kind == FailureKind.OUTAGE || kind == FailureKind.INTERRUPTED) {
            environment
                    .transactions()
                    .commit(transaction -> transaction
                            .snapshot()
                            .get(key)
                            .filter(stored -> stored.isRunning()
                                    && !stored.status().error().equals(error))
                            .ifPresent(stored -> transaction.put(key, stored.with(new Replay.Status(0, null, error)))));
            return RETRY_PAUSE;
        }
        LOG.warn("{} has failed: {}", replay.statement(), error, kind == FailureKind.INTERNAL ? failure : null);
        ReplayCommands.discard(
                key,
                failure instanceof PenstockException known ? known.errorCode() : ErrorCode.LOGICAL_ERROR,
                error,
                environment);
        return Duration.ZERO;
    }

    @Override
    public void close() {
        ReplayInputs open = inputs;
        inputs = null;
        if (open != null) {
            open.close();
        }
    }
}
