package dev.penstock.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KafkaSandboxTest {
    private static final TopicPartition EVENTS = new TopicPartition("events", 0);

    @TempDir
    Path directory;

    @Test
    void transactionsAndGroupOffsetsOutliveARestart() throws Exception {
        int port;
        try (KafkaSandbox kafka = KafkaSandbox.start(directory, 0)) {
            port = kafka.port();
            produceInTransactions(kafka);
            try (KafkaConsumer<String, String> consumer = consumer(kafka)) {
                consumer.commitSync(Map.of(EVENTS, new OffsetAndMetadata(1)));
            }
            assertThatThrownBy(() -> KafkaSandbox.start(directory, 0)).hasMessageContaining("Another sandbox is using");
        }

        try (KafkaSandbox kafka = KafkaSandbox.start(directory, port);
                KafkaConsumer<String, String> consumer = consumer(kafka)) {
            consumer.subscribe(List.of(EVENTS.topic()));
            assertThat(consumer.poll(Duration.ofSeconds(60)))
                    .extracting(ConsumerRecord::value)
                    .containsExactly("second");
        }
    }

    @Test
    void aTakenPortIsNamedAndLeavesTheDirectoryFree() throws IOException {
        try (ServerSocket taken = Loopback.reserve("The test", 0)) {
            assertThatThrownBy(() -> KafkaSandbox.start(directory, taken.getLocalPort()))
                    .isInstanceOf(BindException.class)
                    .hasMessageStartingWith("Kafka cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
        DirectoryLock.acquire(directory).close();
    }

    @Test
    void aPathThatKafkaWouldSplitIsRefused() {
        assertThatThrownBy(() -> KafkaSandbox.start(directory.resolve("a,b"), 0))
                .hasMessageContaining("without a comma");
    }

    private static void produceInTransactions(KafkaSandbox kafka) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.address()))) {
            admin.createTopics(List.of(new NewTopic(EVENTS.topic(), 1, (short) 1)))
                    .all()
                    .get();
        }
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.address(), "transactional.id", "writer");
        try (Producer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(EVENTS.topic(), "first")).get();
            producer.send(new ProducerRecord<>(EVENTS.topic(), "second")).get();
            producer.commitTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(EVENTS.topic(), "aborted")).get();
            producer.abortTransaction();
        }
    }

    private static KafkaConsumer<String, String> consumer(KafkaSandbox kafka) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", kafka.address(), "group.id", "readers", "isolation.level", "read_committed");
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }
}
