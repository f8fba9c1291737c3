package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each message is stored once or dead-lettered once. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class BadMessagesTest {
    private static final String LETTERS = " FROM system.dead_letter_queue WHERE database = currentDatabase()";

    private final Broker broker = Fixture.broker();
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name);

    @AfterEach
    void drop() {
        sql.run("DROP DATABASE " + name);
    }

    @Test
    void oneInAHundredIsBadInParsingOrInAViewAndTheStreamKeepsMoving() throws IOException {
        broker.createTopic(name, 2);
        for (int partition = 0; partition < 2; partition++) {
            broker.produce(
                    name,
                    partition,
                    IntStream.range(partition * 5000, partition * 5000 + 5000)
                            .mapToObj(id -> id % 200 == 7 ? "x,1" : id + (id % 200 == 107 ? ",x" : ",1"))
                            .toList());
        }
        pipeline("id UInt32, s String", "CSV", "", "SELECT id + toUInt8(s) AS id FROM queue");
        // On a loaded machine the search outlasts one request.
        await().atMost(Duration.ofMinutes(5))
                .until(() -> sql.with("receive_timeout", "30")
                        .post("SYSTEM SYNC KAFKA queue")
                        .succeeded());

        assertThat(sql.run("SELECT count(), uniqExact(id) FROM target")).isEqualTo("9900\t9900");
        assertThat(sql.run("SELECT count(), uniqExact(kafka_partition, kafka_offset), countIf(error LIKE '%view%')"
                        + LETTERS))
                .isEqualTo("100\t100\t50");
    }

    @Test
    void oneBlockTouches365Partitions() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(
                name, 0, IntStream.range(0, 730).mapToObj(String::valueOf).toList());
        sql.run("CREATE TABLE target (id UInt32) ENGINE = MergeTree PARTITION BY toDate(id % 365) ORDER BY id");
        pipeline("id UInt32", "CSV", "", "SELECT id FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT count(), uniqExact(id), uniqExact(_partition_id) FROM target"))
                .isEqualTo("730\t730\t365");
    }

    /** Together they are 90 kB as text, and 120 MB as columns. */
    @Test
    void shortMessagesThatStandForWideRowsEndTheBlock() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, Collections.nCopies(30, "{} ".repeat(1000)));
        sql.run("CREATE TABLE target (id UInt32) ENGINE = MergeTree ORDER BY id");
        sql.run("SYSTEM STOP MERGES target");
        String columns =
                IntStream.range(0, 500).mapToObj(i -> "c" + i + " Int64").collect(Collectors.joining(", "));
        pipeline(columns, "JSONEachRow", "", "SELECT c0 AS id FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT sum(rows), max(rows) <= 10000 FROM system.parts WHERE database = currentDatabase()"))
                .isEqualTo("30000\t1");
    }

    /** The first message says that its string is gigabytes long. */
    @ParameterizedTest
    @CsvSource({
        "RowBinary, ffffffff07, 0161",
        "MsgPack, db7fffffff, a161",
        "ProtobufSingle, 0affffffff07, 0a0161",
        "Protobuf, ffffffff07, 030a0161",
        "Avro, 4f626a0102feffffff0f, "
    })
    void aTinyMessageDeclaresAHugeLength(String format, String bad, String good) throws IOException {
        broker.createTopic(name, 1);
        Fixture.writeSchemaFile(name + ".proto", "syntax = \"proto3\"; message M { string s = 1; }");
        broker.produce(Stream.of(bad, good)
                .filter(Objects::nonNull)
                .map(hex ->
                        new ProducerRecord<byte[], byte[]>(name, HexFormat.of().parseHex(hex)))
                .toList());
        pipeline(
                "s String",
                format,
                format.startsWith("Proto") ? ", kafka_schema = '" + name + ":M'" : "",
                "SELECT length(s) AS id FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT lower(hex(raw_message))" + LETTERS)).isEqualTo(bad);
        assertThat(sql.run("SELECT count() FROM target")).isEqualTo(good == null ? "0" : "1");
    }

    @Test
    void jsonNests100000Deep() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("{\"id\":" + "[".repeat(100_000) + "]".repeat(100_000) + "}", "{\"id\":1}"));
        pipeline("id UInt32", "JSONEachRow", "", "SELECT id FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT kafka_offset, (SELECT count() FROM target)" + LETTERS))
                .isEqualTo("0\t1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id * (SELECT toUInt32(code) FROM codes) AS id FROM queue",
                "SELECT id FROM queue JOIN (SELECT toUInt32(code) AS n FROM codes) AS c ON id = c.n",
                "SELECT id FROM queue LEFT JOIN codes ON id = toUInt32(code)",
                "SELECT id FROM queue WHERE id IN (SELECT toUInt32(code) FROM codes)"
            })
    void aFaultInATableThatAViewReadsBlamesNoMessageAndEndsWithoutDdl(String select) throws IOException {
        broker.createTopic(name, 1);
        sql.run("CREATE TABLE codes (code String) ENGINE = MergeTree ORDER BY code");
        sql.run("INSERT INTO codes VALUES ('1')");
        pipeline("id UInt32", "CSV", "", select);
        sql.run("INSERT INTO codes VALUES ('x')");
        broker.produce(name, 0, List.of("1", "1", "1"));

        await().atMost(Duration.ofSeconds(30))
                .until(() -> sql.run(
                                "SELECT state, last_error LIKE '%another table%' FROM system.kafka_consumers_info WHERE database = currentDatabase()")
                        .equals("retrying\t1"));
        sql.run("DELETE FROM codes WHERE code = 'x'");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT count(), (SELECT count() FROM target)" + LETTERS))
                .isEqualTo("0\t3");
    }

    @Test
    void aMessageThatFailsInAJoinIsStillItsOwnFault() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("1", "x", "1"));
        sql.run("CREATE TABLE codes ENGINE = MergeTree ORDER BY code AS SELECT '1' AS code");
        pipeline(
                "s String",
                "CSV",
                "",
                "SELECT toUInt32(s) AS id FROM queue JOIN codes ON toUInt32(s) = toUInt32(code)");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT kafka_offset, (SELECT count() FROM target)" + LETTERS))
                .isEqualTo("1\t2");
    }

    @Test
    void aMessageThatTheTargetTopicRefusesIsBadWhereverItIsInItsBatch() throws Exception {
        broker.createTopic(name, 1);
        broker.admin()
                .createTopics(List.of(new NewTopic(name + "_out", 1, (short) 1)
                        .configs(Map.of("message.timestamp.after.max.ms", "60000"))))
                .all()
                .get();
        broker.createTopic(name + "_out", 1);
        broker.produce(name, 0, List.of("0", "86400", "1"));
        sql.run("CREATE TABLE target (id UInt32, _timestamp DateTime) ENGINE = Kafka('%s', '%s_out', 'unused', 'CSV')"
                .formatted(broker.address(), name));

        assertThat(sql.post("INSERT INTO target SELECT number, now() + number * 86400 FROM numbers(2)")
                        .errorName())
                .isEqualTo("INCORRECT_DATA");

        pipeline("id UInt32", "CSV", "", "SELECT id, now() + id AS _timestamp FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");
        assertThat(sql.run("SELECT raw_message" + LETTERS)).isEqualTo("86400");
    }

    @Test
    void aDropEndsTheSearchForBadMessages() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, Collections.nCopies(4096, "x"));
        pipeline("s String", "CSV", "", "SELECT toUInt32(s) AS id FROM queue");
        Thread consumer = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("penstock-consumer-" + name))
                .findFirst()
                .orElseThrow();
        await().atMost(Duration.ofSeconds(30))
                .until(() -> Stream.of(consumer.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("markBadMessages")));

        sql.run("DROP TABLE queue");

        await().until(() -> !consumer.isAlive());
    }

    @Test
    void aReplayLeavesTheLettersOfATableThatHadItsName() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("300"));
        pipeline("id UInt8", "CSV", "", "SELECT id FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");
        sql.run("RENAME TABLE queue TO old, view TO old_view");
        sql.run("CREATE TABLE queue (id UInt32) ENGINE = Kafka('%s', '%s_new', '%2$s_new', 'CSV')"
                .formatted(broker.address(), name));
        sql.run("CREATE MATERIALIZED VIEW view TO target AS SELECT id + 1 AS id FROM queue");

        sql.run("SYSTEM REPLAY DEAD LETTERS queue");
        assertThat(sql.run("SELECT count()" + LETTERS)).isEqualTo("1");

        sql.run("ALTER TABLE old MODIFY COLUMN id UInt32");
        sql.run("SYSTEM REPLAY DEAD LETTERS old");
        assertThat(sql.run("SELECT id, (SELECT count()" + LETTERS + ") FROM target"))
                .isEqualTo("300\t0");
    }

    @Test
    void aLetterThatNowGivesNoRowStays() throws IOException {
        broker.createTopic(name, 1);
        broker.produce(List.of(new ProducerRecord<byte[], byte[]>(name, new byte[] {'k'}, null)));
        pipeline("s String", "CSV", ", kafka_keep_tombstones = 1", "SELECT toUInt32(s) AS id FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");
        sql.run("ALTER TABLE queue MODIFY SETTING kafka_keep_tombstones = 0");

        sql.run("SYSTEM REPLAY DEAD LETTERS queue");

        assertThat(sql.run("SELECT kafka_key, error" + LETTERS)).startsWith("k\tThe message gives no row");
    }

    private void pipeline(String columns, String format, String settings, String select) {
        sql.run("CREATE TABLE IF NOT EXISTS target (id UInt32) ENGINE = MergeTree ORDER BY id");
        sql.run(
                "CREATE TABLE queue (%s) ENGINE = Kafka('%s', '%s', '%s', '%s') SETTINGS kafka_handle_error_mode = 'dead_letter_queue'%s"
                        .formatted(columns, broker.address(), name, name, format, settings));
        sql.run("CREATE MATERIALIZED VIEW view TO target AS " + select);
    }
}
