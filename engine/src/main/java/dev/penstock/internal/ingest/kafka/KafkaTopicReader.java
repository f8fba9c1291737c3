package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import com.google.common.collect.AbstractIterator;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.client.TopicReader;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.TopicPattern;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's topics, one partition at a time, and neither joins its group nor commits for it. It connects at its
 * first use, serves one thread at a time, and fails with NETWORK_ERROR.
 */
public final class KafkaTopicReader implements TopicReader {
    /** How long a partition may give nothing before its known end. */
    private static final Duration NO_PROGRESS_TIMEOUT = Duration.ofSeconds(15);

    private static final Duration POLL = Duration.ofMillis(200);

    /** Each poll has a fixed cost, which small polls would make larger than that of decoding. */
    private static final int POLLED_MESSAGES = 8192;

    /** Only a member of a group needs the store's id. */
    private static final UUID NO_STORE = new UUID(0, 0);

    private final KafkaTable table;
    private final KafkaCluster broker;
    private final PollSizeLimit sizeLimit = new PollSizeLimit();
    private @Nullable KafkaConsumer<ByteBuffer, ByteBuffer> consumer;

    public KafkaTopicReader(KafkaTable table) {
        this.table = table;
        this.broker = new RealKafkaCluster(table, NO_STORE);
    }

    /** Fails unless each topic that the table names exists, and all its partitions can be read. */
    public TopicMetadata metadata() {
        TopicMetadata metadata = availableMetadata().requireComplete();
        for (String topic : table.topics()) {
            if (!TopicPattern.isPattern(topic) && !metadata.topicIds().containsKey(topic)) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "Topic " + topic + " does not exist at " + String.join(",", table.brokers()));
            }
        }
        return metadata;
    }

    /** Whatever Kafka tells now. */
    public TopicMetadata availableMetadata() {
        return KafkaCluster.await(broker.metadata());
    }

    public Map<PartitionId, GroupOffset> groupOffsets() {
        return KafkaCluster.await(broker.groupOffsets());
    }

    @Override
    public Iterator<Message> read(PartitionId partition, TopicMetadata.Range range) {
        if (range.start() >= range.end()) {
            return Collections.emptyIterator();
        }
        TopicPartition assigned = KafkaGroupConsumer.toKafka(partition);
        try {
            if (consumer == null) {
                consumer = new KafkaConsumer<>(properties(table), sizeLimit, sizeLimit);
            }
            consumer.assign(List.of(assigned));
            consumer.seek(assigned, range.start());
            return new Fetching(consumer, assigned, range);
        } catch (KafkaException e) {
            throw RealKafkaCluster.failure(table, e);
        }
    }

    static Map<String, Object> properties(KafkaTable table) {
        Map<String, Object> properties = ClientProperties.consumer(table, NO_STORE, 0, PollInterval.RESPONSIVE);
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, POLLED_MESSAGES);
        // The client fetches ahead, and a fetch that waits at one partition's end holds up the next partition.
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 2);
        return properties;
    }

    @Override
    public void close() {
        try (broker) {
            if (consumer != null) {
                consumer.close(CloseOptions.timeout(Duration.ofMillis(100)));
            }
        } catch (KafkaException e) {
            throw RealKafkaCluster.failure(table, e);
        }
    }

    private final class Fetching extends AbstractIterator<Message> {
        private final KafkaConsumer<ByteBuffer, ByteBuffer> client;
        private final TopicPartition partition;
        private final long end;
        private long position;
        private Iterator<ConsumerRecord<ByteBuffer, ByteBuffer>> polled = Collections.emptyIterator();

        Fetching(KafkaConsumer<ByteBuffer, ByteBuffer> client, TopicPartition partition, TopicMetadata.Range range) {
            this.client = client;
            this.partition = partition;
            this.position = range.start();
            this.end = range.end();
        }

        @Override
        protected @Nullable Message computeNext() {
            while (!polled.hasNext() && position < end) {
                advance();
            }
            ConsumerRecord<ByteBuffer, ByteBuffer> next = polled.hasNext() ? polled.next() : null;
            return next == null || next.offset() >= end ? endOfData() : new KafkaGroupConsumer.Fetched(next);
        }

        private Iterator<ConsumerRecord<ByteBuffer, ByteBuffer>> poll() {
            sizeLimit.renew();
            try {
                return client.poll(POLL).records(partition).iterator();
            } catch (KafkaException e) {
                if (PollSizeLimit.explains(e)) {
                    return Collections.emptyIterator();
                }
                throw e;
            }
        }

        /** The position also moves over the holes that transactions and compaction leave. */
        private void advance() {
            long deadline = System.nanoTime() + NO_PROGRESS_TIMEOUT.toNanos();
            long before = position;
            try {
                while (position == before) {
                    if (System.nanoTime() - deadline > 0) {
                        throw new PenstockException(
                                NETWORK_ERROR,
                                "Kafka at %s gave nothing of %s for %d s, at offset %d of %d"
                                        .formatted(
                                                String.join(",", table.brokers()),
                                                KafkaGroupConsumer.fromKafka(partition),
                                                NO_PROGRESS_TIMEOUT.toSeconds(),
                                                position,
                                                end));
                    }
                    polled = poll();
                    position = client.position(partition);
                }
            } catch (OffsetOutOfRangeException e) {
                throw new PenstockException(
                        NETWORK_ERROR,
                        "Offset %d of %s was deleted while the query ran. Run it again"
                                .formatted(position, KafkaGroupConsumer.fromKafka(partition)),
                        e);
            } catch (KafkaException e) {
                throw RealKafkaCluster.failure(table, e);
            }
        }
    }
}
