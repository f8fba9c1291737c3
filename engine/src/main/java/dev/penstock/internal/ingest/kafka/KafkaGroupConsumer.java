package dev.penstock.internal.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A group member on Kafka's consumer. Keys and values are views of the fetched bytes, not copies. */
final class KafkaGroupConsumer implements GroupConsumer, ConsumerRebalanceListener {
    private static final Duration COMMIT_DEADLINE = Duration.ofSeconds(2);

    private static final Set<String> CONNECTION_COUNTERS =
            Set.of("connection-creation-total", "connection-close-total");

    private final KafkaTable table;
    private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
    private final Listener listener;
    private final PollInterval polling;
    private final List<Metric> connectionCounters;
    private final Subscription subscription;
    private Set<String> subscribed = Set.of();
    private final PollSizeLimit sizeLimit = new PollSizeLimit();

    /** Where the client will fetch next. Its own answer to that may block, or fail for another partition's sake. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    /** A static member that returns after a crash is given its old partitions, whatever topics have appeared since. */
    private boolean needsRebalance;

    private final SeenLeaderEpochs seenEpochs = new SeenLeaderEpochs();

    KafkaGroupConsumer(
            KafkaTable table,
            Map<String, Object> properties,
            PollInterval polling,
            Subscription subscription,
            Listener listener) {
        this.polling = polling;
        this.subscription = subscription;
        this.needsRebalance = subscription.hasPatterns();
        this.table = table;
        this.listener = listener;
        this.consumer = new KafkaConsumer<>(properties, sizeLimit, sizeLimit);
        this.connectionCounters = consumer.metrics().values().stream()
                .filter(metric ->
                        CONNECTION_COUNTERS.contains(metric.metricName().name()))
                .<Metric>map(metric -> metric)
                .toList();
    }

    @Override
    public void poll(Duration timeout) {
        seenEpochs.requireUsableClient();
        followSubscription();
        if (subscribed.isEmpty()) {
            Threads.sleep(timeout);
            return;
        }
        ConsumerRecords<ByteBuffer, ByteBuffer> records;
        try {
            sizeLimit.renew();
            records = consumer.poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            reportInvalidOffsets(e);
            return;
        } catch (KafkaException e) {
            if (PollSizeLimit.explains(e) || (PartitionProbe.mayBeCorruption(e) && reportCorruption(e))) {
                return;
            }
            throw RealKafkaCluster.readFailure(table, e);
        }
        records.nextOffsets().forEach((partition, next) -> {
            positions.put(partition, next.offset());
            seenEpochs.note(partition, next);
            deliverByEpoch(fromKafka(partition), records.records(partition), next);
        });
    }

    private void deliverByEpoch(
            PartitionId partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, OffsetAndMetadata next) {
        long delivered = -1;
        for (int from = 0, to; from < records.size(); from = to) {
            Optional<Integer> epoch = records.get(from).leaderEpoch();
            // Epochs never fall, so nearly every poll is settled by its last message.
            to = records.get(records.size() - 1).leaderEpoch().equals(epoch) ? records.size() : from + 1;
            while (to < records.size() && records.get(to).leaderEpoch().equals(epoch)) {
                to++;
            }
            delivered = records.get(to - 1).offset() + 1;
            listener.fetched(partition, messages(records.subList(from, to)), delivered, epoch.orElse(null));
        }
        if (next.offset() > delivered) {
            listener.fetched(
                    partition, List.of(), next.offset(), next.leaderEpoch().orElse(null));
        }
    }

    /** The client reports a truncation at the poll after it learns of it, and a seek may have come between. */
    private void reportInvalidOffsets(OffsetOutOfRangeException failure) {
        Map<TopicPartition, OffsetAndMetadata> divergences =
                failure instanceof LogTruncationException truncation ? truncation.divergentOffsets() : Map.of();
        failure.offsetOutOfRangePartitions().forEach((partition, offset) -> {
            if (!offset.equals(positions.get(partition))) {
                return;
            }
            OffsetAndMetadata end = divergences.get(partition);
            if (end == null) {
                if (failure instanceof LogTruncationException) {
                    seenEpochs.noteUnknownToLeader(partition);
                }
                listener.outOfRange(fromKafka(partition));
            } else {
                listener.truncated(
                        fromKafka(partition), new Divergence(end.leaderEpoch().orElseThrow(), end.offset()));
            }
        });
    }

    /**
     * Returns whether a partition fails on its own too. The client names the partition only in the text of some errors,
     * so the text just decides which is tried first.
     */
    private boolean reportCorruption(KafkaException failure) {
        String text = String.valueOf(failure.getMessage());
        for (TopicPartition partition : positions.keySet().stream()
                .sorted(Comparator.comparing(each -> !text.contains(each.toString())))
                .toList()) {
            Optional<String> cause =
                    new PartitionProbe(table).corruptionAt(partition, requireNonNull(positions.get(partition)));
            if (cause.isPresent()) {
                positions.remove(partition);
                consumer.pause(List.of(partition));
                // The client keeps a fetch that it cannot parse ahead of all others, until the position is elsewhere.
                consumer.seek(partition, Long.MAX_VALUE);
                listener.corrupt(fromKafka(partition), cause.get());
                return true;
            }
        }
        return false;
    }

