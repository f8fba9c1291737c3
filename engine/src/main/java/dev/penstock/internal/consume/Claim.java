package dev.penstock.internal.consume;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.log.TopicPart;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's hold on one partition, from the position that it found in the store. Any other owner's commit moves
 * that position's version, and so voids this claim.
 */
final class Claim {
    private final TopicPart partition;
    private final Key<Position> key;
    private Position committed;
    private long version;
    private long nextOffset;
    private long announcedOffset;
    private @Nullable String blockage;

    /** No message beyond the position is older than this, as far as is known. */
    private long waitingSinceMillis;

    Claim(TopicPart partition, Key<Position> key, Snapshot snapshot, Instant now) {
        this.partition = partition;
        this.key = key;
        this.committed = snapshot.get(key).orElseThrow();
        this.version = snapshot.version(key);
        this.nextOffset = committed.offset();
        this.announcedOffset = committed.offset();
        this.waitingSinceMillis = now.toEpochMilli();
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

    boolean hasUncommitted() {
        return nextOffset != committed.offset();
    }

    void move(Transaction transaction, long offset, long rows) {
        transaction.put(key, version, new Position(offset, committed.topicId(), committed.rowsRead() + rows));
    }

    /** Takes the position from the snapshot that this claim's own commit made. */
    void moved(Snapshot snapshot) {
        committed = snapshot.get(key).orElseThrow();
        version = snapshot.version(key);
    }

    /** Whether Kafka's group offset is behind the position. */
    boolean isUnannounced() {
        return announcedOffset != committed.offset();
    }

    void announced() {
        announcedOffset = committed.offset();
    }

    /** Nothing is read from the offset on. What lies before it is still committed. */
    void block(long offset, String cause) {
        nextOffset = offset;
        blockage = "Reading is blocked at %s, offset %d. %s".formatted(partition, offset, cause);
    }

    /** Blocks at a message that cannot become rows. */
    void blame(long offset, long timestampMillis, DataException error) {
        waitingSince(timestampMillis);
        block(
                offset,
                error.getMessage() + " (" + error.code()
                        + "). To read the message, create the table or the view again so that it fits. To pass over it, "
                        + resetAdvice("--to-offset " + (offset + 1)));
    }

    String resetAdvice(String option) {
        return "DETACH the table, run kafka-consumer-groups with --reset-offsets --topic %s:%d %s --execute for its group, and ATTACH it"
                .formatted(partition.topic(), partition.number(), option);
    }

    @Nullable
    String blockage() {
        return blockage;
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
