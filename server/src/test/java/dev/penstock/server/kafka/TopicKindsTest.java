package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Topics that are compressed, transactional, compacted, or found by a pattern. */
@Tag("slow")
class TopicKindsTest {
    private final Broker broker = Fixture.broker();
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name).with("receive_timeout", "40");

    @AfterEach
    void drop() {
        sql.run("DROP DATABASE " + name);
    }

    @Test
    void everyCodecIsRead() throws IOException {
        broker.createTopic(name, 1);
        for (String codec : List.of("gzip", "lz4", "none", "snappy", "zstd")) {
            try (Producer<String, String> producer = producer("compression.type", codec)) {
                send(producer, codec, codec);
            }
        }
        read(name);

        assertThat(synced()).isEqualTo("gzip lz4 none snappy zstd");
    }

    @Test
    void abortedTransactionsAreNeitherRowsNorLag() throws IOException {
        broker.createTopic(name, 1);
        read(name);
        try (Producer<String, String> producer = producer("transactional.id", name)) {
            producer.initTransactions();
            for (String value : List.of("aborted", "kept", "aborted")) {
                producer.beginTransaction();
                send(producer, value, value);
                if (value.equals("kept")) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }

        await().untilAsserted(() -> assertThat(synced() + " " + progress()).isEqualTo("kept 6\t0\trunning"));
    }

    @Test
    void anOpenTransactionShowsWhatItHoldsBack() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("before"));
        read(name);
        try (Producer<String, String> producer = producer("transactional.id", name)) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, "inside", "inside");
            broker.produce(name, 0, List.of("later", "latest"));
            assertThat(synced()).isEqualTo("before");

            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(progress()).isEqualTo("1\t3\tawaiting_transaction"));
            assertThat(info("last_stable_offset, end_offset, lag_seconds > 0, open_transaction_seconds > 0"))
                    .isEqualTo("1\t4\t1\t1");
            assertThat(info("last_error")).contains("transaction", "offset 1", "kafka-transactions");
            assertThat(Sql.send(HttpRequest.newBuilder(Fixture.server().url().resolve("/metrics")))
                            .text())
                    .containsPattern("penstock_kafka_lag_messages\\{database=\"" + name + ".*} 3.0")
                    .containsPattern("penstock_kafka_open_transaction_seconds\\{database=\"" + name + ".*} [1-9]");
            producer.commitTransaction();
        }

        await().untilAsserted(() ->
                assertThat(synced() + " " + progress()).isEqualTo("before inside later latest 5\t0\trunning"));
        assertThat(info("open_transaction_seconds, last_error = ''")).isEqualTo("0\t1");
    }

    @Test
    void compactedHolesAreNoLag() throws Exception {
        AlterConfigOp eager =
                new AlterConfigOp(new ConfigEntry("log.cleaner.backoff.ms", "200"), AlterConfigOp.OpType.SET);
        broker.admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(eager)))
                .all()
                .get();
        Map<String, String> compacted =
                Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0");
        broker.admin()
                .createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(compacted)))
                .all()
                .get();
        try (Producer<String, String> producer = producer("linger.ms", "5")) {
            for (String value : List.of("a1", "b1", "a2", "a3", "c1", "c2", "d1")) {
                send(producer, value.substring(0, 1), value);
                Thread.sleep(3);
            }
        }
        await().atMost(Duration.ofSeconds(40))
                .until(() -> broker.values(name, 0).size() == 4);
        read(name);

        assertThat(synced()).isEqualTo("a3 b1 c2 d1");
        assertThat(progress()).isEqualTo("7\t0\trunning");
    }

    @Test
    void aPatternFindsTopicsThatAppearLater() throws IOException {
        read("^" + name + "-(eu|us)");
        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("No topic matches ^" + name);

        for (String region : List.of("eu", "asia")) {
            broker.createTopic(name + "-" + region, 1);
            broker.produce(name + "-" + region, 0, List.of(region));
        }
        assertThat(synced()).isEqualTo("eu");

        broker.createTopic(name + "-us.east", 2);
        broker.produce(name + "-us.east", 1, List.of("us"));
        assertThat(synced()).isEqualTo("eu us");
    }

    private Producer<String, String> producer(String property, String value) {
        return new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", broker.address(), property, value),
                new StringSerializer(),
                new StringSerializer());
    }

    private void send(Producer<String, String> producer, String key, String value) {
        assertThat(producer.send(new ProducerRecord<>(name, key, value))).succeedsWithin(Duration.ofSeconds(30));
    }

    private void read(String topics) {
        sql.run("CREATE TABLE queue (value String) ENGINE = Kafka('%s', '%s', '%s', 'CSV')"
                .formatted(broker.address(), topics, name));
        sql.run("CREATE MATERIALIZED VIEW target ENGINE = MergeTree ORDER BY value AS SELECT value FROM queue");
    }

    private String synced() {
        sql.run("SYSTEM SYNC KAFKA queue");
        return sql.run("SELECT value FROM target ORDER BY value").replace('\n', ' ');
    }

    private String progress() {
        return info("offset, lag, state");
    }

    private String info(String columns) {
        return sql.run("SELECT " + columns + " FROM system.kafka_consumers_info WHERE database = currentDatabase()");
    }
}
