package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.QueryLimits;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams on a server whose config stands in their way. */
@Tag("slow")
class StalledStreamsTest {
    private final Broker broker = Fixture.broker();
    private final String topic = Fixture.uniqueName();

    @TempDir
    Path directory;

    @Test
    void aBlockTooLargeForTheQueryMemoryLandsInPieces() throws IOException {
        broker.createTopic(topic, 1);
        Random random = new Random(1);
        broker.produce(
                topic,
                0,
                Stream.generate(() -> new BigInteger(20_000, random).toString(16))
                        .limit(12_000)
                        .toList());
        try (PenstockServer server = start(Map.of("broker", broker.address()))) {
            Sql sql = createPipeline(server).with("receive_timeout", "50");

            sql.run("SYSTEM SYNC KAFKA queue");

            assertThat(sql.run("SELECT count(), uniqExact(position) FROM kept")).isEqualTo("12000\t12000");
        }
    }

    @Test
    void aMessageTooLargeForTheQueryMemoryHoldsOnlyItsPartitionAndCanBeSkipped() throws IOException {
        broker.createTopic(topic, 2);
        broker.produce(topic, 0, List.of("1", "10000000", "2"));
        broker.produce(topic, 1, List.of("3"));

        try (PenstockServer server = start(Map.of())) {
            Sql sql = new Sql(server.url());
            sql.run("CREATE TABLE queue (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                    .formatted(broker.address(), topic));
            sql.run(
                    "CREATE MATERIALIZED VIEW kept ENGINE = MergeTree ORDER BY n AS SELECT n, length(groupArray(i)) AS size FROM queue ARRAY JOIN range(n) AS i GROUP BY n");
            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() -> assertThat(
                                    sql.run(
                                            "SELECT offset, state, last_error FROM system.kafka_consumers_info ORDER BY partition"))
                            .matches("1\tretrying\t.*partition 0, offset 1.*MEMORY_LIMIT_EXCEEDED.*\n1\trunning\t"));

            sql.run("SYSTEM SKIP KAFKA queue");
            sql.run("SYSTEM SYNC KAFKA queue");

            assertThat(sql.run("SELECT n FROM kept ORDER BY n")).isEqualTo("1\n2\n3");
            assertThat(sql.run("SELECT raw_message FROM system.dead_letter_queue"))
                    .isEqualTo("10000000");
        }
    }

    @Test
    void aStreamThatCannotStartSaysWhy() throws IOException {
        try (PenstockServer server = start(Map.of("broker", broker.address()))) {
            createPipeline(server);
        }

        try (PenstockServer server = start(Map.of())) {
            Sql sql = new Sql(server.url());
            assertThat(sql.run("SELECT exceptions.text FROM system.kafka_consumers"))
                    .contains("{broker}");
            assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("{broker}");
        }
    }

    private PenstockServer start(Map<String, String> macros) throws IOException {
        return PenstockServer.start(ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory)
                .withQueries(new QueryLimits(64L << 20))
                .withMacros(macros));
    }

    private Sql createPipeline(PenstockServer server) {
        Sql sql = new Sql(server.url());
        sql.run("CREATE TABLE queue (line String) ENGINE = Kafka('{broker}', '%s', '%1$s', 'CSV')".formatted(topic));
        sql.run(
                "CREATE MATERIALIZED VIEW kept ENGINE = MergeTree ORDER BY position AS SELECT line, _offset AS position FROM queue");
        return sql;
    }
}
