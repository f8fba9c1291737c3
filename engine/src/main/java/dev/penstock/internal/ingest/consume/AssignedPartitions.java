package dev.penstock.internal.ingest.consume;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicAccessException;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.State;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Transactions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that the group has assigned to one consumer. A partition is initialized once the consumer has read
 * its position from the store, and only initialized partitions are fetched.
 */
final class AssignedPartitions {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final Transactions transactions;
    private final InstantSource clock;
    private final KafkaTable table;
    private final KafkaCluster broker;
    private final PositionSynchronizer positions;
    private final ConsumerStatistics statistics;
    private final Countdown groupCommitPause;
    private final Countdown retryPause;
    private final AtomicReference<@Nullable TopicMetadata> newMetadata = new AtomicReference<>();
    private final Set<PartitionId> assigned = new TreeSet<>();
    private final Map<PartitionId, AssignedPartition> initialized = new TreeMap<>();

    /** Each partition as it was last initialized. It outlives a drop, for the partition's status and its isolated message. */
    private final Map<PartitionId, AssignedPartition> previous = new HashMap<>();

    /** The topics that Kafka has refused, until one of their partitions is initialized. */
    private final Set<String> denied = new HashSet<>();

    private @Nullable TopicMetadata lastMetadata;
    private Instant assignedAt = Instant.EPOCH;
    private boolean metGap;

    AssignedPartitions(
            QueryEnvironment environment,
            KafkaTable table,
            KafkaCluster broker,
            PositionSynchronizer positions,
            ConsumerStatistics statistics) {
        this.transactions = environment.transactions();
        this.clock = environment.clock();
        this.table = table;
        this.broker = broker;
        this.positions = positions;
        this.statistics = statistics;
        this.groupCommitPause = new Countdown(clock);
        this.retryPause = new Countdown(clock);
    }

    /** Any thread may call this. */
    void updateMetadata(TopicMetadata metadata) {
        newMetadata.set(metadata);
    }

    void assign(Collection<PartitionId> partitions) {
        assigned.addAll(partitions);
        assignedAt = clock.instant();
        statistics.assigned(assigned);
    }

    void unassign() {
        assigned.clear();
    }

    /** The partitions stay assigned, and are initialized anew from what the store holds. */
    void drop() {
        initialized.clear();
    }

    /**
     * Whether the consumer must drop its open block and read its positions from the store again. It must when a SEEK, a
     * SKIP or another owner has moved a position. It also must when fresh metadata shows that a topic was created
     * again, that the broker now gives topic ids, or that a blocked partition may jump over a gap.
     */
    boolean areOutdated() {
        Snapshot latest = transactions.latest();
        boolean asks = metGap && !hasUncommitted();
        TopicMetadata metadata = asks ? KafkaCluster.await(broker.metadata()) : newMetadata.getAndSet(null);
        metGap &= !asks;
        if (metadata != null) {
            lastMetadata = metadata;
            positions.updateMetadata(metadata);
        }
        return initialized.values().stream()
                .anyMatch(owned -> owned.isStaleIn(latest) || (metadata != null && isOutdated(owned, metadata)));
    }

    private boolean isOutdated(AssignedPartition owned, TopicMetadata metadata) {
        TopicMetadata.Range range = metadata.ranges().get(owned.partition());
        return owned.isTopicRecreated(metadata.topicIds())
                || owned.committed()
                        .lacksTopicId(metadata.topicIds()
                                .getOrDefault(owned.partition().topic(), ""))
                || (table.acceptsGaps() && !owned.isReading() && range != null && owned.nextOffset() < range.start());
    }

    /** Initializes the partitions that are not yet, and returns whether there were any. */
    boolean initializeAssigned(GroupConsumer member) {
        Set<PartitionId> pending = assigned.stream()
                .filter(partition -> !initialized.containsKey(partition)
                        && (retryPause.isOver() || unavailability(partition) == null))
                .collect(Collectors.toCollection(TreeSet::new));
        if (pending.isEmpty()) {
            return false;
        }
        TopicMetadata metadata = KafkaCluster.await(broker.metadata());
        lastMetadata = metadata;
        retryPause.start(RETRY_PAUSE);
        deny(metadata.denied());
        // Each topic that was refused is tried alone, so that another refusal holds up no other topic.
        pending.stream()
                .filter(partition -> !metadata.leaderless().contains(partition)
                        && !metadata.denied().contains(partition.topic()))
                .collect(Collectors.groupingBy(
                        partition -> denied.contains(partition.topic()) ? partition.topic() : "",
                        TreeMap::new,
                        Collectors.toCollection(TreeSet::new)))
                .values()
                .forEach(partitions -> initialize(partitions, metadata, member));
        return true;
    }

    private void initialize(Set<PartitionId> partitions, TopicMetadata metadata, GroupConsumer member) {
        try {
            for (AssignedPartition owned : positions.initialize(partitions, metadata, member)) {
                initialized.put(owned.partition(), owned);
                denied.remove(owned.partition().topic());
                AssignedPartition last = previous.put(owned.partition(), owned);
                owned.isolate(last == null ? -1 : last.isolatedOffset());
                reportBlockage(owned);
            }
        } catch (TopicAccessException e) {
            deny(e.topics());
        }
    }

