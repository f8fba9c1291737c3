package dev.penstock.internal.meta.catalog;

import java.util.UUID;

/**
 * A Kafka transaction of an outbox that holds all its messages, and may have been committed. The store has it from just
 * before that commit until its outcome is known.
 *
 * @param id the transaction also stores this, as the metadata of a group's offset
 * @param lastBlock it holds the outbox's batches up to this block number
 * @param inDoubt whether Kafka was asked for its outcome, and no longer knew
 */
public record PreparedTransaction(UUID id, long lastBlock, SentMessage sample, boolean inDoubt) {
    /** Where a message lies in the topic. The timestamp tells it from a message of a later topic with the same name. */
    public record SentMessage(int partition, long offset, long timestampMillis) {}

    public boolean holds(Part batch) {
        return batch.lastBlock() <= lastBlock;
    }

    public PreparedTransaction asInDoubt() {
        return new PreparedTransaction(id, lastBlock, sample, true);
    }
}
