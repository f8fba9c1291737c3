package dev.penstock.internal.ingest.replay;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.block.MessageIndex;
import dev.penstock.internal.ingest.block.MessageIndex.Handling;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.block.SealedBlock;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.client.TopicReader;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.deadletter.DeadLetterOffsets;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.replay.ReplayWriter;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Predicate;

/** One thread of a replay. It takes ranges of offsets through the views, and commits them block by block. It writes no dead letters. */
final class RangeReplayer implements AutoCloseable {
    /**
     * What lies between a replay's offset in a partition and the consumers' position.
     *
     * @param ranges the offsets among them that are to be read
     */
    record Unread(
            PartitionId partition,
            long from,
            List<OffsetRange> gaps,
            List<TopicMetadata.Range> ranges,
            TopicOffset to) {}

    /** Where the next commit takes the replay's offset in one partition. */
    private record Move(Unread unread, long from, long to) {}

    private final KafkaTable table;
    private final OpenBlock block;
    private final TopicReader reader;
    private final DeadLetterOffsets letters;

    private final List<Move> moves = new ArrayList<>();
    private long undecoded;

    RangeReplayer(KafkaTable table, OpenBlock block, TopicReader reader, DeadLetterOffsets letters) {
        this.table = table;
        this.block = block;
        this.reader = reader;
        this.letters = letters;
    }

    static String progressKey(KafkaTable table, PartitionId partition) {
        return table.table().name() + " " + TopicOffset.key(partition.topic(), partition.number());
    }

    /** Takes partitions until there are none left. After a failure it leaves none for the other threads. */
    void read(Queue<Unread> partitions, ReplayWriter writer) {
        try {
            for (Unread next = partitions.poll(); next != null; next = partitions.poll()) {
                read(next, writer);
            }
            commit(writer);
        } catch (RuntimeException | Error e) {
            partitions.clear();
            block.clear();
            moves.clear();
            undecoded = 0;
            throw e;
        }
    }

    private void read(Unread unread, ReplayWriter writer) {
        PartitionId partition = unread.partition();
        Predicate<Message> isLetter = letters.in(partition);
        long committed = unread.from();
        for (TopicMetadata.Range range : unread.ranges()) {
            for (Iterator<Message> messages = reader.read(partition, range); messages.hasNext(); ) {
                Message message = messages.next();
                if (!isLetter.test(message) && add(partition, message, writer.replay())) {
                    moves.add(new Move(unread, committed, message.offset() + 1));
                    committed = message.offset() + 1;
                    commit(writer);
                }
            }
        }
        moves.add(new Move(unread, committed, unread.to().offset()));
    }

    /** Returns whether the block is full. */
    private boolean add(PartitionId partition, Message message, Replay replay) {
        try {
            return block.add(partition, message, false);
        } catch (DataException e) {
            skip(partition, message.offset(), e.getMessage(), replay);
            return false;
        }
    }

    /** A message that is no dead letter may have decoded under an earlier definition, and then the table has its rows. */
    private void skip(PartitionId partition, long offset, String error, Replay replay) {
        if (replay.kind() == Replay.Kind.REBUILD && !replay.forced()) {
            throw new PenstockException(
                    ErrorCode.QUERY_NOT_ALLOWED,
                    "%s, offset %d does not decode, and is not among the dead letters: %s. Mend %s, or add FORCE to leave such messages out"
                            .formatted(partition, offset, error, table.table().name()));
        }
        undecoded++;
    }

    private void commit(ReplayWriter writer) {
        if (moves.isEmpty()) {
            return;
        }
        try (SealedBlock sealed = block.seal();
                Snapshots.Pin pin = writer.environment().transactions().pin();
                WriteBatch batch = writer.batch(sealed.pipeline().views(), pin.snapshot())) {
            MessageIndex index = sealed.index();
            for (int message = 0; index.hasAnomalies() && message < index.size(); message++) {
                if (index.is(message, Handling.DEAD)) {
                    skip(
                            index.partition(message),
                            index.offset(message),
                            index.anomalyOf(message).orElseThrow().error(),
                            writer.replay());
                }
            }
            try {
                sealed.forward(sealed.allMessages(), batch);
            } catch (DataException e) {
                throw blamed(sealed, e, writer.environment().context(pin.snapshot()));
            }
            long read = 0;
            for (Move move : moves) {
                PartitionId partition = move.unread().partition();
                List<TopicMetadata.Range> ranges = rangesOf(move);
                read += ranges.stream()
                        .mapToLong(range -> range.end() - range.start())
                        .sum();
                ranges.forEach(range -> batch.recordFirstOffset(
                        partition.topic(),
                        partition.number(),
                        new TopicOffset(range.start(), move.unread().to().topicId())));
            }
            writer.commit(batch, read, undecoded, (progress, latest) -> advanced(progress));
            block.reuse(sealed);
        }
        moves.clear();
        undecoded = 0;
    }

    private static List<TopicMetadata.Range> rangesOf(Move move) {
        return move.unread().ranges().stream()
                .map(range ->
                        new TopicMetadata.Range(Math.max(range.start(), move.from()), Math.min(range.end(), move.to())))
                .filter(range -> range.start() < range.end())
                .toList();
    }

    private Optional<ReplayProgress> advanced(ReplayProgress stored) {
        ReplayProgress progress = stored;
        for (Move move : moves) {
            Unread unread = move.unread();
            String key = progressKey(table, unread.partition());
            if (progress.offsetOf(key).offset() != move.from()) {
                return Optional.empty();
            }
            progress = progress.withOffset(
                            key, new TopicOffset(move.to(), unread.to().topicId()))
                    .withGaps(move.from() == unread.from() ? unread.gaps() : List.of());
        }
        return Optional.of(progress);
    }

    /** Halves the block until one message fails alone, and names that. */
    private static DataException blamed(SealedBlock sealed, DataException failure, QueryContext context) {
        int[] messages = sealed.allMessages();
        while (messages.length > 1) {
            int[] first = Arrays.copyOf(messages, messages.length / 2);
            messages = errorOf(sealed, first, context).isPresent()
                    ? first
                    : Arrays.copyOfRange(messages, first.length, messages.length);
        }
        int message = messages[0];
        return errorOf(sealed, messages, context)
                .map(error -> new DataException(
                        error.errorCode(),
                        "%s, offset %d: %s. Change the view so that it takes this message, or filters it out"
                                .formatted(
                                        sealed.index().partition(message),
                                        sealed.index().offset(message),
                                        error.getMessage())))
                .orElse(failure);
    }

    private static Optional<DataException> errorOf(SealedBlock sealed, int[] messages, QueryContext context) {
        try (WriteBatch trial = WriteBatch.rehearsal(sealed.pipeline().views(), context)) {
            sealed.forward(messages, trial);
            return Optional.empty();
        } catch (DataException e) {
            return Optional.of(e);
        }
    }

    @Override
    public void close() {
        block.release();
        reader.close();
    }
}
