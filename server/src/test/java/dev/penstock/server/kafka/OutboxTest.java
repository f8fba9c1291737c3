package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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
    void aRefusedMessageIsShownAndABatchThatKafkaNamesIsNotSentAgain() throws Exception {
        sql.run("INSERT INTO t VALUES ('first', 0)");
        limitMessages("1000");

        assertThat(sql.post("INSERT INTO t VALUES ('second', 0), (repeat('x', 2000), 0)")
                        .text())
                .contains("The rows are stored", "too large", "system.kafka_outbox DELETE");
        assertThat(outbox("messages, last_error LIKE '%too large%'")).isEqualTo("2\t1");
        assertThat(sql.post("BACKUP DATABASE %s TO File('%1$s')".formatted(name))
                        .text())
                .contains("No backup was made");

        // This is how a crash between the commit in Kafka and that in the store leaves the group.
        String batch = sql.run("SELECT any(batch) FROM system.kafka_outbox WHERE database = currentDatabase()");
        broker.admin()
                .alterConsumerGroupOffsets(
                        outbox("transactional_id"),
                        Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(0, batch)))
                .all()
                .get();
        sql.run("DROP TABLE sink");

        await().until(() -> outbox("count()").equals("0"));
        assertThat(topic("raw_blob")).isEqualTo("first");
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
