package dev.penstock.internal.command.replay;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.command.alter.PartitionFilter;
import dev.penstock.internal.command.define.CreateCommand;
import dev.penstock.internal.exec.job.RunningPlan;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.DdlTaskContext;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.RowsAndBytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The statements that enter a replay in the store. Each then waits for its end, but the replay goes on if the client leaves. */
public record ReplayCommands(KafkaStreams streams, QueryContext context) {
    private static final Duration PAUSE = Duration.ofMillis(20);

    /** A view with an inner table over a stored table is not among these: the commit that creates it also fills it. */
    public boolean needsReplay(Statement.Create create) {
        return create.populates()
                && create.definition() instanceof Definition.ViewDefinition view
                && (view.target() != null
                        || view.query()
                                .firstTable()
                                .flatMap(context::find)
                                .filter(source -> context.storages().has(source, Storage.Feature.STREAMING))
                                .isPresent());
    }

    public void populate(Statement.Create create) {
        if (create.ifExists() == Statement.IfExists.REPLACE
                && context.find(create.name()).isPresent()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "POPULATE cannot replace a view, whose rows it would repeat. Use MODIFY QUERY, and then SYSTEM REBUILD TABLE");
        }
        CreateCommand creation = new CreateCommand(create, context);
        if (creation.tables().isEmpty()) {
            return;
        }
        Table view = creation.tables().get(creation.tables().size() - 1).withDormant(true);
        UUID task = task();
        Replay draft = replay(UUID.randomUUID(), Replay.Kind.POPULATE, view.name(), null, false);
        ReplayPlan plan =
                ReplayPlan.of(draft, context.assuming(creation.tables()).assuming(List.of(view)));
        requireRightsToPast(plan);
        Replay replay = replay(sharedId(plan, task), Replay.Kind.POPULATE, view.name(), null, false)
                .with(plan.queued());
        context.transactions().commitOrFail(transaction -> {
            creation.addPopulating(transaction);
            enter(replay, plan, transaction);
        });
        // A node runs the statements of ON CLUSTER one by one, so there the statement that gave it waits instead.
        if (task == null) {
            await(replay.key());
        }
    }

    /** The right to read a Null table gives only its future rows. Its past lies in the tables that feed it. */
    private void requireRightsToPast(ReplayPlan plan) {
        Principal user = context.access().holder();
        for (ViewPipeline input : plan.inputs()) {
            if (plan.kafka(input).isPresent()) {
                user.require(Grant.of(Privilege.READ, Privilege.KAFKA));
            }
            if (!plan.table().source().equals(Optional.of(input.table().name()))) {
                user.requireWhole(input.table().name());
            }
        }
    }

    private @Nullable UUID task() {
        return context.transactions().ddlTask().map(DdlTaskContext::statement).orElse(null);
    }

    private void enter(Replay replay, ReplayPlan plan, Transaction transaction) {
        Snapshot latest = transaction.snapshot();
        Optional<Replay> entered = latest.get(replay.key());
        if (entered.isEmpty()) {
            new ReplayReplicaChecks(replay, plan, latest).requireSameTables();
            // A view of this name has been dropped while it was filled, and its replay has yet to notice.
            Replay.running(latest)
                    .filter(other -> other.kind() == Replay.Kind.POPULATE
                            && other.table().equals(replay.table())
                            && other.host().equals(replay.host()))
                    .forEach(other -> new ReplayEndCommits(other, transaction, context)
                            .discardKeepingViews(ErrorCode.ABORTED, "The view was dropped"));
            transaction.put(replay.key(), replay);
        } else if (!entered.get().isRunning()) {
            throw new PenstockException(
                    ErrorCode.ABORTED,
                    "POPULATE has failed on another node: "
                            + entered.get().status().error());
        }
    }

    /** The nodes that create a view ON CLUSTER share one replay, if they share what it reads and writes. */
    static UUID sharedId(ReplayPlan plan, @Nullable UUID task) {
        return task == null
                ? UUID.randomUUID()
                : UUID.nameUUIDFromBytes((task + " " + new TreeSet<>(plan.inputIds()) + new TreeSet<>(plan.targetIds()))
                        .getBytes(UTF_8));
    }

    public void rebuild(Statement.RebuildTable rebuild) {
        await(enter(rebuild));
    }

    /** Checks what it can before any message is read. */
    public StoreKey<Replay> enter(Statement.RebuildTable rebuild) {
        Table table = context.catalog().storage(context.table(rebuild.table()));
        TableName name = Database.requireWritable(table.name());
        ReplayPlan.requireRebuildable(table, context);
        String partition = partitionId(rebuild.partition(), table);
        Replay draft = replay(UUID.randomUUID(), Replay.Kind.REBUILD, name, partition, rebuild.forced());
        ReplayPlan plan = ReplayPlan.of(draft, context.environment().context(context.snapshot()));
        Replay replay = draft.with(plan.queued());
        try (ReplayInputs inputs = new ReplayInputs(replay, plan, streams::topicReplay)) {
            inputs.check(replay, inputs.backlogs(replay).orElseThrow(), context.snapshot());
        }
        context.transactions().commitOrFail(transaction -> transaction.put(replay.key(), replay));
        return replay.key();
    }

    private @Nullable String partitionId(Alteration.Parts partition, Table table) {
        if (partition instanceof Alteration.Parts.OfValue given) {
            return PartitionFilter.id(given.value(), table, context);
        }
        return partition instanceof Alteration.Parts.OfId given ? given.id() : null;
    }

    private Replay replay(UUID id, Replay.Kind kind, TableName table, @Nullable String partition, boolean forced) {
        return new Replay(
                id,
                kind,
                table,
                partition,
                List.of(),
                forced,
                task(),
                context.clock().millis(),
                context.snapshot().hostId(),
                ReplayProgress.queued(0, Set.of(), Set.of()),
                Replay.Status.RUNNING);
    }

    /** For a statement that was given ON CLUSTER, once all nodes have run it. */
    public void awaitThoseOfTask() {
        Snapshot latest = context.transactions().latest();
        context.job()
                .task()
                .filter(task -> latest.get(StoreKey.TASKS.child(task))
                        .map(DdlTask::isFinished)
                        .orElse(true))
                .ifPresent(task -> awaitAll(latest.below(StoreKey.REPLAYS).values().stream()
                        .filter(replay -> task.equals(replay.task()))
                        .toList()));
    }

    /** It goes on after a failure, so that a KILL reaches all of them. */
    private void awaitAll(List<Replay> replays) {
        List<PenstockException> failures = new ArrayList<>();
        for (Replay replay : replays) {
            try {
                await(replay.key());
            } catch (PenstockException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private void await(StoreKey<Replay> key) {
        Supplier<Replay> stored = () -> context.transactions().latest().get(key).orElseThrow();
        RunningPlan progress = new ShownProgress(stored);
        context.job().begin(progress);
        try {
            while (stored.get().isRunning()) {
                context.job().pause(PAUSE);
            }
        } catch (PenstockException e) {
            if (e.errorCode() != QUERY_WAS_CANCELLED) {
                throw new PenstockException(
                        e.errorCode(), e.getMessage() + ". The work goes on, and system.replays shows it", e);
            }
            discard(key, e.errorCode(), e.getMessage(), context.environment());
        } finally {
            context.job().end(progress);
        }
        Replay.Status end = stored.get().status();
        if (end.code() != null) {
            throw new PenstockException(end.code(), end.error());
        }
    }

    /** Ends a replay that is still running, and leaves nothing of it. */
    static void discard(StoreKey<Replay> key, ErrorCode code, String error, QueryEnvironment environment) {
        environment
                .transactions()
                .commitOrFail(transaction -> transaction
                        .snapshot()
                        .get(key)
                        .filter(Replay::isRunning)
                        .ifPresent(replay -> new ReplayEndCommits(
                                        replay, transaction, environment.context(transaction.snapshot()))
                                .discard(code, error)));
    }

    /** Lets a client see the replay's progress as its statement's. */
    private record ShownProgress(Supplier<Replay> replay) implements RunningPlan {
        @Override
        public RowsAndBytes source() {
            return new RowsAndBytes(replay.get().progress().counts().total(), 0);
        }

        @Override
        public double progress() {
            return replay.get().progress().counts().share();
        }

        @Override
        public void interrupt() {}
    }
}
