package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.ServerProcess;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real server process, killed under load. */
@Tag("slow")
class CrashTest {
    private static final int KILLS = Integer.getInteger("kills", 3);
    private static final int PARTITIONS = 4;
    private static final int BATCH = 100;

    private static final String COUNTS = "SELECT (SELECT count() FROM events), (SELECT sum(messages) FROM rollup)";

    private final Broker broker = Fixture.broker();
    private final String topic = Fixture.uniqueName();
    private final AtomicBoolean loaded = new AtomicBoolean(true);
    private final AtomicReference<Sql> current = new AtomicReference<>();

    @TempDir
    Path directory;

    @Test
    void killsLoseNothingRepeatNothingAndNeverShowTheTargetsApart() throws Exception {
        broker.createTopic(topic, PARTITIONS);
        Random random = new Random(12);
        ExecutorService threads = Executors.newFixedThreadPool(2);
        ServerProcess server = ServerProcess.start(directory);
        try {
            current.set(server.awaitReady());
            createPipeline(current.get());
            Future<Long> produced = threads.submit(this::produce);
            Future<Long> readings = threads.submit(this::watch);
            List<Long> resumedMillis = new ArrayList<>();
            awaitProgress(current.get());
            for (int kill = 0; kill < KILLS; kill++) {
                Thread.sleep(random.nextInt(900));
                server.kill();
                long start = System.nanoTime();
                server = ServerProcess.start(directory);
                current.set(server.awaitReady());
                awaitProgress(current.get());
                resumedMillis.add((System.nanoTime() - start) / 1_000_000);
            }
            loaded.set(false);
            long messages = produced.get();
            Sql sql = current.get();
            sql.run("SYSTEM SYNC KAFKA queue");

            assertThat(sql.run("SELECT count(), uniqExact(part, position), uniqExact(id) FROM events"))
                    .isEqualTo(messages + "\t" + messages + "\t" + messages);
            assertThat(sql.run(COUNTS)).isEqualTo(messages + "\t" + messages);
            assertThat(sql.run("SELECT sum(rows_read) FROM system.kafka_consumers_info"))
                    .isEqualTo(String.valueOf(messages));
            assertThat(readings.get()).isPositive();
            assertThat(server.terminate()).isZero();
            System.out.printf(
                    "%d messages, %d kills, %d readings; milliseconds from each start to new rows: %s%n",
                    messages, KILLS, readings.get(), resumedMillis);
        } finally {
            loaded.set(false);
            threads.shutdownNow();
            server.close();
        }
    }

    @Test
    void sigtermCommitsTheOpenBlock() throws Exception {
        broker.createTopic(topic, PARTITIONS);
        ExecutorService threads = Executors.newSingleThreadExecutor();
        long read;
        try (ServerProcess server = ServerProcess.start(directory)) {
            Sql sql = server.awaitReady();
            createPipeline(sql);
            Future<Long> produced = threads.submit(this::produce);
            awaitProgress(sql);
            read = Long.parseLong(sql.run("SELECT sum(num_messages_read) FROM system.kafka_consumers"));

            assertThat(server.terminate()).isZero();
            loaded.set(false);
            assertThat(produced.get()).isGreaterThanOrEqualTo(read);
        } finally {
            loaded.set(false);
            threads.shutdownNow();
        }

        assertThat(broker.groupOffsets(topic).values().stream()
                        .mapToLong(offset -> offset)
                        .sum())
                .isGreaterThanOrEqualTo(read);
        assertThat(broker.admin()
                        .describeConsumerGroups(List.of(topic))
                        .all()
                        .get()
                        .get(topic)
                        .members())
                .isEmpty();
    }

    private void createPipeline(Sql sql) {
        sql.run(
                "CREATE TABLE events (id UInt64, part UInt64, position UInt64, seen DateTime64(3)) ENGINE = MergeTree ORDER BY id");
        sql.run("CREATE TABLE rollup (part UInt64, messages UInt64) ENGINE = MergeTree ORDER BY part");
        sql.run(
                "CREATE TABLE queue (id UInt64) ENGINE = Kafka('%s', '%s', '%2$s', 'JSONEachRow') SETTINGS kafka_num_consumers = 2, kafka_max_block_size = 2000"
                        .formatted(broker.address(), topic));
        sql.run(
                "CREATE MATERIALIZED VIEW to_events TO events AS SELECT id, _partition AS part, _offset AS position, now64() AS seen FROM queue");
        sql.run(
                "CREATE MATERIALIZED VIEW to_rollup TO rollup AS SELECT _partition AS part, count() AS messages FROM queue GROUP BY part");
    }

    private long produce() throws IOException, InterruptedException {
        long count = 0;
        for (int batch = 0; loaded.get(); batch++, count += BATCH) {
            broker.produce(
                    topic,
                    batch % PARTITIONS,
                    LongStream.range(count, count + BATCH)
                            .mapToObj(id -> "{\"id\":" + id + "}")
                            .toList());
            Thread.sleep(15);
        }
        return count;
    }

    /** Returns how many answers it checked. */
    private long watch() throws InterruptedException {
        long readings = 0;
        for (long highest = 0; loaded.get(); Thread.sleep(25)) {
            Optional<Answer> answer = ask(current.get());
            if (answer.isPresent()) {
                List<String> counts = List.of(answer.get().text().strip().split("\t", -1));
                assertThat(counts).hasSize(2).containsOnly(counts.get(0));
                assertThat(Long.parseLong(counts.get(0))).isGreaterThanOrEqualTo(highest);
                highest = Long.parseLong(counts.get(0));
                readings++;
            }
        }
        return readings;
    }

    private static Optional<Answer> ask(Sql sql) {
        try {
            return Optional.of(sql.post(COUNTS));
        } catch (UncheckedIOException serverIsDead) {
            return Optional.empty();
        }
    }

    private static void awaitProgress(Sql sql) {
        String before = sql.run("SELECT count() FROM events");
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(50))
                .until(() -> !sql.run("SELECT count() FROM events").equals(before));
    }
}