    private void followSubscription() {
        Set<String> topics = subscription.topics();
        if (!topics.isEmpty() && !topics.equals(subscribed)) {
            consumer.subscribe(topics, this);
            subscribed = topics;
        } else if (needsRebalance && !consumer.assignment().isEmpty()) {
            consumer.enforceRebalance();
            needsRebalance = false;
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        consumer.pause(partitions);
        // Any position keeps the client from looking for one of its own. None is read from before the next seek.
        partitions.forEach(partition -> consumer.seek(partition, 0));
        listener.assigned(partitions.stream().map(KafkaGroupConsumer::fromKafka).toList());
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        listener.revoked(false);
        positions.clear();
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        listener.revoked(true);
        positions.clear();
    }

    @Override
    public void seek(PartitionId partition, long offset, PartitionPosition.@Nullable Epoch epoch) {
        consumer.seek(toKafka(partition), toKafka(offset, epoch));
        seenEpochs.note(toKafka(partition), toKafka(offset, epoch));
        positions.put(toKafka(partition), offset);
    }

    @Override
    public void fetchOnly(Set<PartitionId> partitions) {
        Map<Boolean, List<TopicPartition>> wanted = consumer.assignment().stream()
                .collect(Collectors.partitioningBy(partition -> partitions.contains(fromKafka(partition))));
        consumer.resume(wanted.get(true));
        consumer.pause(wanted.get(false));
    }

    @Override
    public boolean isAtEnd(PartitionId partition) {
        return consumer.currentLag(toKafka(partition)).orElse(1) <= 0;
    }

    @Override
    public Map<PartitionId, GroupOffset> committed(Set<PartitionId> partitions) {
        try {
            return fromKafka(consumer.committed(
                    partitions.stream().map(KafkaGroupConsumer::toKafka).collect(Collectors.toSet())));
        } catch (KafkaException e) {
            throw RealKafkaCluster.readFailure(table, e);
        }
    }

    @Override
    public void commit(Map<PartitionId, GroupOffset> offsets) {
        Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>();
        offsets.forEach((partition, offset) ->
                request.put(toKafka(partition), new OffsetAndMetadata(offset.offset(), offset.metadata())));
        try {
            consumer.commitSync(request, COMMIT_DEADLINE);
        } catch (KafkaException e) {
            throw RealKafkaCluster.readFailure(table, e);
        }
    }

    @Override
    public long connectionChanges() {
        return connectionCounters.stream()
                .mapToLong(counter -> ((Number) counter.metricValue()).longValue())
                .sum();
    }

    @Override
    public String id() {
        return consumer.groupMetadata().memberId();
    }

    @Override
    public void close() {
        try {
            consumer.close(CloseOptions.timeout(polling.close())
                    .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        } catch (KafkaException e) {
            throw RealKafkaCluster.failure(table, e);
        }
    }

    static PartitionId fromKafka(TopicPartition partition) {
        return new PartitionId(partition.topic(), partition.partition());
    }

    /** Kafka gives null for a partition that the group has no offset in. */
    static Map<PartitionId, GroupOffset> fromKafka(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return offsets.entrySet().stream()
                .filter(entry -> entry.getValue() != null)
                .collect(Collectors.toMap(
                        entry -> fromKafka(entry.getKey()),
                        entry -> new GroupOffset(
                                entry.getValue().offset(), entry.getValue().metadata())));
    }

    static OffsetAndMetadata toKafka(long offset, PartitionPosition.@Nullable Epoch epoch) {
        return new OffsetAndMetadata(offset, Optional.ofNullable(epoch).map(PartitionPosition.Epoch::number), "");
    }

    static TopicPartition toKafka(PartitionId partition) {
        return new TopicPartition(partition.topic(), partition.number());
    }

    private static List<Message> messages(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        return new AbstractList<>() {
            @Override
            public Message get(int index) {
                return new Fetched(records.get(index));
            }

            @Override
            public int size() {
                return records.size();
            }
        };
    }

    record Fetched(ConsumerRecord<ByteBuffer, ByteBuffer> fetched) implements Message {
        @Override
        public long offset() {
            return fetched.offset();
        }

        @Override
        public long timestampMillis() {
            return fetched.timestamp();
        }

        @Override
        public @Nullable ByteBuffer key() {
            return fetched.key();
        }

        @Override
        public @Nullable ByteBuffer value() {
            return fetched.value();
        }

        /** It is asked for each message of a registry's format, so it makes no list. */
        @Override
        public @Nullable Bytes lastHeader(String name) {
            org.apache.kafka.common.header.Header header = fetched.headers().lastHeader(name);
            byte[] value = header == null ? null : header.value();
            return value == null || value.length == 0 ? null : new Bytes(value);
        }

        @Override
        public List<Header> headers() {
            return Arrays.stream(fetched.headers().toArray())
                    .map(header ->
                            new Header(header.key(), header.value() == null ? Bytes.EMPTY : new Bytes(header.value())))
                    .toList();
        }
    }
}
