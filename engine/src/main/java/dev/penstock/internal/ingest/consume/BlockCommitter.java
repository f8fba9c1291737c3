package dev.penstock.internal.ingest.consume;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.block.MessageIndex;
import dev.penstock.internal.ingest.block.SealedBlock;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.ErrorMode;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.deadletter.DeadLetters;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.StageTimer;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.FailureKind;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Takes one block through the views and commits it with its positions. If a view fails on the data, the block is halved
 * until one message fails alone. That one becomes a dead letter or blocks its partition, and every range that passes is
 * committed. A block that needs too much memory, or too large a commit, is halved in the same way. A message that
 * does so alone is not blamed: it stalls its partition, and is tried again.
 */
record BlockCommitter(
        QueryEnvironment environment,
        KafkaTable table,
        SealedBlock block,
        AssignedPartitions assignment,
        ConsumerStatistics statistics) {
    /**
     * With a dead letter queue, a range this short is searched for all its bad messages first, and is then one commit.
     */
    private static final int LONGEST_SEARCHED_RANGE = 4096;

    /** Commits all that has been read. False if a commit was rejected, after which the positions must be read again. */
    boolean deliver() {
        try {
            return deliver(
                    block.allMessages(), assignment.all().toList(), table.errorMode() == ErrorMode.DEAD_LETTER_QUEUE);
        } catch (PenstockException e) {
            if (block.pipeline().isCurrentIn(environment.transactions().latest())) {
                throw e;
            }
            return false;
        }
    }

    /** The finished partitions have nothing left beyond these messages, so they move over the offsets that gave no rows. */
    private boolean deliver(int[] messages, Collection<AssignedPartition> finished, boolean searches) {
        try {
            return commit(messages, finished);
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            block.pipeline().requireCurrentIn(environment.transactions().latest());
            if (e instanceof DataException bad) {
                withPin(context -> block.requireCausedByMessages(bad, context));
            } else if (FailureKind.of(e) != FailureKind.INTERNAL) {
                throw e;
            }
            if (messages.length == 1 && block.index().rowCount(messages[0]) > 0) {
                return setAside(messages[0], e) && commit(new int[0], finished);
            }
            if (messages.length <= 1) {
                throw e;
            }
            int half = messages.length / 2;
            if (searches
                    && e instanceof DataException
                    && messages.length <= LONGEST_SEARCHED_RANGE
                    && markBadMessages(messages)) {
                return deliver(messages, finished, false);
            }
            return deliverRange(messages, 0, half, searches)
                    && deliverRange(messages, half, messages.length, searches)
                    && commit(new int[0], finished);
        }
    }

    private boolean setAside(int message, Throwable failure) {
        MessageIndex index = block.index();
        AssignedPartition owned = partitionOf(message);
        long offset = index.offset(message);
        if (owned.isSkipped(offset)
                || (failure instanceof DataException && table.errorMode() == ErrorMode.DEAD_LETTER_QUEUE)) {
            block.markDead(message, failure);
            return commit(new int[] {message}, List.of());
        }
        if (failure instanceof DataException bad) {
            owned.blockAtBadMessage(offset, index.timestampMillis(message), bad);
        } else {
            owned.stall(offset, index.timestampMillis(message), failure);
            statistics.failed(requireNonNull(owned.blockage()), failure);
        }
        return true;
    }

    /** False if the search met a failure that only halving gets past. */
    private boolean markBadMessages(int[] messages) {
        try {
            withPin(context -> block.markBadMessages(messages, context));
            return true;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            if (FailureKind.of(e) != FailureKind.INTERNAL) {
                throw e;
            }
            return false;
        }
    }

    private void withPin(Consumer<QueryContext> search) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            statistics
                    .stopwatch()
                    .run(StageTimer.Stage.VIEWS, () -> search.accept(environment.context(pin.snapshot())));
        }
    }

    /** Leaves out the messages that follow a blamed one in its partition. */
    private boolean deliverRange(int[] messages, int from, int to, boolean searches) {
        IntPredicate isRead =
                message -> block.index().offset(message) < partitionOf(message).nextOffset();
        return deliver(Arrays.stream(messages, from, to).filter(isRead).toArray(), List.of(), searches);
    }

    private boolean commit(int[] messages, Collection<AssignedPartition> finished) {
        Map<AssignedPartition, Move> moves = moves(messages);
        finished.stream()
                .filter(AssignedPartition::hasUncommitted)
                .forEach(owned -> moves.computeIfAbsent(owned, unused -> new Move()).offset = owned.nextOffset());
        if (moves.isEmpty()) {
            return true;
        }
        try (Snapshots.Pin pin = environment.transactions().pin();
                WriteBatch batch = batch(pin.snapshot())) {
            if (!block.pipeline().isCurrentIn(pin.snapshot())) {
                return false;
            }
            statistics.stopwatch().run(StageTimer.Stage.VIEWS, () -> block.forward(messages, batch));
            long rows = moves.values().stream().mapToLong(move -> move.rows).sum();
            int letters = block.index().hasAnomalies()
                    ? new DeadLetters(pin.snapshot())
                            .add(block, messages, environment.clock().instant(), batch)
                    : 0;
            batch.awaitLock(table.lockId());
            moves.keySet()
                    .forEach(owned -> batch.recordFirstOffset(
                            owned.partition().topic(),
                            owned.partition().number(),
                            new TopicOffset(
                                    owned.committed().offset(),
                                    owned.committed().topicId())));
            Stream<StoreKey<?>> guarded = block.pipeline().versions().keySet().stream();
            Consumer<Transaction> changes = transaction -> move(moves, messages.length > 0, transaction);
            Optional<Snapshot> committed = statistics.timeCommit(
                    rows, letters, () -> batch.commit(guarded, Optional.empty(), table.quorum(), changes));
            committed.ifPresent(snapshot -> moves.keySet().forEach(owned -> owned.moved(snapshot)));
            return committed.isPresent();
        }
    }

    private void move(Map<AssignedPartition, Move> moves, boolean hasMessages, Transaction transaction) {
        Map<OffsetRange, String> topicIds = new LinkedHashMap<>();
        moves.forEach((owned, move) -> {
            long first = owned.committed().offset();
            if (move.offset > first) {
                OffsetRange read = owned.partition().offsets(table.table().name(), first, move.offset - 1);
                transaction.recordOffsets(read);
                topicIds.put(read, owned.committed().topicId());
            }
            owned.move(transaction, move.offset, move.rows);
        });
        transaction.recordStreamed(part -> block.pipeline()
                .views()
                .leadingTo(part.table())
                // A sharding key may be random, so a replay could not tell which rows a shard's part had.
                .filter(leading -> !leading.isSharded())
                .map(ViewPipeline::route)
                .map(route -> topicIds.entrySet().stream()
                        .map(read -> new PartSourceOffsets.Messages(read.getKey(), read.getValue(), route))
                        .toList())
                .map(messages -> PartSourceOffsets.of(part, transaction.addedParts(), messages)));
        if (hasMessages) {
            StartDelay.endWithCommit(block.pipeline().views(), transaction);
        }
    }

    private WriteBatch batch(Snapshot snapshot) {
        return new WriteBatch(
                block.pipeline().views(),
                environment.context(snapshot),
                () -> block.pipeline()
                        .requireCurrentIn(environment.transactions().latest()),
                statistics.stopwatch());
    }

    private AssignedPartition partitionOf(int message) {
        return assignment.find(block.index().partition(message)).orElseThrow();
    }

    private Map<AssignedPartition, Move> moves(int[] messages) {
        MessageIndex index = block.index();
        Map<AssignedPartition, Move> moves = new LinkedHashMap<>();
        PartitionId current = null;
        Move move = new Move();
        for (int message : messages) {
            if (!index.partition(message).equals(current)) {
                current = index.partition(message);
                move = moves.computeIfAbsent(partitionOf(message), unused -> new Move());
            }
            move.offset = index.offset(message) + 1;
            move.rows += index.rowCount(message);
        }
        return moves;
    }

    /** Where a commit takes one position. */
    private static final class Move {
        private long offset;
        private long rows;
    }
}
