package dev.penstock.benchmarks.rig;

import dev.penstock.benchmarks.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A real Kafka broker. Every topic has four partitions. */
public record Broker(Child process, String address) implements AutoCloseable {
    public static final int PARTITIONS = 4;

    private static final int RUN_MESSAGES = 1000;

    /** Returns the name of a topic that holds the workload's messages, and fills it the first time. */
    public String topicOf(Workload workload) throws ExecutionException, InterruptedException {
        String topic = workload.messages().name() + "-" + workload.rowCount();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            if (admin.listTopics().names().get().contains(topic)) {
                requireWhole(admin, topic, workload.rowCount());
                return topic;
            }
        }
        System.err.println("Filling the topic " + topic);
        create(topic, Map.of());
        SplittableRandom random = new SplittableRandom(1);
        try (KafkaProducer<byte[], byte[]> producer = producer(Duration.ofSeconds(1))) {
            for (long i = 0; i < workload.rowCount(); i++) {
                send(
                        producer,
                        topic,
                        (int) (i / RUN_MESSAGES % PARTITIONS),
                        workload.messages().make(i, random));
            }
        }
        return topicOf(workload);
    }

    private static void requireWhole(Admin admin, String topic, long count)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        IntStream.range(0, PARTITIONS)
                .forEach(number -> ends.put(new TopicPartition(topic, number), OffsetSpec.latest()));
        long stored = admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
        if (stored != count) {
            throw new IllegalStateException("The topic %s holds %s messages, not %s. Remove the sandbox under --dir"
                    .formatted(topic, stored, count));
        }
    }

    /** Returns the name of an empty topic, which lasts an hour. */
    public String newTopic() throws ExecutionException, InterruptedException {
        String topic = "live-" + UUID.randomUUID();
        create(topic, Map.of("retention.ms", "3600000"));
        return topic;
    }

    private void create(String topic, Map<String, String> configs) throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1).configs(configs)))
                    .all()
                    .get();
        }
    }

    /** It does not compress. */
    public KafkaProducer<byte[], byte[]> producer(Duration linger) {
        return new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        address,
                        "linger.ms",
                        linger.toMillis(),
                        "batch.size",
                        128 << 10,
                        "max.in.flight.requests.per.connection",
                        1),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    /** A message that is lost shows in the count that every benchmark checks. */
    public static void send(KafkaProducer<byte[], byte[]> producer, String topic, int partition, byte[] message) {
        Future<?> unused = producer.send(new ProducerRecord<>(topic, partition, null, message));
    }

    /** Of the ZooKeeper that runs in the same process. */
    String keeperAddress() throws IOException, InterruptedException {
        return process.awaitOutput("ZooKeeper\\D*(127\\.0\\.0\\.1:\\d+)");
    }

    /** The engine of a Kafka table with a group of its own. More settings can follow, after a comma. */
    public String engine(String topic, String format) {
        return "ENGINE = Kafka SETTINGS kafka_broker_list = '%s', kafka_topic_list = '%s', kafka_group_name = '%s', kafka_format = '%s'"
                .formatted(address, topic, UUID.randomUUID(), format);
    }

    @Override
    public void close() {
        process.close();
    }
}
