package dev.penstock.internal.ingest.consume;

import dev.penstock.PenstockException;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.block.SealedBlock;
import dev.penstock.internal.ingest.block.VersionedPipeline;
import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.client.TopicAccessException;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus.State;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.Backpressure;
import dev.penstock.internal.table.write.StageTimer;
import dev.penstock.spi.FailureKind;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of a Kafka table. It keeps polling through pauses and outages, so it keeps its partitions. Each of those is
 * in one state, and there are no other transitions:
 *
 * <pre>
 * assigned  to reading    its position is settled with Kafka, and sought
 * reading   to reading    a block is committed, and then its offsets are committed to Kafka
 * reading   to blocked    a message is bad, a batch is corrupt or the offset is gone; what came before it is still committed
 * blocked   to reading    a message that failed alone, perhaps through no fault of its own, is tried again
 * any       to assigned   a commit is rejected, an outage strikes, or the pipeline or a position changes: the open block is dropped
 * any       to assigned   Kafka refuses a topic: the open block is committed first, and the other topics start again
 * any       to gone       the group takes it away, or the consumer closes: the open block is committed first
 * </pre>
 *
 * Dropping a block is always safe, since a partition starts again from what the store holds.
 */
public final class TableConsumer implements AutoCloseable {
    /** Bounds how long DDL and shutdown wait to be noticed. */
    private static final Duration LONGEST_POLL = Duration.ofMillis(200);

    /** After so long with nothing to do, a consumer counts as idle, and may sleep between polls. */
    private static final Duration IDLE_AFTER = Duration.ofSeconds(10);

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    /** A node that has been without its store for this long leaves its partitions to the others. */
    private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(5);

    private final QueryEnvironment environment;
    private final KafkaTable table;
    private final KafkaCluster broker;
    private final int index;
    private final PollInterval polling;
    private final BlockBudget budget;
    private final ConsumerStatistics statistics;
    private final Countdown backoff;
    private final FlushTimer flushTimer;
    private final Countdown idleTimer;
    private final StartDelay startDelay;
    private final PipelinePlanner planner;
    private final LeaderEpochWatch leaderEpochs = new LeaderEpochWatch();
    private final AssignedPartitions assignment;
    private final MessageIntake intake;
    private @Nullable GroupConsumer member;
    private boolean joined;
    private long connectionChanges;

    /** Null while the pipeline cannot be planned, and then the planner says why. */
    private @Nullable OpenBlock block;

    private String outage = "";
    private volatile ConsumerStatus status = ConsumerStatus.UNUSED;

    public TableConsumer(
            QueryEnvironment environment,
            KafkaTable table,
            KafkaCluster broker,
            PositionSynchronizer positions,
            BlockBudget budget,
            PollInterval polling,
            int index) {

        this.environment = environment;
        this.table = table;
        this.broker = broker;
        this.budget = budget;
        this.polling = polling;
        this.index = index;

        this.statistics = new ConsumerStatistics(table.table().name().toString(), environment.clock());
        this.backoff = new Countdown(environment.clock());
        this.flushTimer = new FlushTimer(table.flushInterval(), environment.clock());
        this.planner = new PipelinePlanner(table.table(), statistics, environment.clock());
        this.idleTimer = new Countdown(environment.clock());
        this.startDelay = new StartDelay(table.table(), environment.clock());
        this.assignment = new AssignedPartitions(environment, table, broker, positions, statistics);
        this.intake = new MessageIntake(assignment, statistics, this::startTimersIfIdle, () -> {
            environment.backlog().report();
            flush();
        });
    }

    /** Any thread may ask. */
    public ConsumerStatus status() {
        return status;
    }

    /** Any thread may tell it what the topics hold. */
    public void updateMetadata(TopicMetadata metadata) {

        assignment.updateMetadata(metadata);
        leaderEpochs.note(metadata);
    }

    /** Polls once, and commits if a block is due. Returns how long to sleep before the next step. */
    public Duration step() {
        guarded(this::followCatalog);
        guarded(() -> {
            if (environment.transactions().outage().compareTo(LONGEST_OUTAGE) > 0) {
                dropBlock();
                leave();
            } else if (member == null && backoff.isOver()) {
                member = broker.join(index, polling, new Listener());
            }
        });
        GroupConsumer current = member;
        if (current != null) {
            guarded(this::checkPositions);
            guarded(() -> initializeAssigned(current));
            publish();
            guarded(() -> statistics.stopwatch().run(StageTimer.Stage.POLL, () -> poll(current)));
            guarded(this::flushIfDue);
            commitGroupOffsets(false);
            resetIdleTimerIfBusy(current);
        }
        publish();
        return pause();
    }

