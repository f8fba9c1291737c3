package dev.penstock.internal.ingest.client;

import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One member of a consumer group, for one thread. Every call has a deadline, and fails with NETWORK_ERROR. */
public interface GroupConsumer extends AutoCloseable {
    /** Called only from within {@link #poll} and {@link #close}. It may call the member's other methods. */
    interface Listener {
        /** The partitions are paused, and have no position until a seek. */
        void assigned(Collection<PartitionId> partitions);

        /** All partitions go, though some may be assigned again. If they were lost, others may own them already. */
        void revoked(boolean lost);

        /** The next offset may lie beyond the last message, over offsets that hold none. All are of one leader epoch. */
        void fetched(PartitionId partition, List<Message> messages, long nextOffset, @Nullable Integer leaderEpoch);

        /** The partition no longer holds, or does not yet hold, the offset that it was to be read from. */
        void outOfRange(PartitionId partition);

        /** The partition has lost messages that were read, and may have others in their place. */
        void truncated(PartitionId partition, Divergence divergence);

        /** The next record batch cannot be read. The partition is paused, and has no position until a seek. */
        void corrupt(PartitionId partition, String cause);
    }

    /** The last leader epoch that a partition's log has up to the one that was read, and the offset at which it ends. */
    record Divergence(int leaderEpoch, long endOffset) {}

    /** After a {@link TopicAccessException} the member is still of use. After any other failure it may not be. */
    void poll(Duration timeout);

    /** With an epoch, nothing is fetched until the partition's leader has confirmed the offset. */
    void seek(PartitionId partition, long offset, PartitionPosition.@Nullable Epoch epoch);

    /** Pauses all other partitions. */
    void fetchOnly(Set<PartitionId> partitions);

    /** Whether the last fetch reached the partition's end. */
    boolean isAtEnd(PartitionId partition);

    Map<PartitionId, GroupOffset> committed(Set<PartitionId> partitions);

    void commit(Map<PartitionId, GroupOffset> offsets);

    /** How often it has made or lost a connection. */
    long connectionChanges();

    /** Empty before it has joined. */
    String id();

    /** Leaves the group, so that a successor need not wait. */
    @Override
    void close();
}
