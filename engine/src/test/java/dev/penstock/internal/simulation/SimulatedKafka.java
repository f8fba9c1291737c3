package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.GroupMember;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.client.TopicReader;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.PositionSynchronizer;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.simulation.Faults.Fault;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;

/** A broker whose rebalances the simulation decides. A member that is not told of one keeps fetching, as a real one can. */
final class SimulatedKafka implements KafkaCluster {
    static final List<PartitionId> PARTITIONS =
            List.of(new PartitionId("a", 0), new PartitionId("a", 1), new PartitionId("b", 0));

    private record Stored(long offset, long timestampMillis, ByteBuffer key, ByteBuffer value, List<Header> headers)
            implements Message {}

    private final Faults faults;
    private final Map<PartitionId, List<Message>> logs = new TreeMap<>();
    private final Map<PartitionId, GroupOffset> groupOffsets = new HashMap<>();
    private final Map<PartitionId, Integer> owners = new TreeMap<>();
    private final Map<Integer, SimulatedMember> members = new HashMap<>();

    /** For each partition, the offset at which each leader epoch starts. The last is the present leader's. */
    private final Map<PartitionId, NavigableMap<Integer, Long>> epochs = new HashMap<>();

    private Map<String, String> topicIds = Map.of("a", "first", "b", "second");
    private Set<PartitionId> leaderless = Set.of();
    private Set<String> compacted = Set.of();
    private long retainedFrom;
    private List<GroupMember> foreignMembers = List.of();
    private Runnable meanwhile = () -> {};
    private Error memberFailure;

    SimulatedKafka(Faults faults) {
        this.faults = faults;
        PARTITIONS.forEach(partition -> logs.put(partition, new ArrayList<>()));
        PARTITIONS.forEach(partition -> epochs.put(partition, new TreeMap<>(Map.of(0, 0L))));
    }

    /** A null value is a tombstone. Returns the offset. */
    long produce(PartitionId partition, String value) {
        List<Message> log = logs.get(partition);
        log.add(new Stored(
                log.size(), 0, null, value == null ? null : ByteBuffer.wrap(value.getBytes(UTF_8)), List.of()));
        return log.size() - 1L;
    }

    void produce(PartitionId partition, LongFunction<Message> atOffset) {
        logs.get(partition).add(atOffset.apply(logs.get(partition).size()));
    }

    /** The new leader has only the messages before the offset. With fewer than all, the election is unclean. */
    void elect(PartitionId partition, long end) {
        List<Message> log = logs.get(partition);
        log.subList((int) end, log.size()).clear();
        NavigableMap<Integer, Long> starts = epochs.get(partition);
        int next = starts.lastKey() + 1;
        starts.values().removeIf(start -> start >= end);
        starts.put(next, end);
    }

    /** As Kafka answers OffsetsForLeaderEpoch. Empty if the log still has all that was read. */
    private Optional<GroupConsumer.Divergence> divergence(PartitionId partition, long offset, Integer epoch) {
        NavigableMap<Integer, Long> starts = epochs.get(partition);
        return Optional.ofNullable(epoch)
                .map(starts::higherEntry)
                .filter(next -> next.getValue() < offset)
                .map(next -> new GroupConsumer.Divergence(
                        Objects.requireNonNullElse(starts.floorKey(epoch), epoch), next.getValue()));
    }

    /** Kafka's client gives the zero id for each topic of a broker that has no ids. */
    void setHasTopicIds(boolean has) {
        String zero = Uuid.ZERO_UUID.toString();
        topicIds = Map.of("a", has ? "first" : zero, "b", has ? "second" : zero);
    }

    /** The topic gets another id, and keeps its messages. */
    void recreate(String topic) {
        topicIds = new HashMap<>(topicIds);
        topicIds.put(topic, "another");
    }

    void setCompacted(Set<String> topics) {
        compacted = topics;
    }

