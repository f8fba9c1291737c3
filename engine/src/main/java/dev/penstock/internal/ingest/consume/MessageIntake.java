package dev.penstock.internal.ingest.consume;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.spi.FailureKind;
import java.util.List;
import java.util.Objects;

/**
 * Adds fetched messages to the open block, and decides what becomes of one that cannot be added.
 *
 * @param beginning runs before the first message of a block
 * @param flush commits the open block, and may drop the claims
 */
record MessageIntake(AssignedPartitions claims, ConsumerStatistics statistics, Runnable beginning, Runnable flush) {
    /** A message that caused an internal failure before gets a block of its own, so that it delays no other message. */
    void receiveFetched(AssignedPartition claim, OpenBlock open, List<Message> messages, long nextOffset) {
        long isolated = claim.isolatedOffset();
        int at = isolated < 0 ? -1 : Iterables.indexOf(messages, message -> message.offset() == isolated);
        if (at >= 0) {
            receive(claim, open, messages.subList(0, at), isolated);
            flush.run();
            receive(claim, open, messages.subList(at, at + 1), isolated + 1);
            flush.run();
        }
        receive(claim, open, at < 0 ? messages : messages.subList(at + 1, messages.size()), nextOffset);
    }

    private void receive(AssignedPartition claim, OpenBlock open, List<Message> messages, long nextOffset) {
        if (!claims.reads(claim)) {
            return;
        }
        statistics.read(messages.size());
        beginning.run();
        for (Message message : messages) {
            if (!claim.hasUncommitted()) {
                claim.waitingSince(message.timestampMillis());
            }
            boolean full;
            try {
                full = open.add(claim.partition(), message, claim.isSkipped(message.offset()));
            } catch (DataException e) {
                claim.blockAtBadMessage(message.offset(), message.timestampMillis(), e);
                claims.reportBlockage(claim);
                return;
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
                if (!setAside(claim, open, message, e)) {
                    throw e;
                }
                return;
            }
            claim.advanceTo(message.offset() + 1);
            if (full) {
                flush.run();
                if (!claims.reads(claim)) {
                    return;
                }
                beginning.run();
            }
        }
        claim.advanceTo(nextOffset);
    }

    /** False if the block is lost: this is an outage, or the message was not alone, as it will be the next time. */
    private boolean setAside(AssignedPartition claim, OpenBlock open, Message message, Throwable failure) {
        if (FailureKind.of(failure) != FailureKind.INTERNAL) {
            return false;
        }
        if (claim.isolatedOffset() != message.offset()) {
            claim.isolate(message.offset());
            return false;
        }
        open.clear();
        if (claim.isSkipped(message.offset())) {
            open.addDead(claim.partition(), message, failure);
            claim.advanceTo(message.offset() + 1);
        } else {
            claim.stall(message.offset(), message.timestampMillis(), failure);
            statistics.blocked(Objects.requireNonNull(claim.blockage()), failure);
        }
        return true;
    }
}
