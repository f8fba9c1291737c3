package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.ingest.client.OutboxProducer;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.kafka.KafkaProducers;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.Host;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A view into a Kafka table, against a real broker. */
@Tag("slow")
class OutboxTest {
    private final Broker broker = Fixture.broker();
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name);

    @BeforeEach
    void create() throws IOException {
        broker.createTopic(name, 1);
        sql.run("CREATE TABLE t (s String, at DateTime) ENGINE = MergeTree ORDER BY s");
        sql.run("""
                CREATE TABLE sink (s String, _key String, _timestamp DateTime, `_headers.name` Array(String), `_headers.value` Array(String))
                ENGINE = Kafka('%s', '%s', 'unused', 'RawBLOB') SETTINGS kafka_map_virtual_columns_on_write = 1
                """.formatted(broker.address(), name));
        sql.run("""
                CREATE MATERIALIZED VIEW onward TO sink AS
                SELECT s, left(s, 1) AS _key, at AS _timestamp, ['h'] AS `_headers.name`, [left(s, 2)] AS `_headers.value` FROM t
                """);
    }

    @AfterEach
    void drop() {
        sql.run("DROP DATABASE " + name);
    }

    @Test
    void anInsertReturnsOnceItsMessagesCanBeReadWholeAndInOrder() {
        sql.run("INSERT INTO t VALUES (unhex('FF00FE'), 1700000000)");
        assertThat(topic("hex(raw_blob), hex(_key), toUInt32(_timestamp), _headers.name, hex(_headers.value[1])"))
                .isEqualTo("FF00FE\tFF\t1700000000\t['h']\tFF00");

        sql.run("INSERT INTO t SELECT toString(number) || repeat(' ', 100000), 0 FROM numbers(200)");

        assertThat(
                        topic(
                                "arrayMap(x -> x.2, arraySort(groupArrayIf((_offset, trim(raw_blob)), _offset > 0))) = arrayMap(i -> toString(i), range(200))"))
                .isEqualTo("1");
        assertThat(outbox("messages, batches, last_error = ''")).isEqualTo("0\t0\t1");
    }

    @Test
    void aRefusalThatCanBeForeseenStoresNothing() {
        assertThat(sql.post("INSERT INTO t VALUES ('early', '2100-01-01 00:00:00')")
                        .text())
                .contains("message.timestamp.after.max.ms", "INCORRECT_DATA");
        assertThat(sql.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void aRefusedMessageIsShownUntilTheTopicTakesIt() throws Exception {
        sql.run("INSERT INTO t VALUES ('first', 0)");
        limitMessages("1000");

        assertThat(sql.post("INSERT INTO t VALUES ('second', 0), (repeat('x', 2000), 0)")
                        .text())
                .contains("The rows are stored", "too large", "system.kafka_outbox DELETE");
        assertThat(outbox("messages, last_error LIKE '%too large%'")).isEqualTo("2\t1");
        assertThat(sql.post("BACKUP DATABASE %s TO File('%1$s')".formatted(name))
                        .text())
                .contains("No backup was made");

        assertThat(sql.post("SYSTEM SKIP OUTBOX '%s'".formatted(outbox("transactional_id")))
                        .text())
                .contains("No messages", "in doubt");

        broker.admin()
                .deleteConsumerGroups(List.of(outbox("transactional_id")))
                .all()
                .get();
        limitMessages("10000");
        sql.run("DROP TABLE sink");
        await().until(() -> outbox("count()").equals("0"));
        assertThat(topic("left(raw_blob, 6)")).isEqualTo("first\nsecond\nxxxxxx");
    }

    @Test
    void aTransactionsOutcomeIsToldByTheGroupOrElseByTheTopic() throws Exception {
        PreparedTransaction committed = leaveTransaction(true);
        assertThat(outcomeOf(committed)).isEqualTo(OutboxProducer.Outcome.COMMITTED);
        PreparedTransaction open = leaveTransaction(false);
        assertThat(outcomeOf(open)).isEqualTo(OutboxProducer.Outcome.ABORTED);

        broker.admin().deleteConsumerGroups(List.of(name)).all().get();
        assertThat(outcomeOf(committed)).isEqualTo(OutboxProducer.Outcome.COMMITTED);
        assertThat(outcomeOf(open)).isEqualTo(OutboxProducer.Outcome.ABORTED);

        PreparedTransaction.SentMessage sample = committed.sample();
        for (PreparedTransaction.SentMessage ofAnEarlierTopic : List.of(
                new PreparedTransaction.SentMessage(0, sample.offset(), sample.timestampMillis() - 1),
                new PreparedTransaction.SentMessage(0, 100, sample.timestampMillis()),
                new PreparedTransaction.SentMessage(1, sample.offset(), sample.timestampMillis()))) {
            assertThat(outcomeOf(new PreparedTransaction(committed.id(), 1, ofAnEarlierTopic, false)))
                    .isEqualTo(OutboxProducer.Outcome.UNKNOWN);
        }
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(sample.offset() + 1)))
                .all()
                .get();
        assertThat(outcomeOf(committed)).isEqualTo(OutboxProducer.Outcome.UNKNOWN);
    }

    private PreparedTransaction leaveTransaction(boolean commits) {
        try (OutboxProducer producer = startProducer()) {
            UUID id = UUID.randomUUID();
            PreparedTransaction.SentMessage sample =
                    producer.send(id, List.of(new OutgoingMessage(null, Bytes.of("a"), null, List.of())));
            if (commits) {
                producer.commit();
            }
            return new PreparedTransaction(id, 1, sample, false);
        }
    }

    private OutboxProducer.Outcome outcomeOf(PreparedTransaction transaction) {
        try (OutboxProducer producer = startProducer()) {
            return producer.outcomeOf(transaction);
        }
    }

    private OutboxProducer startProducer() {
        Statement.Create create = (Statement.Create)
                Parser.statement("CREATE TABLE d.t (s String) ENGINE = Kafka('%s', '%s', 'unused', 'RawBLOB')"
                                .formatted(broker.address(), name))
                        .statement();
        KafkaTable table = KafkaTable.of(
                new Table(UUID.randomUUID(), create.name(), create.definition(), Instant.EPOCH),
                Snapshot.empty(UUID.randomUUID()),
                KafkaConfig.NONE,
                Host.Profile.lone(Map.of(), 0));
        OutboxProducer producer = new KafkaProducers().forOutbox(table, name);
        producer.start();
        return producer;
    }

    @Test
    void aRefusedMessageCanBeDiscardedAndTheOthersAreSentAfterADrop() throws Exception {
        sql.run("INSERT INTO t VALUES ('first', 0)");
        limitMessages("1000");
        assertThat(sql.post("INSERT INTO t VALUES ('second', 0), (repeat('x', 2000), 0), ('third', 0)")
                        .text())
                .contains("too large");

        sql.run("ALTER TABLE system.kafka_outbox DELETE WHERE database = '%s' AND length(value) > 1000"
                .formatted(name));
        sql.run("DROP TABLE sink");

        await().until(() -> outbox("count()").equals("0"));
        assertThat(topic("raw_blob")).isEqualTo("first\nsecond\nthird");
    }

    @Test
    void aBatchCanBeGivenUpWhole() throws Exception {
        sql.run("INSERT INTO t VALUES ('first', 0)");
        limitMessages("1000");
        assertThat(sql.post("INSERT INTO t VALUES (repeat('x', 2000), 0)").text())
                .contains("too large");

        String part = sql.run("SELECT _part FROM system.kafka_outbox WHERE database = currentDatabase()");
        sql.run("ALTER TABLE system.kafka_outbox DROP PART '%s'".formatted(part));
        sql.run("INSERT INTO t VALUES ('second', 0)");

        assertThat(topic("raw_blob")).isEqualTo("first\nsecond");
    }

    private void limitMessages(String bytes) throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        ConfigEntry limit = new ConfigEntry("max.message.bytes", bytes);
        broker.admin()
                .incrementalAlterConfigs(Map.of(topic, List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
                .all()
                .get();
        await().until(() -> broker.admin()
                .describeConfigs(List.of(topic))
                .all()
                .get()
                .get(topic)
                .get(limit.name())
                .value()
                .equals(bytes));
    }

    private String topic(String columns) {
        return sql.run("SELECT %s FROM kafka('%s', '%s', 'RawBLOB')".formatted(columns, broker.address(), name));
    }

    private String outbox(String columns) {
        return sql.run("SELECT %s FROM system.kafka_outboxes WHERE database = '%s'".formatted(columns, name));
    }
}
