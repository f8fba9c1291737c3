package dev.penstock.internal.log;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One member of a consumer group, for one thread. Every call has a deadline, and fails with NETWORK_ERROR. */
public interface Member extends AutoCloseable {
    /** Called only from within {@link #poll} and {@link #close}. It may call the member's other methods. */
    interface Listener {
        /** The partitions are paused, and have no position until a seek. */
        void assigned(Collection<TopicPart> partitions);

        /** All partitions go, though some may be assigned again. If they were lost, others may own them already. */
        void revoked(boolean lost);

        /** The next offset may lie beyond the last message, over offsets that hold none. */
        void fetched(TopicPart partition, List<Message> messages, long nextOffset);

        /** The partition no longer holds, or does not yet hold, the offset that it was to be read from. */
        void outOfRange(TopicPart partition);
    }

    void poll(Duration timeout);

    void seek(TopicPart partition, long offset);

    /** Pauses all other partitions. */
    void fetchOnly(Set<TopicPart> partitions);

    /** Whether the last fetch reached the partition's end. */
    boolean isAtEnd(TopicPart partition);

    Map<TopicPart, GroupOffset> committed(Set<TopicPart> partitions);

    void commit(Map<TopicPart, GroupOffset> offsets);

    /** How often it has made or lost a connection. */
    long connectionChanges();

    /** Empty before it has joined. */
    String id();

    /** Leaves the group, so that a successor need not wait. */
    @Override
    void close();
}
