package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.tools.consumer.group.ConsumerGroupCommand;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who owns the position, between the store and Kafka. */
@Tag("slow")
class OffsetsTest {
    private final Broker broker = Fixture.broker();
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name);
    private final TopicPartition first = new TopicPartition(name, 0);

    @BeforeEach
    void readThreeMessages() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("1", "2", "3"));
        sql.run("CREATE TABLE target (id UInt8) ENGINE = MergeTree ORDER BY id");
        sql.run("CREATE TABLE queue (id UInt8) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                .formatted(broker.address(), name));
        sql.run("CREATE MATERIALIZED VIEW view TO target AS SELECT id FROM queue");
        assertThat(synced()).isEqualTo("1 2 3");
    }

    @AfterEach
    void drop() {
        sql.run("DROP DATABASE " + name);
    }

    @Test
    void aResetWithKafkasToolWhileDetachedIsHonouredOnce() throws Exception {
        sql.run("DETACH TABLE queue");
        assertThat(broker.groupOffsets(name)).isEqualTo(Map.of(first, 3L));

        reset("--to-offset", "1");
        sql.run("ATTACH TABLE queue");
        assertThat(synced()).isEqualTo("1 2 2 3 3");

        sql.run("DETACH TABLE queue");
        sql.run("ATTACH TABLE queue");
        assertThat(synced()).isEqualTo("1 2 2 3 3");
    }

    @Test
    void theWayOutThatABadMessageNamesWorks() throws IOException {
        broker.produce(name, 0, List.of("4", "300", "5"));
        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text())
                .contains(
                        "topic " + name + ", partition 0, offset 4",
                        "Column id",
                        "SYSTEM SKIP KAFKA " + name + ".queue");

        sql.run("SYSTEM SKIP KAFKA " + name + ".queue");

        assertThat(synced()).isEqualTo("1 2 3 4 5");
    }

    @Test
    void theStoresPositionStandsWhenKafkaHasForgottenTheGroup() throws Exception {
        sql.run("DETACH TABLE queue");
        broker.admin().deleteConsumerGroups(List.of(name)).all().get();
        broker.produce(name, 0, List.of("4"));

        sql.run("ATTACH TABLE queue");

        assertThat(synced()).isEqualTo("1 2 3 4");
    }

    @Test
    void positionsAdvanceOverAbortedTransactionsAndTheirMarkers() {
        Map<String, Object> properties = Map.of("bootstrap.servers", broker.address(), "transactional.id", name);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            for (String value : List.of("4", "99")) {
                producer.beginTransaction();
                Future<?> unused = producer.send(new ProducerRecord<>(name, value));
                producer.flush();
                if (value.equals("4")) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }

        await().atMost(Duration.ofSeconds(30))
                .until(() -> info("offset, rows_read, lag").equals("7\t4\t0"));
        assertThat(synced()).isEqualTo("1 2 3 4");
    }

    @Test
    void messagesThatRetentionTookBlockThePartitionRatherThanVanish() throws Exception {
        sql.run("DETACH TABLE queue");
        broker.produce(name, 0, List.of("4", "5"));
        broker.admin()
                .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(4)))
                .all()
                .get();

        sql.run("ATTACH TABLE queue");
        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("offset 3", "retention", "TO EARLIEST");
        assertThat(sql.post("SYSTEM SKIP KAFKA queue").text()).contains("no message to skip");

        sql.run("DETACH TABLE queue");
        reset("--to-earliest");
        sql.run("ATTACH TABLE queue");
        assertThat(synced()).isEqualTo("1 2 3 5");
        assertThat(gaps()).isEqualTo("3\t3\tretention");
    }

    @Test
    void aPolicyAcceptsWhatRetentionTookAndRecordsIt() throws Exception {
        sql.run("SYSTEM STOP queue");
        sql.run("ALTER TABLE queue MODIFY SETTING kafka_invalid_offset_policy = 'earliest'");
        broker.produce(name, 0, List.of("4", "5", "6"));
        broker.admin()
                .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(5)))
                .all()
                .get();

        sql.run("SYSTEM START queue");

        assertThat(synced()).isEqualTo("1 2 3 6");
        assertThat(gaps()).isEqualTo("3\t4\tretention");
    }

    @Test
    void aTopicThatIsCreatedAgainUnderARunningTableBlocksUntilASeek() throws Exception {
        broker.admin().deleteTopics(List.of(name)).all().get();
        await().ignoreExceptions()
                .until(() -> broker.admin()
                                .createTopics(List.of(new NewTopic(name, 1, (short) 1)))
                                .all()
                                .get()
                        == null);
        try (Broker fresh = new Broker(broker.address())) {
            fresh.produce(name, 0, List.of("11", "12", "13", "14"));
        }

        await().atMost(Duration.ofSeconds(30))
                .until(() -> sql.post("SYSTEM SYNC KAFKA queue").text().contains("created again"));
        assertThat(sql.run("SELECT count() FROM target")).isEqualTo("3");

        sql.run("SYSTEM SEEK KAFKA queue TO OFFSET 1");
        assertThat(synced()).isEqualTo("1 2 3 12 13 14");
        assertThat(gaps()).isEqualTo("0\t0\tseek\n3\t-1\ttopic_recreated");
    }

    @Test
    void aSeekOverrulesAnEarlierReset() {
        sql.run("DROP VIEW view");
        reset("--to-offset", "0");
        sql.run("SYSTEM SEEK KAFKA queue TO OFFSET 2");
        sql.run("CREATE MATERIALIZED VIEW view TO target AS SELECT id FROM queue");

        assertThat(synced()).isEqualTo("1 2 3 3");
    }

    @Test
    void aTableThatStartedAtLatestReadsAnAddedPartitionFromItsStart() throws Exception {
        sql.run(("CREATE OR REPLACE TABLE queue (id UInt8) ENGINE = Kafka('%s', '%s', 'late_%2$s', 'CSV')"
                        + " SETTINGS kafka_auto_offset_reset = 'latest'")
                .formatted(broker.address(), name));
        broker.produce(name, 0, List.of("4"));
        sql.run("DETACH TABLE queue");
        broker.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(2)))
                .all()
                .get();
        try (Broker fresh = new Broker(broker.address())) {
            fresh.produce(name, 1, List.of("5"));
        }
        sql.run("ATTACH TABLE queue");

        assertThat(synced()).isEqualTo("1 2 3 4 5");
        assertThat(gaps()).isEmpty();
    }

    @Test
    void aResetToAnOffsetThatASeekOnceOverruledIsHonoured() {
        sql.run("DROP VIEW view");
        reset("--to-offset", "2");
        sql.run("SYSTEM SEEK KAFKA queue TO LATEST");
        sql.run("CREATE MATERIALIZED VIEW view TO target AS SELECT id FROM queue");
        assertThat(synced()).isEqualTo("1 2 3");

        sql.run("DETACH TABLE queue");
        reset("--to-offset", "2");
        sql.run("ATTACH TABLE queue");

        assertThat(synced()).isEqualTo("1 2 3 3");
    }

    @Test
    void aPartitionThatWasCutBackStaysBlockedWhenItHasGrownAgain() throws Exception {
        sql.run("DETACH TABLE queue");
        broker.admin()
                .alterConsumerGroupOffsets(name, Map.of(first, new OffsetAndMetadata(4)))
                .all()
                .get();
        sql.run("ATTACH TABLE queue");
        await().atMost(Duration.ofSeconds(30)).until(() -> info("offset, state").equals("4\tblocked"));
        sql.run("DETACH TABLE queue");
        broker.produce(name, 0, List.of("4", "5"));
        sql.run("ATTACH TABLE queue");

        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("offset 4", "cut back");

        sql.run("SYSTEM SEEK KAFKA queue TO OFFSET 3");
        assertThat(synced()).isEqualTo("1 2 3 4 5");
    }

    @Test
    void aTableThatStartedAtLatestReadsATopicThatAppearedWhileItWasDetached() throws IOException {
        sql.run(
                "CREATE OR REPLACE TABLE queue (id UInt8) ENGINE = Kafka('%s', 'late_%s', 'late_%2$s', 'CSV') SETTINGS kafka_auto_offset_reset = 'latest'"
                        .formatted(broker.address(), name));
        sql.run("DETACH TABLE queue");
        broker.createTopic("late_" + name, 1);
        broker.produce("late_" + name, 0, List.of("4"));
        sql.run("ATTACH TABLE queue");

        assertThat(synced()).isEqualTo("1 2 3 4");
    }

    private String gaps() {
        return sql.run(
                "SELECT first_offset, last_offset, reason FROM system.kafka_gaps WHERE database = currentDatabase() ORDER BY 1");
    }

    @Test
    void aTopicThatWasCreatedAgainIsNotReadFromTheOldOffset() throws Exception {
        sql.run("DETACH TABLE queue");
        broker.admin().deleteTopics(List.of(name)).all().get();
        await().atMost(Duration.ofSeconds(30))
                .until(() -> broker.groupOffsets(name).isEmpty());
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("11", "12", "13", "14"));

        sql.run("ATTACH TABLE queue");

        assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("created again");
        assertThat(sql.run("SELECT count() FROM target")).isEqualTo("3");
    }

    @Test
    void aPartitionThatIsAddedIsReadFromItsStart() throws Exception {
        broker.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(2)))
                .all()
                .get();
        try (Broker fresh = new Broker(broker.address())) {
            fresh.produce(name, 1, List.of("4"));
        }

        assertThat(synced()).isEqualTo("1 2 3 4");
    }

    private String synced() {
        sql.run("SYSTEM SYNC KAFKA queue");
        return sql.run("SELECT id FROM target ORDER BY id").replace('\n', ' ');
    }

    private String info(String columns) {
        return sql.run("SELECT " + columns + " FROM system.kafka_consumers_info WHERE database = currentDatabase()");
    }

    private void reset(String... target) {
        Stream<String> options = Stream.of(
                "--bootstrap-server",
                broker.address(),
                "--group",
                name,
                "--topic",
                name + ":0",
                "--reset-offsets",
                "--execute");
        ConsumerGroupCommand.main(Stream.concat(options, Stream.of(target)).toArray(String[]::new));
    }
}
