package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.produce.TopicCreator;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What tests do to a Kafka broker. */
public final class Broker implements AutoCloseable {
    private final String address;
    private final Admin admin;
    private final Producer<byte[], byte[]> producer;

    public Broker(String address) {
        this.address = address;
        admin = Admin.create(Map.of("bootstrap.servers", address));
        producer = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", address, "batch.size", 256 << 10, "linger.ms", 20),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    public String address() {
        return address;
    }

    public Admin admin() {
        return admin;
    }

    public void createTopic(String topic, int partitions) throws IOException {
        TopicCreator.ensure(address, topic, partitions);
    }

    public void produce(String topic, int partition, List<String> values) throws IOException {
        produce(values.stream()
                .map(value -> new ProducerRecord<byte[], byte[]>(topic, partition, null, value.getBytes(UTF_8)))
                .toList());
    }

    /** Returns once the broker holds them all. */
    public void produce(List<ProducerRecord<byte[], byte[]>> records) throws IOException {
        List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
        producer.flush();
        try {
            for (Future<RecordMetadata> one : sent) {
                one.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IOException(e);
        }
    }

    public Map<TopicPartition, Long> groupOffsets(String group) throws ExecutionException, InterruptedException {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    /** The values that a partition holds now. */
    public List<byte[]> values(String topic, int partition) {
        List<TopicPartition> assigned = List.of(new TopicPartition(topic, partition));
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.<String, Object>of("bootstrap.servers", address, "fetch.max.wait.ms", 10),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(assigned);
            consumer.seekToBeginning(assigned);
            long end = consumer.endOffsets(assigned).get(assigned.get(0));
            List<byte[]> values = new ArrayList<>();
            while (consumer.position(assigned.get(0)) < end) {
                consumer.poll(Duration.ofSeconds(1)).forEach(message -> values.add(message.value()));
            }
            return values;
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
    }
}
