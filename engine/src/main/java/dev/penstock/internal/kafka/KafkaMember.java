package dev.penstock.internal.kafka;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.concurrent.Threads;
import dev.penstock.internal.format.Header;
import dev.penstock.internal.log.GroupOffset;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.log.Pace;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.table.KafkaTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A real consumer. Keys and values are views of the fetched bytes, not copies. */
final class KafkaMember implements Member, ConsumerRebalanceListener {
    private static final Duration COMMIT_DEADLINE = Duration.ofSeconds(2);

    private static final Set<String> CONNECTION_COUNTERS =
            Set.of("connection-creation-total", "connection-close-total");

    private final KafkaTable table;
    private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
    private final Listener listener;
    private final Pace pace;
    private final List<Metric> connectionCounters;
    private final Subscription subscription;
    private Set<String> subscribed = Set.of();
    private final PollAllowance allowance = new PollAllowance();

    /** A static member that returns after a crash is given its old partitions, whatever topics have appeared since. */
    private boolean owesRebalance;

    KafkaMember(
            KafkaTable table, Map<String, Object> properties, Pace pace, Subscription subscription, Listener listener) {
        this.pace = pace;
        this.subscription = subscription;
        this.owesRebalance = subscription.hasPatterns();
        this.table = table;
        this.listener = listener;
        this.consumer = new KafkaConsumer<>(properties, allowance, allowance);
        this.connectionCounters = consumer.metrics().values().stream()
                .filter(metric ->
                        CONNECTION_COUNTERS.contains(metric.metricName().name()))
                .<Metric>map(metric -> metric)
                .toList();
    }

    @Override
    public void poll(Duration timeout) {
        followSubscription();
        if (subscribed.isEmpty()) {
            Threads.sleep(timeout);
            return;
        }
        ConsumerRecords<ByteBuffer, ByteBuffer> records;
        try {
            allowance.renew();
            records = consumer.poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            e.partitions().forEach(partition -> listener.outOfRange(ours(partition)));
            return;
        } catch (KafkaException e) {
            if (PollAllowance.explains(e)) {
                return;
            }
            throw KafkaBroker.failure(table, e);
        }
        records.nextOffsets()
                .forEach((partition, next) ->
                        listener.fetched(ours(partition), messages(records.records(partition)), next.offset()));
    }

    private void followSubscription() {
        Set<String> topics = subscription.topics();
        if (!topics.isEmpty() && !topics.equals(subscribed)) {
            consumer.subscribe(topics, this);
            subscribed = topics;
        } else if (owesRebalance && !consumer.assignment().isEmpty()) {
            consumer.enforceRebalance();
            owesRebalance = false;
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        consumer.pause(partitions);
        // Any position keeps the client from looking for one of its own. None is read from before the next seek.
        partitions.forEach(partition -> consumer.seek(partition, 0));
        listener.assigned(partitions.stream().map(KafkaMember::ours).toList());
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        listener.revoked(false);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        listener.revoked(true);
    }

    @Override
    public void seek(TopicPart partition, long offset) {
        consumer.seek(theirs(partition), offset);
    }

    @Override
    public void fetchOnly(Set<TopicPart> partitions) {
        Map<Boolean, List<TopicPartition>> wanted = consumer.assignment().stream()
                .collect(Collectors.partitioningBy(partition -> partitions.contains(ours(partition))));
        consumer.resume(wanted.get(true));
        consumer.pause(wanted.get(false));
    }

    @Override
    public boolean isAtEnd(TopicPart partition) {
        return consumer.currentLag(theirs(partition)).orElse(1) <= 0;
    }

    @Override
    public Map<TopicPart, GroupOffset> committed(Set<TopicPart> partitions) {
        try {
            return ours(consumer.committed(
                    partitions.stream().map(KafkaMember::theirs).collect(Collectors.toSet())));
        } catch (KafkaException e) {
            throw KafkaBroker.failure(table, e);
        }
    }

    @Override
    public void commit(Map<TopicPart, GroupOffset> offsets) {
        Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>();
        offsets.forEach((partition, offset) ->
                request.put(theirs(partition), new OffsetAndMetadata(offset.offset(), offset.metadata())));
        try {
            consumer.commitSync(request, COMMIT_DEADLINE);
        } catch (KafkaException e) {
            throw KafkaBroker.failure(table, e);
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
            consumer.close(CloseOptions.timeout(pace.close())
                    .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        } catch (KafkaException e) {
            throw KafkaBroker.failure(table, e);
        }
    }

    static TopicPart ours(TopicPartition partition) {
        return new TopicPart(partition.topic(), partition.partition());
    }

    /** Kafka gives null for a partition that the group has no offset in. */
    static Map<TopicPart, GroupOffset> ours(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return offsets.entrySet().stream()
                .filter(entry -> entry.getValue() != null)
                .collect(Collectors.toMap(
                        entry -> ours(entry.getKey()),
                        entry -> new GroupOffset(
                                entry.getValue().offset(), entry.getValue().metadata())));
    }

    private static TopicPartition theirs(TopicPart partition) {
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

        @Override
        public List<Header> headers() {
            return Arrays.stream(fetched.headers().toArray())
                    .map(header ->
                            new Header(header.key(), header.value() == null ? Bytes.EMPTY : new Bytes(header.value())))
                    .toList();
        }
    }
}
