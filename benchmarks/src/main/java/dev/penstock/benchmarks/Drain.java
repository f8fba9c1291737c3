package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Registry;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.workload.Messages;
import dev.penstock.benchmarks.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One load of a filled topic into one server.
 *
 * @param seconds until the last message shows
 * @param mergedSeconds until an OPTIMIZE FINAL has followed, since work put off until a merge is still a cost of loading
 * @param cpuSeconds up to that point too, as is the peak of memory
 * @param queryMillis for each of the workload's queries
 */
record Drain(
        double seconds,
        double mergedSeconds,
        double cpuSeconds,
        double peakMebibytes,
        double diskMebibytes,
        List<Double> queryMillis,
        List<String> answers) {
    static final String SETTINGS =
            "kafka_num_consumers = 2, kafka_thread_per_consumer = 1, kafka_flush_interval_ms = 1000";

    private static final Duration LONGEST = Duration.ofMinutes(20);

    /** Added to each query's time, so that a difference that nobody feels does not decide the mean. */
    static final double FLOOR_MILLIS = 10;

    static Drain run(Workload workload, Server server, Broker broker) throws Exception {
        String topic = broker.topicOf(workload);
        try (Registry registry = new Registry()) {
            List<String> statements = workload.statements(broker.engine(topic, workload.format()) + ", " + SETTINGS
                    + (workload.messages() == Messages.AVRO
                            ? ", format_avro_schema_registry_url = '" + registry.url() + "'"
                            : ""));
            for (String statement : statements.subList(0, statements.size() - 1)) {
                server.run(statement);
            }
            Drain drain = measure(workload, server, statements.get(statements.size() - 1));
            // Views go before the dictionaries that they read, and those before their sources.
            for (String table : server.run("""
                    SELECT if(engine = 'Dictionary', 'DICTIONARY ', 'TABLE ') || name FROM system.tables
                    WHERE database = currentDatabase() ORDER BY engine != 'MaterializedView', engine != 'Dictionary'""").lines().toList()) {
                server.run("DROP " + table + " SYNC");
            }
            return drain;
        }
    }

    private static Drain measure(Workload workload, Server server, String start)
            throws IOException, InterruptedException {
        double cpuBefore = server.process().cpuSeconds();
        Stopwatch watch = Stopwatch.createStarted();
        server.run(start);
        // A new table would otherwise wait for more views.
        server.run("SYSTEM START queue");
        while (server.count(workload.progress()) < workload.rowCount()) {
            if (watch.elapsed().compareTo(LONGEST) > 0) {
                throw new IOException(server.name() + " did not drain the topic");
            }
            Thread.sleep(100);
        }
        double seconds = watch.elapsed().toMillis() / 1e3;
        server.run("OPTIMIZE TABLE target FINAL");
        double mergedSeconds = watch.elapsed().toMillis() / 1e3;
        double cpuSeconds = server.process().cpuSeconds() - cpuBefore;
        double peakMebibytes = server.process().peakMebibytes();
        double diskMebibytes = diskMebibytes(server);
        List<String> answers = new ArrayList<>(List.of(server.run(workload.checksum())));
        List<Double> queryMillis = new ArrayList<>();
        for (String query : workload.queries()) {
            answers.add(server.run(query));
            queryMillis.add(server.millis(query, 3));
        }
        return new Drain(seconds, mergedSeconds, cpuSeconds, peakMebibytes, diskMebibytes, queryMillis, answers);
    }

    static double diskMebibytes(Server server) throws IOException, InterruptedException {
        return server.count("SELECT sum(bytes_on_disk) FROM system.parts WHERE database = currentDatabase() AND active")
                / 1048576.0;
    }

    /** Geometric. */
    double meanQueryMillis() {
        return Math.exp(queryMillis.stream()
                .mapToDouble(millis -> Math.log(millis + FLOOR_MILLIS))
                .average()
                .orElseThrow());
    }
}
