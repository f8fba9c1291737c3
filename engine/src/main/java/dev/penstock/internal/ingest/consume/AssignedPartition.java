package dev.penstock.internal.ingest.consume;

import com.google.common.collect.Comparators;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One partition that a consumer reads: its stored position, how far the consumer has read beyond that, and what blocks
 * it. The consumer initializes it by reading the position and its version from the store. Its commits check that
 * version, so they are rejected once another owner or a SEEK has changed the position.
 */
final class AssignedPartition {
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

    /** Each try of a message that stalls may exhaust the memory that all tables share. */
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private final TableName table;
    private final PartitionId partition;
    private final StoreKey<PartitionPosition> key;
    private PartitionPosition committed;
    private long version;
    private long nextOffset;
    private final LeaderEpochs epochs;
    private long groupOffset;
    private PartitionPosition.@Nullable Blockage blockage;

    /** No message beyond the position is older than this, as far as is known. */
    private long waitingSinceMillis;

    /** The offset of a message that was being decoded during an internal failure. It gets a block of its own. */
    private long isolatedOffset = -1;

    /** Why that message failed in its own block. The text stays while the message is retried. */
    private @Nullable String stall;

    private Duration pause = FIRST_PAUSE;
    private final Countdown retry;

    AssignedPartition(
            TableName table,
            PartitionId partition,
            StoreKey<PartitionPosition> key,
            Snapshot snapshot,
            InstantSource clock) {
        this.table = table;
        this.partition = partition;
        this.key = key;
        this.committed = snapshot.get(key).orElseThrow();
        this.version = snapshot.version(key);
        this.nextOffset = committed.offset();
        this.groupOffset = committed.offset();
        this.waitingSinceMillis = clock.millis();
        this.retry = new Countdown(clock);
        this.epochs = new LeaderEpochs(committed.epoch());
    }

    PartitionId partition() {
        return partition;
    }

    StoreKey<PartitionPosition> key() {
        return key;
    }

    PartitionPosition committed() {
        return committed;
    }

    /** Everything before this offset is committed or in the open block. */
    long nextOffset() {
        return nextOffset;
    }

    void advanceTo(long offset) {
        nextOffset = offset;
    }

    /** What is read from the next offset on was written in this leader epoch. */
    void enterEpoch(@Nullable Integer leaderEpoch) {
        epochs.readFrom(nextOffset, leaderEpoch);
    }

    /** Has the member fetch from the next offset, once Kafka has confirmed that the partition was not truncated before it. */
    void seek(GroupConsumer member) {
        member.seek(
                partition,
                nextOffset,
                isBlockedBy(PartitionPosition.Cause.TOPIC_RECREATED) ? null : epochs.before(nextOffset));
    }

    /**
     * Whether the stored position needs a commit: messages have been read, a blockage is new, or the position still
     * names a group offset that a SEEK overruled. That note can go once the partition is being read, because our own
     * offset has then replaced the overruled one in Kafka.
     */
    boolean hasUncommitted() {
        return nextOffset != committed.offset()
                || (blockage == null ? committed.overruled() != null : !blockage.equals(committed.blockage()));
    }

    long version() {
        return version;
    }

    /** Whether a SEEK, a SKIP or another owner has moved the position. */
    boolean isStaleIn(Snapshot snapshot) {
        return snapshot.version(key) > version;
    }

    boolean isSkipped(long offset) {
        return offset == committed.offset() && committed.isBlockedBy(PartitionPosition.Cause.SKIPPED_MESSAGE);
    }

    void move(Transaction transaction, long offset, long rows) {
        PartitionPosition next = committed.movedTo(offset, epochs.before(offset), rows);
        transaction.put(key, version, next.with(offset == nextOffset ? blockage : null));
    }

    /** Takes the position from the snapshot that its own commit made. */
    void moved(Snapshot snapshot) {
        committed = snapshot.get(key).orElseThrow();
        version = snapshot.version(key);
        epochs.committedTo(committed.offset());
        if (committed.offset() > isolatedOffset) {
            isolatedOffset = -1;
            stall = null;
        }
    }

    /** Whether Kafka's group offset is behind the position. */
    boolean isAheadOfGroupOffset() {
        return groupOffset != committed.offset();
    }

    void groupOffsetCommitted() {
        groupOffset = committed.offset();
    }

    /** Nothing is read from the offset on. What lies before it is still committed. */
    private void block(long offset, PartitionPosition.Cause cause, String text) {
        block(offset, cause, text, null);
    }

    private void block(long offset, PartitionPosition.Cause cause, String text, @Nullable Long divergentOffset) {
        nextOffset = offset;
        stall = null;
        blockage = new PartitionPosition.Blockage(
                cause, "Reading is blocked at %s, offset %d. %s".formatted(partition, offset, text), divergentOffset);
    }

    /** Blocks at a message that cannot become rows. */
    void blockAtBadMessage(long offset, long timestampMillis, DataException error) {
        waitingSince(timestampMillis);
        block(
                offset,
                PartitionPosition.Cause.BAD_MESSAGE,
                OpenBlock.describe(error) + ". To read the message, alter the table or the view so that it fits."
                        + " To set it aside as a dead letter, use SYSTEM SKIP KAFKA " + table);
    }