    /** Notes that Kafka refuses the topics, and returns whether any of them still has an initialized partition. */
    boolean deny(Set<String> topics) {
        for (String topic : topics) {
            if (denied.add(topic)) {
                statistics.blocked(TopicAccessException.explanation(topic), null);
            }
        }
        return initialized.keySet().stream().anyMatch(partition -> topics.contains(partition.topic()));
    }

    /** Why Kafka does not serve the partition, if it does not. */
    private @Nullable String unavailability(PartitionId partition) {
        if (denied.contains(partition.topic()) && !initialized.containsKey(partition)) {
            return TopicAccessException.explanation(partition.topic());
        }
        return lastMetadata != null && lastMetadata.leaderless().contains(partition)
                ? TopicMetadata.noLeaderMessage(partition)
                : null;
    }

    /** Seeks back to the messages that are due to be tried again. */
    void resume(GroupConsumer member) {
        for (AssignedPartition owned : initialized.values()) {
            if (owned.resume()) {
                owned.seek(member);
            }
        }
    }

    void blockAtGap(PartitionId partition) {
        find(partition).filter(AssignedPartition::isReading).ifPresent(owned -> {
            // A partition's start only moves on, so an old answer will do if it is already past the position.
            TopicMetadata.Range known =
                    lastMetadata == null ? null : lastMetadata.ranges().get(partition);
            if (known == null || known.start() <= owned.nextOffset()) {
                lastMetadata = KafkaCluster.await(broker.metadata());
                known = lastMetadata.range(partition);
            }
            owned.blockAtGap(known);
            metGap = true;
            reportBlockage(owned);
        });
    }

    void blockAtTruncation(PartitionId partition, GroupConsumer.Divergence divergence) {
        find(partition).ifPresent(owned -> {
            if (owned.blockAtTruncation(divergence)) {
                reportBlockage(owned);
            }
        });
    }

    void blockAtCorruptBatch(PartitionId partition, String cause) {
        find(partition).filter(AssignedPartition::isReading).ifPresent(owned -> {
            owned.blockAtCorruptBatch(cause);
            reportBlockage(owned);
        });
    }

    void reportBlockage(AssignedPartition owned) {
        String blockage = owned.blockage();
        if (blockage != null) {
            statistics.blocked(blockage, null);
        }
    }

    Optional<AssignedPartition> find(PartitionId partition) {
        return Optional.ofNullable(initialized.get(partition));
    }

    Stream<AssignedPartition> all() {
        return initialized.values().stream();
    }

    Stream<AssignedPartition> reading() {
        return all().filter(AssignedPartition::isReading);
    }

    /** False too for a partition that has been dropped. */
    boolean reads(AssignedPartition owned) {
        return owned.isReading() && owned.equals(initialized.get(owned.partition()));
    }

    boolean hasUncommitted() {
        return all().anyMatch(AssignedPartition::hasUncommitted);
    }

    boolean areComplete() {
        return assigned.stream()
                .allMatch(partition -> initialized.containsKey(partition) || unavailability(partition) != null);
    }

    boolean areCaughtUp(GroupConsumer member) {
        return reading().allMatch(owned -> member.isAtEnd(owned.partition()));
    }

    /**
     * Whether the open block may have messages of a topic that was deleted and created again. Kafka's client reads on
     * in such a topic without telling. Topic ids are never reused, so comparing them after the reading is enough.
     */
    boolean haveReadRecreatedTopic() {
        Set<String> topics = all().filter(AssignedPartition::hasUncommitted)
                .map(owned -> owned.partition().topic())
                .collect(Collectors.toSet());
        Map<String, String> ids = KafkaCluster.await(broker.topicIds(topics));
        return all().anyMatch(owned -> owned.isTopicRecreated(ids));
    }

    /**
     * Commits the stored positions to Kafka. Only other tools read those offsets, so a failure is just retried later.
     */
    void commitGroupOffsets(GroupConsumer member, boolean isLastChance) {
        if (isLastChance || groupCommitPause.isOver()) {
            try {
                positions.commitGroupOffsets(
                        all().filter(AssignedPartition::isAheadOfGroupOffset).toList(), member);
            } catch (PenstockException e) {
                groupCommitPause.start(RETRY_PAUSE);
            }
        }
    }

    /** @param own the state of the consumer as a whole, with its error. A partition can be worse off */
    List<PartitionStatus> statuses(State own, String error) {
        return assigned.stream()
                .map(partition -> statusOf(partition, own, error))
                .toList();
    }

    private PartitionStatus statusOf(PartitionId partition, State own, String ownError) {
        AssignedPartition owned = initialized.get(partition);
        // A blockage shows once what came before it is committed, so that the position is the bad message's.
        String blockage = owned == null || owned.hasUncommitted() ? null : owned.blockage();
        String obstacle = unavailability(partition);
        String trouble = obstacle != null || owned == null ? obstacle : owned.stall();
        State state = own;
        if (trouble != null) {
            state = State.RETRYING;
        } else if (own == State.RUNNING) {
            state = owned == null ? State.STARTING : blockage == null ? State.RUNNING : State.BLOCKED;
        }
        AssignedPartition last = previous.get(partition);
        return new PartitionStatus(
                partition,
                lastMetadata == null ? null : lastMetadata.positionKey(table, partition),
                owned == null ? -1 : owned.version(),
                state,
                state == State.WAITING
                        ? ownError
                        : Objects.requireNonNullElse(blockage, Objects.requireNonNullElse(trouble, ownError)),
                last == null ? assignedAt : last.waitingSince());
    }
}