    private Duration pause() {
        if (member == null) {
            return LONGEST_POLL;
        }
        if (isIdle()) {
            return polling.untilNextPoll(environment.clock().instant());
        }
        return assignment.hasUncommitted() && assignment.areCaughtUp(member) ? flushTimer.fetchPause() : Duration.ZERO;
    }

    /** Connecting counts, since it takes many polls. */
    private void resetIdleTimerIfBusy(GroupConsumer current) {
        if (polling.idleSleep().isZero()) {
            return;
        }
        long changes = current.connectionChanges();
        if (!joined
                || awaitsViews()
                || !assignment.areComplete()
                || assignment.hasUncommitted()
                || changes != connectionChanges) {
            connectionChanges = changes;
            idleTimer.start(IDLE_AFTER);
        }
    }

    private boolean isIdle() {
        return !polling.idleSleep().isZero() && joined && idleTimer.isOver();
    }

    private void followCatalog() {
        Snapshot snapshot = environment.transactions().latest();
        if (!planner.isDue(snapshot)) {
            return;
        }
        try {
            QueryContext context = environment.context(snapshot);
            VersionedPipeline pipeline = planner.plan(context);
            if (!KafkaStorage.table(pipeline.views().table(), context)
                    .fingerprint()
                    .equals(table.fingerprint())) {
                // A new consumer will replace this one, which reads no more blocks under the old settings.
                dropBlock();
                block = null;
            } else if (block == null || !block.pipeline().versions().equals(pipeline.versions())) {
                dropBlock();
                block = new OpenBlock(table, pipeline, budget, context);
            }
            startDelay.follow(pipeline.views(), snapshot);
        } catch (PenstockException e) {
            if (block != null) {
                dropBlock();
            }
            block = null;
            planner.failed(e);
            // Only the user's own mistake has to wait for DDL.
            outage = e.kind() == FailureKind.USER || e.kind() == FailureKind.DATA ? "" : planner.error();
        }
    }

    private void checkPositions() {
        if (assignment.areOutdated()) {
            dropBlock();
        }
    }

    private void initializeAssigned(GroupConsumer current) {
        if (backoff.isOver() && assignment.initializeAssigned(current)) {
            // A backlog may be waiting, which the rare polls of an idle consumer would take long to read.
            idleTimer.start(IDLE_AFTER);
            // Committed before the partition shows as running, or a reset of the group to the same offset might be
            // overruled too.
            if (assignment.reading().anyMatch(owned -> owned.committed().overruled() != null)) {
                flush();
            }
        }
        assignment.resume(current);
    }

    private void poll(GroupConsumer current) {
        boolean flows = block != null && !block.pipeline().isStopped() && !awaitsViews() && backoff.isOver();
        try {
            leaderEpochs.requireUsableClient();
            current.fetchOnly(
                    flows
                            ? assignment
                                    .reading()
                                    .map(AssignedPartition::partition)
                                    .collect(Collectors.toSet())
                            : Set.of());
            Stream<Duration> waits = Stream.concat(Stream.of(LONGEST_POLL, backoff.remaining()), flushTimer.waits());
            if (isIdle()) {
                // The first takes the last fetch's answer, and the second sends the next.
                current.poll(Duration.ZERO);
                current.poll(Duration.ZERO);
            } else {
                current.poll(waits.filter(wait -> !wait.isZero())
                        .min(Comparator.naturalOrder())
                        .orElseThrow());
            }
            statistics.polled();
        } catch (TopicAccessException e) {
            if (assignment.deny(e.topics())) {
                flush();
                dropBlock();
            }
        } catch (PenstockException e) {
            // What was read is sound, and an error that keeps coming back must not keep it from landing.
            guarded(this::flush);
            // The client does not recover from every error, and a new one does.
            dropBlock();
            leave();
            throw e;
        }
        if (flows && !assignment.hasUncommitted() && assignment.areComplete() && assignment.areCaughtUp(current)) {
            outage = "";
            statistics.caughtUp();
            assignment
                    .reading()
                    .forEach(owned -> owned.waitingSince(environment.clock().millis()));
        }
    }

    private boolean awaitsViews() {
        return block != null
                && startDelay.isPending(
                        block.pipeline().views(), environment.transactions().latest());
    }

    private void startTimersIfIdle() {
        idleTimer.start(IDLE_AFTER);
        if (!assignment.hasUncommitted()) {
            flushTimer.start();
        }
    }

    private void flushIfDue() {
        if (member == null || !assignment.hasUncommitted()) {
            return;
        }
        boolean isBehind = flushTimer.hasLingered() && !assignment.areCaughtUp(member);
        if (isBehind) {
            environment.backlog().report();
        }
        if (flushTimer.isDue(isBehind)) {
            if (!isBehind) {
                flushTimer.startCommitPause(uploadsParts());
            }
            flush();
        }
    }

