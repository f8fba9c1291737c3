package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.clients.producer.KafkaProducer;
import picocli.CommandLine.Command;

@Command(name = "idle", description = "Measures what 200 Kafka tables on an empty topic cost.")
final class Idle extends Scenario {
    private static final int TABLES = 200;
    private static final Duration SETTLING = Duration.ofSeconds(45);
    private static final Duration MEASURED = Duration.ofSeconds(30);

    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker();
                Server server = rig.penstock()) {
            String topic = broker.newTopic();
            server.run("CREATE TABLE target (n UInt32) ENGINE = MergeTree ORDER BY n");
            for (int i = 0; i < TABLES; i++) {
                server.run("CREATE TABLE queue" + i + " (n UInt32) " + broker.engine(topic, "JSONEachRow"));
                server.run("CREATE MATERIALIZED VIEW load" + i + " TO target AS SELECT n FROM queue" + i);
            }
            Thread.sleep(SETTLING.toMillis());
            double before = server.process().cpuSeconds();
            Thread.sleep(MEASURED.toMillis());
            double share = (server.process().cpuSeconds() - before) / MEASURED.toSeconds();
            System.out.printf(
                    "%d tables with %d running partitions: %.1f%% of a core, %d threads, %.0f MiB%n",
                    TABLES,
                    server.count("SELECT count() FROM system.kafka_consumers_info WHERE state = 'running'"),
                    100 * share,
                    server.process().threadCount(),
                    server.process().residentMebibytes());
            Stopwatch watch = Stopwatch.createStarted();
            try (KafkaProducer<byte[], byte[]> producer = broker.producer(Duration.ZERO)) {
                Broker.send(producer, topic, 0, "{\"n\":1}".getBytes(UTF_8));
            }
            while (server.count("SELECT count() FROM target") < TABLES) {
                if (watch.elapsed().compareTo(SETTLING) > 0) {
                    throw new IOException("Not every table has read the message");
                }
                Thread.sleep(100);
            }
            System.out.printf(
                    "All had stored one new message after %d ms%n",
                    watch.elapsed().toMillis());
        }
    }
}
