package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.rig.SteadyProducer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

@Command(name = "freshness", description = "Times messages from produce to visible, at 1,000 a second.")
final class Freshness extends Scenario {
    private static final int WARM_UP_MESSAGES = 10_000;
    private static final int MESSAGES = WARM_UP_MESSAGES + 30_000;
    private static final int PER_SECOND = 1000;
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
            double[] millis;
            try (SteadyProducer producer = new SteadyProducer(
                    broker,
                    topic,
                    Broker.PARTITIONS,
                    PER_SECOND,
                    MESSAGES,
                    n -> ("{\"n\":" + n + "}").getBytes(UTF_8))) {
                millis = Arrays.copyOfRange(watch(server, producer), WARM_UP_MESSAGES, MESSAGES);
            }
            Map<Integer, Double> percentiles =
                    Quantiles.percentiles().indexes(50, 99, 100).compute(millis);
            System.out.printf(
                    "%s%s: median %.0f ms, p99 %.0f ms, longest %.0f ms%n",
                    server.name(), settings, percentiles.get(50), percentiles.get(99), percentiles.get(100));
        }
    }

    /** For each message, the time from when it was due until an answer with it had arrived. */
    private static double[] watch(Server server, SteadyProducer producer) throws IOException, InterruptedException {
        double[] millis = new double[MESSAGES];
        int[] next = IntStream.range(0, Broker.PARTITIONS).toArray();
        while (Arrays.stream(next).anyMatch(n -> n < MESSAGES)) {
            String newest = server.run("SELECT max(n) FROM target GROUP BY n % " + Broker.PARTITIONS);
            if (producer.millisSinceDue(2 * MESSAGES) > 0) {
                throw new IOException(server.name() + " did not keep up");
            }
            for (int last : newest.lines().mapToInt(Integer::parseInt).toArray()) {
                for (int partition = last % Broker.PARTITIONS;
                        next[partition] <= last;
                        next[partition] += Broker.PARTITIONS) {
                    millis[next[partition]] = producer.millisSinceDue(next[partition]);
                }
            }
            Thread.sleep(POLL_MILLIS);
        }
        return millis;
    }
}
