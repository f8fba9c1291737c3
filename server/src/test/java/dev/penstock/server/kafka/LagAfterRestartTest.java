package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LagAfterRestartTest {
    @Test
    void aStoppedTableTellsTheAgeOfItsOldestUnreadMessage(@TempDir Path directory) throws IOException {
        Broker broker = Fixture.broker();
        String topic = Fixture.uniqueName();
        broker.createTopic(topic, 1);
        broker.produce(List.of(message(topic, Duration.ofHours(3))));
        ServerConfig config = ServerConfig.defaults().withHttpPort(0).withDataDirectory(directory);
        try (PenstockServer server = PenstockServer.start(config)) {
            Sql sql = new Sql(server.url());
            sql.run("""
                    CREATE TABLE queue (n UInt8) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')
                    PARALLEL WITH CREATE MATERIALIZED VIEW target ENGINE = Memory AS SELECT n FROM queue
                    """.formatted(broker.address(), topic));
            sql.run("SYSTEM SYNC KAFKA queue");
            sql.run("SYSTEM STOP queue");
        }
        broker.produce(List.of(message(topic, Duration.ofHours(2)), message(topic, Duration.ofHours(1))));

        try (PenstockServer server = PenstockServer.start(config)) {
            Sql sql = new Sql(server.url());
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(
                                    sql.run("SELECT lag, intDiv(lag_seconds, 3600) FROM system.kafka_consumers_info"))
                            .isEqualTo("2\t2"));
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(sql.run(
                                    "SELECT max(lag), intDiv(max(lag_seconds), 3600) FROM system.kafka_history"))
                            .isEqualTo("2\t2"));
        }
    }

    private static ProducerRecord<byte[], byte[]> message(String topic, Duration age) {
        return new ProducerRecord<>(topic, 0, Instant.now().minus(age).toEpochMilli(), null, new byte[] {'1'});
    }
}
