package dev.penstock.internal.catalog;

import org.jspecify.annotations.Nullable;

/**
 * How far a consumer group has got in a partition, with the rows before it stored.
 *
 * @param offset the next to read
 * @param topicId tells a topic from an earlier one of the same name
 * @param blockage why its owner got no further when it last tried, for all nodes to see
 * @param overruled a group offset that someone else had set, and that a SEEK has overruled
 */
public record Position(
        long offset,
        String topicId,
        long rowsRead,
        @Nullable Blockage blockage,
        @Nullable Long overruled) {
    public enum Cause {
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

    public boolean isHeldBy(Cause cause) {
        return blockage != null && blockage.cause() == cause;
    }

    public Position with(@Nullable Blockage blockage) {
        return new Position(offset, topicId, rowsRead, blockage, overruled);
    }
}
