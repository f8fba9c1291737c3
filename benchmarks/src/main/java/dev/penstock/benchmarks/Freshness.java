package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import picocli.CommandLine.Command;

@Command(name = "freshness", description = "Times messages from produce to visible, at 1,000 a second.")
final class Freshness extends Scenario {
    private static final int WARM_UP_MESSAGES = 10_000;
    private static final int MESSAGES = WARM_UP_MESSAGES + 30_000;
    private static final long NANOS_APART = 1_000_000;
    private static final long POLL_MILLIS = 20;

    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker()) {
            measure(rig.penstock(), "", broker);
            measure(rig.clickHouse(), "", broker);
            measure(rig.clickHouse(), ", kafka_flush_interval_ms = 100, kafka_poll_timeout_ms = 100", broker);
        }
    }

    private static void measure(Server server, String settings, Broker broker) throws Exception {
        try (server) {
            String topic = broker.newTopic();
            server.run("CREATE TABLE target (n UInt32) ENGINE = MergeTree ORDER BY n");
            server.run("CREATE TABLE queue (n UInt32) " + broker.engine(topic, "JSONEachRow") + settings);
            server.run("CREATE MATERIALIZED VIEW load TO target AS SELECT n FROM queue");
            server.run("SYSTEM START queue");
            long start = System.nanoTime();
            CompletableFuture<Void> producing = CompletableFuture.runAsync(() -> produce(broker, topic, start));
            double[] millis = Arrays.copyOfRange(watch(server, start), WARM_UP_MESSAGES, MESSAGES);
            producing.join();
            Map<Integer, Double> percentiles =
                    Quantiles.percentiles().indexes(50, 99, 100).compute(millis);
            System.out.printf(
                    "%s%s: median %.0f ms, p99 %.0f ms, longest %.0f ms%n",
                    server.name(), settings, percentiles.get(50), percentiles.get(99), percentiles.get(100));
        }
    }

    private static void produce(Broker broker, String topic, long start) {
        try (KafkaProducer<byte[], byte[]> producer = broker.producer(Duration.ofMillis(5))) {
            for (int n = 0; n < MESSAGES; n++) {
                LockSupport.parkNanos(start + n * NANOS_APART - System.nanoTime());
                Broker.send(producer, topic, n % Broker.PARTITIONS, ("{\"n\":" + n + "}").getBytes(UTF_8));
            }
        }
    }

    /** For each message, the time from when it was due until an answer with it had arrived. */
    private static double[] watch(Server server, long start) throws IOException, InterruptedException {
        double[] millis = new double[MESSAGES];
        int[] next = IntStream.range(0, Broker.PARTITIONS).toArray();
        while (Arrays.stream(next).anyMatch(n -> n < MESSAGES)) {
            String newest = server.run("SELECT max(n) FROM target GROUP BY n % " + Broker.PARTITIONS);
            long elapsed = System.nanoTime() - start;
            if (elapsed > 2 * MESSAGES * NANOS_APART) {
                throw new IOException(server.name() + " did not keep up");
            }
            for (int last : newest.lines().mapToInt(Integer::parseInt).toArray()) {
                for (int partition = last % Broker.PARTITIONS;
                        next[partition] <= last;
                        next[partition] += Broker.PARTITIONS) {
                    millis[next[partition]] = (elapsed - next[partition] * NANOS_APART) / 1e6;
                }
            }
            Thread.sleep(POLL_MILLIS);
        }
        return millis;
    }
}