    private boolean uploadsParts() {
        return block != null
                && block.pipeline()
                        .views()
                        .tables()
                        .anyMatch(environment.parts().disks()::uploadsNewParts);
    }

    private void flush() {
        OpenBlock open = block;
        if (open == null || !assignment.hasUncommitted()) {
            return;
        }
        Map<AssignedPartition, Long> before =
                assignment.all().collect(Collectors.toMap(owned -> owned, AssignedPartition::nextOffset));
        statistics.decoded(open.messageBytes());
        List<UnknownKey> unknownKeys = open.takeUnknownKeys();
        if (assignment.haveReadRecreatedTopic() || !deliver(open)) {
            dropBlock();
            return;
        }
        outage = "";
        statistics.committed(unknownKeys);
        assignment
                .all()
                .filter(owned -> !Objects.equals(before.get(owned), owned.nextOffset()))
                .forEach(assignment::reportBlockage);
        backoff.start(Backpressure.delay(
                open.pipeline().views(), environment.transactions().latest()));
    }

    private boolean deliver(OpenBlock open) {
        try (SealedBlock sealed = open.seal()) {
            boolean committed = new BlockCommitter(environment, table, sealed, assignment, statistics).deliver();
            open.reuse(sealed);
            return committed;
        }
    }

    private void commitGroupOffsets(boolean isLastChance) {
        if (member != null) {
            assignment.commitGroupOffsets(member, isLastChance);
        }
    }

    private void dropBlock() {
        assignment.drop();
        if (block != null) {
            block.seal().close();
        }
    }

    private void leave() {
        GroupConsumer leaving = member;
        member = null;
        joined = false;
        assignment.unassign();
        if (leaving != null) {
            leaving.close();
        }
    }

    /** Whatever goes wrong here is no message's fault: the step is given up, and tried again after a pause. */
    private void guarded(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            recoverFrom(e);
        }
    }

    /** Also for whatever a step throws. */
    public void recoverFrom(Throwable failure) {
        assignment.drop();
        if (block != null) {
            block.release();
        }
        block = null;
        planner.forget();
        outage = failure instanceof PenstockException ? String.valueOf(failure.getMessage()) : failure.toString();
        statistics.failed(outage, failure);
        backoff.start(RETRY_PAUSE);
    }

    private void publish() {
        State state;
        String cause = outage;
        if (!outage.isEmpty()) {
            state = State.RETRYING;
        } else if (block == null) {
            state = planner.error().isEmpty() ? State.STARTING : State.WAITING;
            cause = planner.error();
        } else if (block.pipeline().isStopped()) {
            state = State.STOPPED;
        } else if (awaitsViews()) {
            state = State.AWAITING_VIEWS;
            cause = startDelay.explanation();
        } else {
            state = State.RUNNING;
        }
        status = new ConsumerStatus(
                planner.catalog(),
                member == null ? "" : member.id(),
                joined,
                assignment.statuses(state, cause),
                statistics.activity());
    }

    /** Commits the open block, and leaves the group. */
    @Override
    public void close() {
        guarded(this::finish);
        guarded(this::leave);
    }

    private void finish() {
        flush();
        commitGroupOffsets(true);
        dropBlock();
    }

    private final class Listener implements GroupConsumer.Listener {
        @Override
        public void assigned(Collection<PartitionId> partitions) {
            assignment.assign(partitions);
            joined = true;
        }

        @Override
        public void revoked(boolean lost) {
            guarded(lost ? TableConsumer.this::dropBlock : TableConsumer.this::finish);
            assignment.unassign();
            joined = false;
            statistics.revoked();
            publish();
        }

        @Override
        public void fetched(
                PartitionId partition, List<Message> messages, long nextOffset, @Nullable Integer leaderEpoch) {
            AssignedPartition owned = assignment.find(partition).orElse(null);
            OpenBlock open = block;
            if (owned != null && owned.isReading() && open != null) {
                owned.enterEpoch(leaderEpoch);
                guarded(() -> statistics
                        .stopwatch()
                        .run(StageTimer.Stage.DECODE, () -> intake.receiveFetched(owned, open, messages, nextOffset)));
            }
        }

        @Override
        public void outOfRange(PartitionId partition) {
            assignment.blockAtGap(partition);
        }

        @Override
        public void truncated(PartitionId partition, GroupConsumer.Divergence divergence) {
            assignment.blockAtTruncation(partition, divergence);
        }

        @Override
        public void corrupt(PartitionId partition, String cause) {
            assignment.blockAtCorruptBatch(partition, cause);
        }
    }
}
