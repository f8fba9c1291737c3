package dev.penstock.internal.ingest.client;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;

/** The cluster that one Kafka table reads. Thread-safe. Every call has a deadline, and fails with NETWORK_ERROR. */
public interface KafkaCluster extends AutoCloseable {
    CompletableFuture<TopicMetadata> metadata();

    CompletableFuture<Map<PartitionId, GroupOffset>> groupOffsets();

    /** The members of the table's group that are not consumers of this node or its cluster. */
    CompletableFuture<List<GroupMember>> foreignMembers();

    /** The foreign members that read one of the topics, or have no partitions yet and so might. It waits for Kafka's answer. */
    default List<GroupMember> foreignReaders(Predicate<String> topics) {
        return await(foreignMembers()).stream()
                .filter(member ->
                        member.topics().isEmpty() || member.topics().stream().anyMatch(topics))
                .toList();
    }

    /** By name, for those of the topics that exist. */
    CompletableFuture<Map<String, String>> topicIds(Set<String> topics);

    /** The offset of each partition's first message from a time on, where there is one. */
    CompletableFuture<Map<PartitionId, Long>> offsetsAt(Set<PartitionId> partitions, long timestampMillis);

    /** Whether any of the partitions has been truncated to before its position, as far as the position's epoch tells. */
    boolean isAnyTruncated(Map<PartitionId, PartitionPosition> positions);

    /**
     * The first offset of the range that is in no corrupt batch, or the range's end.
     *
     * @param checkpoint runs between fetches, and throws to give up
     */
    long firstReadableOffset(PartitionId partition, TopicMetadata.Range range, Runnable checkpoint);

    /** Those of the topics in which a later message can replace an earlier one with the same key. */
    CompletableFuture<Set<String>> compactedTopics(Set<String> topics);

    TopicReader reader();

    /** Joins the table's group. The same index is the same member to Kafka, also after a restart. */
    GroupConsumer join(int index, PollInterval polling, GroupConsumer.Listener listener);

    @Override
    void close();

    static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof PenstockException failure ? failure : e;
        }
    }
}
