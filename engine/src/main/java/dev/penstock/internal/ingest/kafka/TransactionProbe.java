package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.OutboxProducer.Outcome;
import dev.penstock.internal.ingest.config.ClientRole;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Finds out whether the last transaction of an outbox was committed, once its producer has been fenced. The group's offset
 * tells for seven days by default, and the topic for as long as it keeps the transaction's messages.
 *
 * @param recordedAt the partition whose offset in the group names the last committed transaction
 */
record TransactionProbe(KafkaTable table, String group, TopicPartition recordedAt) {
    private static final Duration POLL = Duration.ofMillis(100);

    Outcome outcomeOf(PreparedTransaction transaction) {
        Optional<String> recorded = recorded();
        if (recorded.isPresent()) {
            return recorded.get().equals(transaction.id().toString()) ? Outcome.COMMITTED : Outcome.ABORTED;
        }
        PreparedTransaction.SentMessage sample = transaction.sample();
        if (!isStored(sample)) {
            return Outcome.UNKNOWN;
        }
        if (isReadable(sample, IsolationLevel.READ_COMMITTED)) {
            return Outcome.COMMITTED;
        }
        // Retention or compaction may have taken it between the two reads.
        return isStored(sample) ? Outcome.ABORTED : Outcome.UNKNOWN;
    }

    /**
     * Unlike the admin client, a consumer waits for an offset whose transaction is still being completed. An offset that
     * someone has reset has no metadata.
     */
    private Optional<String> recorded() {
        try (KafkaConsumer<byte[], byte[]> consumer = consumer(IsolationLevel.READ_COMMITTED)) {
            return Optional.ofNullable(consumer.committed(Set.of(recordedAt)).get(recordedAt))
                    .map(OffsetAndMetadata::metadata)
                    .filter(metadata -> !metadata.isEmpty());
        }
    }

    private boolean isStored(PreparedTransaction.SentMessage message) {
        return isReadable(message, IsolationLevel.READ_UNCOMMITTED);
    }

    private boolean isReadable(PreparedTransaction.SentMessage message, IsolationLevel isolation) {
        TopicPartition partition = new TopicPartition(recordedAt.topic(), message.partition());
        try (KafkaConsumer<byte[], byte[]> consumer = consumer(isolation)) {
            if (consumer.partitionsFor(partition.topic()).size() <= partition.partition()) {
                return false;
            }
            consumer.assign(Set.of(partition));
            // For a committed read, the end is where the oldest open transaction begins, and that is waited for.
            if (isolation == IsolationLevel.READ_UNCOMMITTED
                    && requireNonNull(consumer.endOffsets(Set.of(partition)).get(partition)) <= message.offset()) {
                return false;
            }
            consumer.seek(partition, message.offset());
            Stopwatch waiting = Stopwatch.createStarted();
            while (consumer.position(partition) <= message.offset()) {
                if (waiting.elapsed().compareTo(ClientProperties.DEADLINE) > 0) {
                    throw new PenstockException(
                            NETWORK_ERROR,
                            "Offset %d of %s cannot be read yet, which tells whether the last messages were sent. An open transaction may lie before it"
                                    .formatted(message.offset(), partition));
                }
                for (ConsumerRecord<byte[], byte[]> found : consumer.poll(POLL)) {
                    if (found.offset() == message.offset()) {
                        return found.timestamp() == message.timestampMillis();
                    }
                }
            }
            return false;
        } catch (OffsetOutOfRangeException e) {
            return false;
        }
    }

    private KafkaConsumer<byte[], byte[]> consumer(IsolationLevel isolation) {
        Map<String, Object> properties = ClientProperties.admin(table, ClientRole.PRODUCER);
        properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation.toString());
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}