    /** Each partition is described as starting at the offset. */
    void expireBefore(long offset) {
        retainedFrom = offset;
    }

    void setLeaderless(Set<PartitionId> partitions) {
        leaderless = partitions;
    }

    /** Runs once, while the next question for the group's offsets is on its way. */
    void whileAsked(Runnable others) {
        meanwhile = others;
    }

    /** The next member that is asked for its id throws it. */
    void failOnce(Error failure) {
        memberFailure = failure;
    }

    /** The uninformed member goes on as if it still owned its partitions, until the next rebalance. */
    void rebalance(Function<PartitionId, Integer> owner, int uninformed) {
        PARTITIONS.forEach(partition -> owners.put(partition, owner.apply(partition)));
        members.forEach((index, member) -> member.rejoins |= index != uninformed);
    }

    Map<PartitionId, Long> ends() {
        return PARTITIONS.stream().collect(Collectors.toMap(partition -> partition, partition ->
                (long) logs.get(partition).size()));
    }

    long groupOffset(PartitionId partition) {
        return groupOffsets.containsKey(partition) ? groupOffsets.get(partition).offset() : 0;
    }

    @Override
    public CompletableFuture<TopicMetadata> metadata() {
        Map<PartitionId, TopicMetadata.Range> ranges = new HashMap<>();
        ends().forEach((partition, end) -> ranges.put(partition, new TopicMetadata.Range(retainedFrom, end)));
        ranges.keySet().removeAll(leaderless);
        Map<PartitionId, TopicMetadata.LogEnd> logEnds = Maps.transformEntries(
                ranges,
                (partition, range) -> new TopicMetadata.LogEnd(
                        range.end(), epochs.get(partition).lastKey()));
        return CompletableFuture.completedFuture(
                new TopicMetadata("cluster", topicIds, ranges, Map.copyOf(logEnds), leaderless, Set.of()));
    }

    @Override
    public CompletableFuture<Map<PartitionId, GroupOffset>> groupOffsets() {
        Runnable others = meanwhile;
        meanwhile = () -> {};
        others.run();
        return CompletableFuture.completedFuture(Map.copyOf(groupOffsets));
    }

    /** Those of another server, which this broker does not otherwise tell from ours. */
    void setForeignMembers(List<GroupMember> others) {
        foreignMembers = others;
    }

    @Override
    public CompletableFuture<List<GroupMember>> foreignMembers() {
        return CompletableFuture.completedFuture(foreignMembers);
    }

    @Override
    public CompletableFuture<Map<String, String>> topicIds(Set<String> topics) {
        return metadata().thenApply(TopicMetadata::topicIds);
    }

    @Override
    public CompletableFuture<Map<PartitionId, Long>> offsetsAt(Set<PartitionId> partitions, long timestampMillis) {
        throw new UnsupportedOperationException("Its messages have no times");
    }

    @Override
    public boolean isAnyTruncated(Map<PartitionId, PartitionPosition> positions) {
        return positions.entrySet().stream()
                .anyMatch(each -> divergence(
                                each.getKey(),
                                each.getValue().offset(),
                                each.getValue().epoch().number())
                        .isPresent());
    }

    @Override
    public long firstReadableOffset(PartitionId partition, TopicMetadata.Range range, Runnable checkpoint) {
        return range.start();
    }

    @Override
    public CompletableFuture<Set<String>> compactedTopics(Set<String> topics) {
        return CompletableFuture.completedFuture(compacted);
    }

    @Override
    public TopicReader reader() {
        return new TopicReader() {
            @Override
            public Iterator<Message> read(PartitionId partition, TopicMetadata.Range range) {
                return List.copyOf(logs.get(partition).subList((int) range.start(), (int) range.end()))
                        .iterator();
            }

            @Override
            public void close() {}
        };
    }

