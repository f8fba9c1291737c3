package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.ServerProcess;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Real server processes get through what goes wrong around them, and each message lands once. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
@Tag("soak")
class OutagesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String COUNTS = "SELECT count(), uniqExact(id) FROM target";

    private final String topic = Fixture.uniqueName();

    @TempDir
    Path directory;

    /** A limit on the size of files makes writes fail as on a full disk, and needs no privileges. */
    @Test
    void theDiskFillsAndIsFreed() throws Exception {
        Assumptions.assumeTrue(Files.isExecutable(Path.of("/usr/bin/prlimit")));
        Broker broker = Fixture.broker();
        broker.createTopic(topic, 1);
        try (ServerProcess server = ServerProcess.start(directory)) {
            Sql sql = server.awaitReady();
            pipeline(sql, broker, "UInt32");
            int produced = 0;
            // The first stops the part from being written, and the second only the store.
            for (String limit : List.of("100", "20000")) {
                sql.run("SYSTEM SYNC KAFKA queue");
                limitFileSize(server, limit);
                broker.produce(topic, 0, numbers(produced, produced + 100));
                produced += 100;
                await().atMost(PATIENCE)
                        .until(() -> sql.run("SELECT state FROM system.kafka_consumers_info")
                                .equals("retrying"));
                limitFileSize(server, "unlimited");
            }
            sql.run("SYSTEM SYNC KAFKA queue");

            assertThat(sql.run(COUNTS)).isEqualTo("200\t200");
            assertThat(sql.run("SELECT count() FROM system.dead_letter_queue")).isEqualTo("0");
        }
    }

    private static void limitFileSize(ServerProcess server, String bytes) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("/usr/bin/prlimit", "--pid", "" + server.pid(), "--fsize=" + bytes + ":")
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void theBrokerGoesAwayAndReturns() throws IOException {
        Sql sql = Fixture.sql().with("database", Fixture.newDatabase());
        int port;
        try (KafkaSandbox kafka = KafkaSandbox.start(directory, 0);
                Broker broker = new Broker(kafka.address())) {
            port = kafka.port();
            broker.createTopic(topic, 1);
            pipeline(sql, broker, "UInt32");
            sql.run("SYSTEM SYNC KAFKA queue");
            broker.produce(topic, 0, numbers(0, 100));
        }
        await().atMost(PATIENCE)
                .until(() -> sql.run(
                                "SELECT count() FROM system.kafka_consumers WHERE database = currentDatabase() AND toString(exceptions.text) LIKE '%Kafka at%'")
                        .equals("1"));
        try (KafkaSandbox kafka = KafkaSandbox.start(directory, port);
                Broker broker = new Broker(kafka.address())) {
            broker.produce(topic, 0, numbers(100, 200));
            await().atMost(PATIENCE)
                    .until(() -> sql.post("SYSTEM SYNC KAFKA queue").succeeded());

            assertThat(sql.run(COUNTS)).isEqualTo("200\t200");
            sql.run("DROP TABLE queue");
        }
    }

    /** Each statement is cut short at some moment. Then it has happened whole or not at all, and is given again if need be. */
    @Test
    void aKillDuringAnAlterAReplayAndASeek() throws Exception {
        Broker broker = Fixture.broker();
        broker.createTopic(topic, 1);
        broker.produce(topic, 0, numbers(0, 20_000));
        Random random = new Random(5);
        ServerProcess server = ServerProcess.start(directory);
        try {
            Sql first = server.awaitReady();
            pipeline(first, broker, "UInt8");
            first.run("SYSTEM SYNC KAFKA queue");
            broker.produce(topic, 0, numbers(20_000, 60_000));
            server = killDuring(server, "ALTER TABLE queue MODIFY COLUMN id UInt32", random.nextInt(40));
            server.awaitReady().run("ALTER TABLE queue MODIFY COLUMN id UInt32");
            server.awaitReady().run("SYSTEM SYNC KAFKA queue");

            String everywhere =
                    "SELECT count(), uniqExact(id) FROM (SELECT toUInt64(id) AS id FROM target UNION ALL SELECT kafka_offset FROM system.dead_letter_queue)";
            server = killDuring(server, "SYSTEM REPLAY DEAD LETTERS queue", 300 + random.nextInt(300));
            assertThat(server.awaitReady().run(everywhere)).isEqualTo("60000\t60000");
            server.awaitReady().run("SYSTEM REPLAY DEAD LETTERS queue");
            assertThat(server.awaitReady().run(COUNTS)).isEqualTo("60000\t60000");

            server.awaitReady().run("SYSTEM STOP queue");
            broker.produce(topic, 0, numbers(60_000, 60_100));
            server = killDuring(server, "SYSTEM SEEK KAFKA queue TO LATEST", random.nextInt(300));
            Sql last = server.awaitReady();
            last.run("SYSTEM START queue");
            last.run("SYSTEM SYNC KAFKA queue");
            assertThat(
                            last.run(
                                    "SELECT count() + (SELECT sum(last_offset - first_offset + 1) FROM system.kafka_gaps), count() - uniqExact(id) FROM target"))
                    .isEqualTo("60100\t0");
        } finally {
            server.close();
        }
    }

    private ServerProcess killDuring(ServerProcess server, String statement, int millis)
            throws IOException, InterruptedException {
        Sql sql = server.awaitReady();
        Future<Answer> unused =
                CompletableFuture.supplyAsync(() -> sql.post(statement), task -> new Thread(task).start());
        Thread.sleep(millis);
        server.kill();
        return ServerProcess.start(directory);
    }

    /** Each message has 500 kB, and one fetch holds them all. {@code -Dbacklog=N} gives the topic N of them. */
    @Test
    void fiveTablesDrainHighlyCompressedMessagesThroughAnExpandingViewInASmallHeap() throws Exception {
        int messages = Integer.getInteger("backlog", 250);
        Broker broker = Fixture.broker();
        broker.createTopic(topic, 1);
        String element = "\"" + "x".repeat(247) + "\"";
        String message = "{\"items\":[" + String.join(",", Collections.nCopies(2000, element)) + "]}";
        produceCompressed(messages, new ProducerRecord<>(topic, message));
        try (ServerProcess server = ServerProcess.start(directory, "-Xmx512m -XX:+ExitOnOutOfMemoryError")) {
            Sql sql = server.awaitReady();
            for (int table = 0; table < 5; table++) {
                sql.run("CREATE TABLE t%d (position UInt64, item String) ENGINE = MergeTree ORDER BY position"
                        .formatted(table));
                sql.run("CREATE TABLE q%d (items Array(String)) ENGINE = Kafka('%s', '%s', '%3$s_%1$d', 'JSONEachRow')"
                        .formatted(table, broker.address(), topic));
                sql.run(
                        "CREATE MATERIALIZED VIEW v%d TO t%1$d AS SELECT _offset AS position, item FROM q%1$d ARRAY JOIN items AS item"
                                .formatted(table));
            }
            await().atMost(Duration.ofMinutes(20))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> sql.run("SELECT sum(offset) FROM system.kafka_consumers_info")
                            .equals("" + 5 * messages));
            for (int table = 0; table < 5; table++) {
                assertThat(sql.run("SELECT count(), uniqExact(position) FROM t" + table))
                        .isEqualTo(2000L * messages + "\t" + messages);
            }
        }
    }

    /** Together the headers, and so the letters, are larger than the heap. */
    @Test
    void largeHeadersAreReadAndReplayedInASmallHeap() throws IOException {
        Broker broker = Fixture.broker();
        broker.createTopic(topic, 1);
        ProducerRecord<String, String> message = new ProducerRecord<>(topic, "300");
        message.headers().add("padding", "x".repeat(300_000).getBytes(StandardCharsets.UTF_8));
        produceCompressed(500, message);

        try (ServerProcess server = ServerProcess.start(directory, "-Xmx128m -XX:+ExitOnOutOfMemoryError")) {
            Sql sql = server.awaitReady();
            String counts = "SELECT count(), (SELECT count() FROM target) FROM system.dead_letter_queue";
            pipeline(sql, broker, "UInt8");
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> sql.run(counts).equals("500\t0"));
            sql.run("ALTER TABLE queue MODIFY COLUMN id UInt32");

            sql.run("SYSTEM REPLAY DEAD LETTERS queue WHERE kafka_offset % 2 = 0");

            assertThat(sql.run(counts)).isEqualTo("250\t250");
        }
    }

    private static void produceCompressed(int count, ProducerRecord<String, String> message) {
        Map<String, Object> properties = Map.of(
                "bootstrap.servers",
                Fixture.broker().address(),
                "compression.type",
                "zstd",
                "linger.ms",
                500,
                "batch.size",
                1_000_000);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < count; i++) {
                Future<?> unused = producer.send(message);
            }
        }
    }

    private void pipeline(Sql sql, Broker broker, String type) {
        sql.run("CREATE TABLE target (id UInt32) ENGINE = MergeTree ORDER BY id");
        sql.run(
                "CREATE TABLE queue (id %s) ENGINE = Kafka('%s', '%s', '%3$s', 'CSV') SETTINGS kafka_handle_error_mode = 'dead_letter_queue'"
                        .formatted(type, broker.address(), topic));
        sql.run("CREATE MATERIALIZED VIEW view TO target AS SELECT id FROM queue");
    }

    private static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(String::valueOf).toList();
    }
}
