package dev.penstock.internal.meta.catalog.position;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A consumer group's offset in one partition, as the store keeps it. It is committed together with the rows of the
 * messages before it, which is what makes delivery exactly once.
 *
 * @param offset the next to read
 * @param topicId tells a topic from an earlier one of the same name. It is empty until a broker has given one
 * @param blockage why its owner got no further when it last tried, for all nodes to see
 * @param overruled a group offset that someone else had set, and that a SEEK or a RESTORE has overruled
 * @param epoch lets Kafka tell whether the partition was truncated to before the offset
 */
public record PartitionPosition(
        long offset,
        String topicId,
        long rowsRead,
        @Nullable Blockage blockage,
        @Nullable Long overruled,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Epoch epoch) {
    /** What Kafka's client gives as the id of every topic on a broker that has no topic ids. */
    private static final String ZERO_TOPIC_ID = "AAAAAAAAAAAAAAAAAAAAAA";

    /** After a RESTORE, any offset of the group is overruled, until a consumer first takes the partition. */
    private static final Long EVERY_OFFSET = -1L;

    public enum Cause {
        /** The message is bad, or fails alone for want of memory and is tried again. */
        BAD_MESSAGE,
        /** The message becomes a dead letter if it fails again. */
        SKIPPED_MESSAGE,
        /** Kafka cannot deliver the record batch at the offset. */
        CORRUPT_BATCH,
        OFFSET_GONE,
        TOPIC_RECREATED
    }

    /**
     * Why reading stops at the position.
     *
     * @param divergentOffset where a truncated partition starts to differ from what was read, if Kafka could tell
     */
    public record Blockage(
            Cause cause,
            String text,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long divergentOffset) {
        public Blockage(Cause cause, String text) {
            this(cause, text, null);
        }
    }

    /**
     * The leader epoch of the last message read, or that of the partition's leader when the position was set.
     *
     * @param firstOffset where reading in this epoch began
     */
    public record Epoch(int number, long firstOffset) {}

    public PartitionPosition {
        topicId = isTopicId(topicId) ? topicId : "";
    }

    public PartitionPosition(long offset, String topicId, long rowsRead) {
        this(offset, topicId, rowsRead, null, null, null);
    }

    private static boolean isTopicId(String id) {
        return !id.isEmpty() && !id.equals(ZERO_TOPIC_ID);
    }

    /** Only two real ids can show that a topic was created again. */
    public boolean isInTopic(String id) {
        return topicId.isEmpty() || !isTopicId(id) || topicId.equals(id);
    }

    /** Whether the broker has gained topic ids since this was stored. */
    public boolean lacksTopicId(String id) {
        return topicId.isEmpty() && isTopicId(id);
    }

    /** The offset, or an earlier one if the partition was truncated and now has other messages from there on. */
    public long firstUnreadOffset() {
        return blockage == null ? offset : Objects.requireNonNullElse(blockage.divergentOffset(), offset);
    }

    /** Keeps its own id if the broker gives none. */
    public PartitionPosition inTopic(String id) {
        return new PartitionPosition(offset, isTopicId(id) ? id : topicId, rowsRead, blockage, overruled, epoch);
    }

    public PartitionPosition movedTo(long offset, @Nullable Epoch epoch, long rows) {
        return new PartitionPosition(offset, topicId, rowsRead + rows, null, null, epoch);
    }

    public PartitionPosition inEpoch(@Nullable Epoch epoch) {
        return new PartitionPosition(offset, topicId, rowsRead, blockage, overruled, epoch);
    }

    /**
     * The restored rows match this position, so it wins over whatever offset the group has reached since the backup.
     */
    public PartitionPosition asRestored() {
        return overruling(EVERY_OFFSET);
    }

    public boolean isRestored() {
        return EVERY_OFFSET.equals(overruled);
    }

    public PartitionPosition overruling(@Nullable Long groupOffset) {
        return new PartitionPosition(offset, topicId, rowsRead, blockage, groupOffset, epoch);
    }

    public boolean overrules(long groupOffset) {
        return isRestored() || Objects.equals(overruled, groupOffset);
    }

    public boolean isBlockedBy(Cause cause) {
        return blockage != null && blockage.cause() == cause;
    }

    public PartitionPosition with(@Nullable Blockage blockage) {
        return new PartitionPosition(offset, topicId, rowsRead, blockage, overruled, epoch);
    }
}
