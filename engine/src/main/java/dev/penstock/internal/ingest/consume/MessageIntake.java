package dev.penstock.internal.ingest.consume;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.spi.FailureKind;
import java.util.List;
import java.util.Objects;

/**
 * Adds fetched messages to the open block, and decides what becomes of one that cannot be added.
 *
 * @param beginning runs before the first message of a block
 * @param flush commits the open block, and may drop the partitions' positions
 */
record MessageIntake(AssignedPartitions assignment, ConsumerStatistics statistics, Runnable beginning, Runnable flush) {
    /** A message that caused an internal failure before gets a block of its own, so that it delays no other message. */
    void receiveFetched(AssignedPartition owned, OpenBlock open, List<Message> messages, long nextOffset) {
        long isolated = owned.isolatedOffset();
        int at = isolated < 0 ? -1 : Iterables.indexOf(messages, message -> message.offset() == isolated);
        if (at >= 0) {
            receive(owned, open, messages.subList(0, at), isolated);
            flush.run();
            receive(owned, open, messages.subList(at, at + 1), isolated + 1);
            flush.run();
        }
        receive(owned, open, at < 0 ? messages : messages.subList(at + 1, messages.size()), nextOffset);
    }

    private void receive(AssignedPartition owned, OpenBlock open, List<Message> messages, long nextOffset) {
        if (!assignment.reads(owned)) {
            return;
        }
        statistics.read(messages.size());
        beginning.run();
        for (Message message : messages) {
            if (!owned.hasUncommitted()) {
                owned.waitingSince(message.timestampMillis());
            }
            boolean full;
            try {
                full = open.add(owned.partition(), message, owned.isSkipped(message.offset()));
            } catch (DataException e) {
                owned.blockAtBadMessage(message.offset(), message.timestampMillis(), e);
                assignment.reportBlockage(owned);
                return;
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
                if (!setAside(owned, open, message, e)) {
                    throw e;
                }
                return;
            }
            owned.advanceTo(message.offset() + 1);
            if (full) {
                flush.run();
                if (!assignment.reads(owned)) {
                    return;
                }
                beginning.run();
            }
        }
        owned.advanceTo(nextOffset);
    }

    /** False if the block is lost: this is an outage, or the message was not alone, as it will be the next time. */
    private boolean setAside(AssignedPartition owned, OpenBlock open, Message message, Throwable failure) {
        if (FailureKind.of(failure) != FailureKind.INTERNAL) {
            return false;
        }
        if (owned.isolatedOffset() != message.offset()) {
            owned.isolate(message.offset());
            return false;
        }
        open.clear();
        if (owned.isSkipped(message.offset())) {
            open.addDead(owned.partition(), message, failure);
            owned.advanceTo(message.offset() + 1);
        } else {
            owned.stall(message.offset(), message.timestampMillis(), failure);
            statistics.blocked(Objects.requireNonNull(owned.blockage()), failure);
        }
        return true;
    }
}
