package dev.penstock.internal.consume;

import com.google.common.collect.Comparators;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Quoting;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's hold on one partition, from the position that it found in the store. Any other owner's commit moves
 * that position's version, and so voids this claim.
 */
final class Claim {
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

    /** Each try of a message that stalls may exhaust the memory that all tables share. */
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private final TableName table;
    private final TopicPart partition;
    private final Key<Position> key;
    private Position committed;
    private long version;
    private long nextOffset;
    private long announcedOffset;
    private Position.@Nullable Blockage blockage;

    /** No message beyond the position is older than this, as far as is known. */
    private long waitingSinceMillis;

    /** Of a message that has met with a {@link Suspicion}, and so gets a block of its own. */
    private long suspectOffset = -1;

    /** Why the suspect failed alone. It stays while that is tried again. */
    private @Nullable String stall;

    private Duration pause = FIRST_PAUSE;
    private final Countdown retry;

    Claim(TableName table, TopicPart partition, Key<Position> key, Snapshot snapshot, InstantSource clock) {
        this.table = table;
        this.partition = partition;
        this.key = key;
        this.committed = snapshot.get(key).orElseThrow();
        this.version = snapshot.version(key);
        this.nextOffset = committed.offset();
        this.announcedOffset = committed.offset();
        this.waitingSinceMillis = clock.millis();
        this.retry = new Countdown(clock);
        // A partition that was cut back may have grown again, with other messages at the offsets before this one.
        if (committed.isHeldBy(Position.Cause.OFFSET_GONE)) {
            blockAtGap();
        }
    }

    TopicPart partition() {
        return partition;
    }

    Key<Position> key() {
        return key;
    }

    Position committed() {
        return committed;
    }

    /** Everything before this offset is committed or in the open block. */
    long nextOffset() {
        return nextOffset;
    }

    void advanceTo(long offset) {
        nextOffset = offset;
    }

    /** Once Kafka has our mark, as it has for a claim that reads, the offset that a SEEK overruled is to be forgotten. */
    boolean hasUncommitted() {
        return nextOffset != committed.offset()
                || (blockage == null ? committed.overruled() != null : !blockage.equals(committed.blockage()));
    }

    long version() {
        return version;
    }

    /** Whether a SEEK, a SKIP or another owner has moved the position. */
    boolean isVoidIn(Snapshot snapshot) {
        return snapshot.version(key) > version;
    }

    boolean isSkipped(long offset) {
        return offset == committed.offset() && committed.isHeldBy(Position.Cause.SKIPPED_MESSAGE);
    }

    void move(Transaction transaction, long offset, long rows) {
        Position next = new Position(offset, committed.topicId(), committed.rowsRead() + rows);
        transaction.put(key, version, next.with(offset == nextOffset ? blockage : null));
    }

    /** Takes the position from the snapshot that this claim's own commit made. */
    void moved(Snapshot snapshot) {
        committed = snapshot.get(key).orElseThrow();
        version = snapshot.version(key);
        if (committed.offset() > suspectOffset) {
            suspectOffset = -1;
            stall = null;
        }
    }

    /** Whether Kafka's group offset is behind the position. */
    boolean isUnannounced() {
        return announcedOffset != committed.offset();
    }

    void announced() {
        announcedOffset = committed.offset();
    }

    /** Nothing is read from the offset on. What lies before it is still committed. */
    private void block(long offset, Position.Cause cause, String text) {
        nextOffset = offset;
        stall = null;
        blockage = new Position.Blockage(
                cause, "Reading is blocked at %s, offset %d. %s".formatted(partition, offset, text));
    }

    /** Blocks at a message that cannot become rows. */
    void blame(long offset, long timestampMillis, DataException error) {
        waitingSince(timestampMillis);
        block(
                offset,
                Position.Cause.BAD_MESSAGE,
                OpenBlock.describe(error) + ". To read the message, alter the table or the view so that it fits."
                        + " To set it aside as a dead letter, use SYSTEM SKIP KAFKA " + table);
    }

    /** Blocks for a while at a message that fails alone, though perhaps through no fault of its own. */
    void stall(long offset, long timestampMillis, Throwable failure) {
        pause = stall == null ? FIRST_PAUSE : Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
        retry.start(pause);
        suspectOffset = offset;
        waitingSince(timestampMillis);
        block(
                offset,
                Position.Cause.BAD_MESSAGE,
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

    void suspect(long offset) {
        suspectOffset = offset;
    }

    /** Negative if there is none. */
    long suspectOffset() {
        return suspectOffset;
    }

    void blockAtGap() {
        block(
                nextOffset,
                Position.Cause.OFFSET_GONE,
                "The partition does not hold that offset: retention has passed it, or the topic was cut back. To accept the gap, "
                        + seekAdvice());
    }

    void blockAtNewTopic() {
        block(
                nextOffset,
                Position.Cause.TOPIC_RECREATED,
                "The topic has been created again, so the offset no longer means what it did. To read the new topic, "
                        + seekAdvice());
    }

    private String seekAdvice() {
        return "use SYSTEM SEEK KAFKA %s TOPIC %s PARTITION %d TO EARLIEST"
                .formatted(table, Quoting.string(partition.topic()), partition.number());
    }

    /** Whether the topic that has the name now is another, and this claim has not said so yet. */
    boolean missesNewTopic(Map<String, String> topicIds) {
        return !topicIds.getOrDefault(partition.topic(), committed.topicId()).equals(committed.topicId())
                && (blockage == null || blockage.cause() != Position.Cause.TOPIC_RECREATED);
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