    /** One of the table's consumers. */
    TableConsumer consumer(RunningNode node, Table queue, int index) {
        KafkaTable table = node.kafka(queue);
        return new TableConsumer(
                node.environment(),
                table,
                this,
                new PositionSynchronizer(node.environment(), table),
                new BlockBudget(),
                PollInterval.RESPONSIVE,
                index);
    }

    @Override
    public GroupConsumer join(int index, PollInterval pace, GroupConsumer.Listener listener) {
        SimulatedMember member = new SimulatedMember(index, listener);
        members.put(index, member);
        return member;
    }

    @Override
    public void close() {}

    private final class SimulatedMember implements GroupConsumer {
        private static final int MESSAGES_PER_FETCH = 3;

        private final int index;
        private final Listener listener;
        private final Map<PartitionId, Long> positions = new TreeMap<>();
        private final Map<PartitionId, Integer> lastEpochs = new HashMap<>();
        private Set<PartitionId> fetching = Set.of();
        private boolean rejoins = true;

        SimulatedMember(int index, Listener listener) {
            this.index = index;
            this.listener = listener;
        }

        @Override
        public void poll(Duration timeout) {
            if (rejoins) {
                rejoins = false;
                listener.revoked(false);
                positions.clear();
                fetching = Set.of();
                listener.assigned(PARTITIONS.stream().filter(this::owns).toList());
            }
            // Paused partitions are validated too.
            for (PartitionId partition : List.copyOf(positions.keySet())) {
                Optional<Divergence> divergence =
                        divergence(partition, positions.get(partition), lastEpochs.get(partition));
                if (divergence.isPresent()) {
                    listener.truncated(partition, divergence.get());
                } else if (fetching.contains(partition)) {
                    fetch(partition);
                }
            }
        }

        private void fetch(PartitionId partition) {
            List<Message> log = logs.get(partition);
            int first = positions.get(partition).intValue();
            if (first > log.size()) {
                listener.outOfRange(partition);
            }
            NavigableMap<Integer, Long> starts = epochs.get(partition);
            starts.forEach((epoch, start) -> {
                int end = epoch.equals(starts.lastKey())
                        ? log.size()
                        : starts.higherEntry(epoch).getValue().intValue();
                int from = Math.max(first, start.intValue());
                int to = Math.min(end, first + MESSAGES_PER_FETCH);
                if (from < to) {
                    positions.put(partition, (long) to);
                    lastEpochs.put(partition, epoch);
                    listener.fetched(partition, List.copyOf(log.subList(from, to)), to, epoch);
                }
            });
        }

        private boolean owns(PartitionId partition) {
            return owners.getOrDefault(partition, 0) == index;
        }

        @Override
        public long connectionChanges() {
            return 0;
        }

        @Override
        public void seek(PartitionId partition, long offset, PartitionPosition.Epoch epoch) {
            positions.put(partition, offset);
            lastEpochs.put(partition, epoch == null ? null : epoch.number());
        }

        @Override
        public void fetchOnly(Set<PartitionId> partitions) {
            fetching = new TreeSet<>(partitions);
        }

        @Override
        public boolean isAtEnd(PartitionId partition) {
            return positions.get(partition) == logs.get(partition).size();
        }

        @Override
        public Map<PartitionId, GroupOffset> committed(Set<PartitionId> partitions) {
            return Map.copyOf(groupOffsets);
        }

        @Override
        public void commit(Map<PartitionId, GroupOffset> offsets) {
            Fault fault = faults.step("tell Kafka");
            boolean refused =
                    fault == Fault.FAILURE || !offsets.keySet().stream().allMatch(this::owns);
            if (!refused) {
                groupOffsets.putAll(offsets);
            }
            if (refused || fault == Fault.LOST_REPLY) {
                throw new PenstockException(NETWORK_ERROR, "The offsets were not acknowledged");
            }
        }

        @Override
        public String id() {
            Error failure = memberFailure;
            memberFailure = null;
            if (failure != null) {
                throw failure;
            }
            return "member-" + index;
        }

        @Override
        public void close() {}
    }
}
