package dev.penstock.internal.catalog;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far a consumer group has got in a partition, with the rows before it stored.
 *
 * @param offset the next to read
 * @param topicId tells a topic from an earlier one of the same name
 * @param blockage why its owner got no further when it last tried, for all nodes to see
 * @param overruled a group offset that someone else had set, and that a SEEK or a RESTORE has overruled
 */
public record Position(
        long offset,
        String topicId,
        long rowsRead,
        @Nullable Blockage blockage,
        @Nullable Long overruled) {
    /** Stands as the overruled offset from a RESTORE until the first claim. */
    private static final Long EVERY_OFFSET = -1L;

    public enum Cause {
        /** The message is bad, or fails alone for want of memory and is tried again. */
        BAD_MESSAGE,
        /** The message becomes a dead letter if it fails again. */
        SKIPPED_MESSAGE,
        OFFSET_GONE,
        TOPIC_RECREATED
    }

    public record Blockage(Cause cause, String text) {}

    public Position(long offset, String topicId, long rowsRead) {
        this(offset, topicId, rowsRead, null, null);
    }

    /** The rows go with this position, wherever the group has got to since the backup. */
    public Position asRestored() {
        return overruling(EVERY_OFFSET);
    }

    public boolean isRestored() {
        return EVERY_OFFSET.equals(overruled);
    }

    public Position overruling(@Nullable Long groupOffset) {
        return new Position(offset, topicId, rowsRead, blockage, groupOffset);
    }

    public boolean overrules(long groupOffset) {
        return isRestored() || Objects.equals(overruled, groupOffset);
    }

    public boolean isHeldBy(Cause cause) {
        return blockage != null && blockage.cause() == cause;
    }

    public Position with(@Nullable Blockage blockage) {
        return new Position(offset, topicId, rowsRead, blockage, overruled);
    }
}
