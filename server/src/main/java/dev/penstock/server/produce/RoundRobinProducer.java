package dev.penstock.server.produce;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Sends messages to the partitions of a topic in turn. The first one that fails stops all that follow. */
public final class RoundRobinProducer implements AutoCloseable {
    private static final int REQUEST_TIMEOUT_MILLIS = 15_000;
    private static final int DELIVERY_TIMEOUT_MILLIS = 30_000;

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final int partitions;
    private final AtomicLong stored = new AtomicLong();
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private long sent;

    private RoundRobinProducer(Producer<byte[], byte[]> producer, String topic, int partitions) {
        this.producer = producer;
        this.topic = topic;
        this.partitions = partitions;
    }

    /** Creates the topic with that many partitions, if it is missing. */
    public static RoundRobinProducer open(String brokers, String topic, int partitionsIfNew) throws IOException {
        int partitions = TopicCreator.ensure(brokers, topic, partitionsIfNew);
        Map<String, Object> settings = Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, brokers,
                ProducerConfig.BATCH_SIZE_CONFIG, 128 << 10,
                ProducerConfig.LINGER_MS_CONFIG, 10,
                ProducerConfig.MAX_BLOCK_MS_CONFIG, DELIVERY_TIMEOUT_MILLIS,
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MILLIS,
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, DELIVERY_TIMEOUT_MILLIS);
        return new RoundRobinProducer(
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()), topic, partitions);
    }

    public int partitions() {
        return partitions;
    }

    /** How many messages the broker has acknowledged. Any thread may ask. */
    public long storedCount() {
        return stored.get();
    }

    public void send(byte[] value) throws IOException {
        checkFailure();
        int partition = (int) (sent % partitions);
        long number = ++sent;
        var unused = producer.send(new ProducerRecord<>(topic, partition, null, value), (metadata, error) -> {
            if (error == null) {
                stored.incrementAndGet();
            } else {
                String message = "Message %d did not reach topic %s: %s".formatted(number, topic, error.getMessage());
                failure.compareAndSet(null, new IOException(message, error));
            }
        });
    }

    /** Returns once the broker holds everything that was sent. */
    public void flush() throws IOException {
        producer.flush();
        checkFailure();
    }

    /** Drops what has not been flushed. */
    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    private void checkFailure() throws IOException {
        IOException first = failure.get();
        if (first != null) {
            throw first;
        }
    }
}