    /**
     * Pauses at a message that caused an internal failure even in a block of its own. The message may be sound, so it
     * is retried, with pauses that double.
     */
    void stall(long offset, long timestampMillis, Throwable failure) {
        pause = stall == null ? FIRST_PAUSE : Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
        retry.start(pause);
        isolatedOffset = offset;
        waitingSince(timestampMillis);
        block(
                offset,
                PartitionPosition.Cause.BAD_MESSAGE,
                "The message fails alone, and is tried again: " + OpenBlock.describe(failure)
                        + ". To set it aside as a dead letter, use SYSTEM SKIP KAFKA " + table);
        stall = blockage();
    }

    @Nullable
    String stall() {
        return stall;
    }

    /** True if it has been stalled for long enough, and now reads again from its next offset. */
    boolean resume() {
        boolean due = stall != null && blockage != null && !hasUncommitted() && retry.isOver();
        blockage = due ? null : blockage;
        return due;
    }

    void isolate(long offset) {
        isolatedOffset = offset;
    }

    /** Negative if there is none. */
    long isolatedOffset() {
        return isolatedOffset;
    }

    /** Blocks where an earlier owner found the offset gone, since a partition that was cut back may have grown again. */
    void resumeBlockage(TopicMetadata.Range range) {
        if (committed.firstUnreadOffset() < committed.offset()) {
            blockAtDivergence(committed.firstUnreadOffset());
        } else if (committed.isBlockedBy(PartitionPosition.Cause.OFFSET_GONE)) {
            blockAtGap(range);
        }
    }

    void blockAtGap(TopicMetadata.Range range) {
        block(
                nextOffset,
                PartitionPosition.Cause.OFFSET_GONE,
                nextOffset < range.start()
                        ? "The partition does not hold that offset: retention has passed it. To accept the gap, "
                                + seekAdvice("EARLIEST")
                        : "The partition was cut back to before that offset, and Kafka cannot tell where. To read what"
                                + " has been written since, " + seekAdvice("TIMESTAMP 'the time of the cut'"));
    }

    /**
     * Blocks the partition and returns true if Kafka has lost messages that were read, unless that is already known.
     */
    boolean blockAtTruncation(GroupConsumer.Divergence divergence) {
        PartitionPosition.Epoch epoch = epochs.before(nextOffset);
        // If the log lacks our epoch, all that we read in it is gone, even where an earlier epoch now reaches further.
        long offset = epoch != null && divergence.leaderEpoch() < epoch.number()
                ? Math.min(divergence.endOffset(), epoch.firstOffset())
                : divergence.endOffset();
        Long known = blockage == null ? null : blockage.divergentOffset();
        boolean isNews = offset < Objects.requireNonNullElse(known, nextOffset)
                && !isBlockedBy(PartitionPosition.Cause.TOPIC_RECREATED);
        if (isNews) {
            blockAtDivergence(offset);
        }
        return isNews;
    }

    private void blockAtDivergence(long offset) {
        block(
                nextOffset,
                PartitionPosition.Cause.OFFSET_GONE,
                ("The partition was cut back to offset %d, so Kafka has lost the messages that were read from there on."
                                + " Their rows stay. To read the messages that take their offsets, %s")
                        .formatted(offset, seekAdvice("OFFSET " + offset)),
                offset);
    }

    void blockAtCorruptBatch(String cause) {
        block(
                nextOffset,
                PartitionPosition.Cause.CORRUPT_BATCH,
                ("The record batch there is corrupt: %s. To read it from a sound replica, make that the leader and use"
                                + " SYSTEM START %s. To give its messages up, use SYSTEM SKIP KAFKA %2$s")
                        .formatted(cause, table));
    }

    private boolean isBlockedBy(PartitionPosition.Cause cause) {
        return blockage != null && blockage.cause() == cause;
    }

    void blockAtNewTopic() {
        block(
                nextOffset,
                PartitionPosition.Cause.TOPIC_RECREATED,
                "The topic has been created again, so the offset no longer means what it did. To read the new topic, "
                        + seekAdvice("EARLIEST"));
    }

    private String seekAdvice(String target) {
        return "use SYSTEM SEEK KAFKA %s TOPIC %s PARTITION %d TO %s"
                .formatted(table, SqlQuoting.string(partition.topic()), partition.number(), target);
    }

    /** Whether the topic has been deleted and created again, and the partition is not yet blocked for that. */
    boolean isTopicRecreated(Map<String, String> topicIds) {
        return !committed.isInTopic(topicIds.getOrDefault(partition.topic(), ""))
                && !isBlockedBy(PartitionPosition.Cause.TOPIC_RECREATED);
    }

    @Nullable
    String blockage() {
        return blockage == null ? null : blockage.text();
    }

    boolean isReading() {
        return blockage == null;
    }

    void waitingSince(long timestampMillis) {
        if (timestampMillis >= 0) {
            waitingSinceMillis = timestampMillis;
        }
    }

    Instant waitingSince() {
        return Instant.ofEpochMilli(waitingSinceMillis);
    }
}
