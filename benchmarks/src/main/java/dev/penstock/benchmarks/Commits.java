package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.rig.SteadyProducer;
import dev.penstock.sandbox.S3Sandbox;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "commits",
        description = "Times a consumer's commits in ZooKeeper, with two targets on local disk and then on SeaweedFS.")
final class Commits extends Scenario {
    private static final long WARM_UP_MILLIS = 25_000;
    private static final long MEASURED_MILLIS = 15_000;

    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker();
                S3Sandbox s3 = rig.s3();
                Server server = rig.clusterNode(broker)) {
            measure("local disk", "'default'", server, broker);
            measure("S3", S3Sandbox.disk(s3.urlOf("tables/")), server, broker);
        }
    }

    private static void measure(String name, String disk, Server server, Broker broker) throws Exception {
        String topic = broker.newTopic();
        server.run("CREATE TABLE queue (n UInt32) " + broker.engine(topic, "JSONEachRow"));
        for (String target : List.of("one", "other")) {
            server.run(
                    "CREATE MATERIALIZED VIEW %s ENGINE = MergeTree ORDER BY n SETTINGS disk = %s AS SELECT n FROM queue"
                            .formatted(target, disk));
        }
        server.run("SYSTEM START queue");
        try (SteadyProducer unused = new SteadyProducer(
                broker, topic, 1, 1000, Long.MAX_VALUE, n -> ("{\"n\":" + n + "}").getBytes(UTF_8))) {
            Thread.sleep(WARM_UP_MILLIS);
            String before = server.get("/metrics");
            Thread.sleep(MEASURED_MILLIS);
            String after = server.get("/metrics");
            double count = metric("count", after) - metric("count", before);
            System.out.printf(
                    "%s: %.0f commits took %.1f ms each%n",
                    name, count, 1000 * (metric("sum", after) - metric("sum", before)) / count);
        }
        for (String table : List.of("one", "other", "queue")) {
            server.run("DROP TABLE " + table);
        }
    }

    private static double metric(String suffix, String metrics) {
        return metrics.lines()
                .filter(line -> line.startsWith("penstock_kafka_commit_seconds_" + suffix))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
