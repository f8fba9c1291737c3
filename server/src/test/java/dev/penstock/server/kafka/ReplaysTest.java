package dev.penstock.server.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** POPULATE and SYSTEM REBUILD where the topic has lost messages, and the rights that POPULATE needs. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class ReplaysTest {
    private static final String ROWS = "SELECT arraySort(groupArray(n)) FROM ";

    private final Broker broker = Fixture.broker();
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name);

    @Test
    void retentionBarsTheRebuildOfOldPartitionsAndIsAGapForPopulate() throws Exception {
        createPipeline(Map.of());
        consume("1", "2");
        consume("11", "12");
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();
        sql.run("ALTER TABLE feed MODIFY QUERY SELECT queue.n + 1 AS n FROM queue");

        assertThat(sql.post("SYSTEM REBUILD TABLE t").text())
                .contains("partition 0 of", "retention has taken the messages up to 1");
        sql.run("SYSTEM REBUILD TABLE t PARTITION 1");
        assertThat(sql.run(ROWS + "t")).isEqualTo("[1,2,12,13]");

        sql.run("CREATE MATERIALIZED VIEW fill TO late POPULATE AS SELECT n FROM queue");
        assertThat(sql.run(ROWS + "late")).isEqualTo("[11,12]");
        assertThat(
                        sql.run(
                                "SELECT first_offset, last_offset, reason FROM system.kafka_gaps WHERE database = currentDatabase()"))
                .isEqualTo("0\t1\tretention");
    }

    @Test
    void aCompactedTopicIsRebuiltFromOnlyByForce() throws Exception {
        createPipeline(Map.of("cleanup.policy", "compact"));
        consume("1");
        sql.run("ALTER TABLE feed MODIFY QUERY SELECT queue.n + 1 AS n FROM queue");

        assertThat(sql.post("SYSTEM REBUILD TABLE t").text()).contains("is compacted", "FORCE");
        assertThat(sql.run(ROWS + "t")).isEqualTo("[1]");
        sql.run("SYSTEM REBUILD TABLE t FORCE");
        assertThat(sql.run(ROWS + "t")).isEqualTo("[2]");
    }

    @Test
    void aDeadLetterHidesOnlyItsOwnMessage() throws Exception {
        createPipeline(Map.of());
        sql.run("ALTER TABLE feed MODIFY QUERY SELECT n FROM queue WHERE throwIf(n = 2) = 0");
        consume("1", "2");
        sql.run("CREATE MATERIALIZED VIEW fill TO late POPULATE AS SELECT n FROM queue");
        assertThat(sql.run(ROWS + "late")).isEqualTo("[1]");

        sql.run("SYSTEM STOP queue");
        broker.admin().deleteTopics(List.of(name)).all().get();
        await().ignoreExceptions().untilAsserted(() -> createTopic(Map.of()));
        sql.run("SYSTEM SEEK KAFKA queue TO EARLIEST");
        sql.run("SYSTEM START queue");
        consume("3", "4");
        sql.run("SYSTEM REBUILD TABLE late FORCE");
        assertThat(sql.run(ROWS + "late")).isEqualTo("[3,4]");
    }

    @Test
    void populateThroughANullTableNeedsTheRightToWhatFeedsIt() {
        sql.run("CREATE TABLE t (n UInt32) ENGINE = MergeTree ORDER BY n");
        sql.run("CREATE TABLE late AS t");
        sql.run("CREATE TABLE passing AS t ENGINE = Null");
        sql.run("CREATE MATERIALIZED VIEW feed TO passing AS SELECT n FROM t");
        sql.run("INSERT INTO t VALUES (1)");
        sql.run("CREATE USER %s IDENTIFIED BY 'secret'".formatted(name));
        sql.run("GRANT CREATE VIEW, INSERT ON %1$s.* TO %1$s".formatted(name));
        sql.run("GRANT SELECT ON passing TO " + name);
        Sql user = sql.with("user", name).with("password", "secret");
        String populate = "CREATE MATERIALIZED VIEW fill TO late POPULATE AS SELECT n FROM passing";

        assertThat(user.post(populate).text()).contains("ACCESS_DENIED", name + ".t");
        sql.run("GRANT SELECT ON t TO " + name);
        user.run(populate);
        assertThat(sql.run(ROWS + "late")).isEqualTo("[1]");
    }

    private void createPipeline(Map<String, String> topicSettings) throws Exception {
        createTopic(topicSettings);
        sql.run("CREATE TABLE t (n UInt32) ENGINE = MergeTree PARTITION BY intDiv(n, 10) ORDER BY n");
        sql.run("CREATE TABLE late AS t");
        sql.run(("CREATE TABLE queue (n UInt32) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                        + " SETTINGS kafka_handle_error_mode = 'dead_letter_queue'")
                .formatted(broker.address(), name));
        sql.run("CREATE MATERIALIZED VIEW feed TO t AS SELECT n FROM queue");
    }

    /** Kafka's controller answers before the broker knows the topic, so this waits for the broker. */
    private void createTopic(Map<String, String> settings) throws Exception {
        Uuid id = broker.admin()
                .createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(settings)))
                .topicId(name)
                .get();
        await().ignoreExceptions()
                .until(() -> broker.admin()
                        .describeTopics(List.of(name))
                        .allTopicNames()
                        .get()
                        .get(name)
                        .topicId()
                        .equals(id));
    }

    private void consume(String... messages) throws IOException {
        broker.produce(Stream.of(messages)
                .map(text -> new ProducerRecord<>(name, 0, text.getBytes(UTF_8), text.getBytes(UTF_8)))
                .toList());
        sql.run("SYSTEM SYNC KAFKA queue");
    }
}
