package dev.penstock.benchmarks;

import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Rig;
import dev.penstock.benchmarks.rig.Server;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "idle", description = "Measures what 200 Kafka tables on an empty topic cost.")
final class Idle implements Callable<Integer> {
    private static final int TABLES = 200;
    private static final Duration SETTLING = Duration.ofSeconds(45);
    private static final Duration MEASURED = Duration.ofSeconds(30);

    @Mixin
    private final Rig rig = new Rig();

    @Override
    public Integer call() throws Exception {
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
        }
        return 0;
    }
}
