package dev.penstock.benchmarks;

import com.google.common.math.Quantiles;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.rig.SteadyProducer;
import dev.penstock.benchmarks.workload.Workload;
import dev.penstock.benchmarks.workload.Workloads;
import dev.penstock.sandbox.S3Sandbox;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "s3",
        description =
                "Compares a plain table with Iceberg tables on local disk and on SeaweedFS, and counts bytes and requests.")
final class ObjectStorageCosts extends Scenario {
    private static final int COLUMNS = 20;
    private static final long POLL_MILLIS = 50;
    private static final int WARM_UP_MESSAGES = 5000;

    @Option(
            names = "--rows",
            description = "Of the race. The cold query's table has a sixth as many. Default: ${DEFAULT-VALUE}")
    private long rows = Workloads.EVENTS.rowCount();

    @Option(names = "--rounds", description = "Of the race, after one load that warms up. Default: ${DEFAULT-VALUE}")
    private int rounds = 2;

    @Option(names = "--seconds", description = "For how long requests are counted. Default: ${DEFAULT-VALUE}")
    private int seconds = 60;

    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker();
                S3Sandbox s3 = rig.s3()) {
            String onS3 = "iceberg = 1, disk = " + S3Sandbox.disk(s3.urlOf("tables/"));
            try (Server server = rig.penstock()) {
                race(List.of("iceberg = 0", "iceberg = 1", onS3), server, broker);
                readOneColumn(onS3, server);
            }
            // A new server has no dropped tables whose objects it is still deleting.
            try (Server server = rig.penstock()) {
                countRequests(onS3, server, broker);
            }
        }
    }

    /** The kinds of table take turns. */
    private void race(List<String> settings, Server server, Broker broker) throws Exception {
        List<Workload> workloads =
                settings.stream().map(each -> Workloads.EVENTS.with(rows, each)).toList();
        List<String> answers =
                Drain.run(workloads.get(workloads.size() - 1), server, broker).answers();
        List<List<Drain>> drains =
                workloads.stream().<List<Drain>>map(unused -> new ArrayList<>()).toList();
        for (int turn = 0; turn < rounds * workloads.size(); turn++) {
            Drain drain = Drain.run(workloads.get(turn % workloads.size()), server, broker);
            if (!drain.answers().equals(answers)) {
                throw new IllegalStateException("The answers differ: " + answers + " and " + drain.answers());
            }
            drains.get(turn % workloads.size()).add(drain);
        }
        System.out.printf(
                "%n%-16s%14s%14s%8s%14s%8s%n", "events", "plain", "Iceberg", "ratio", "Iceberg on S3", "ratio");
        print("rows/s", drain -> rows / drain.seconds(), drains);
        print("CPU s", Drain::cpuSeconds, drains);
        print("stored MiB", Drain::diskMebibytes, drains);
        print(
                "warm queries ms",
                drain -> drain.queryMillis().stream()
                        .mapToDouble(Double::doubleValue)
                        .sum(),
                drains);
        IntStream.range(0, Workloads.EVENTS.queries().size())
                .forEach(i ->
                        print("  query " + (i + 1), drain -> drain.queryMillis().get(i), drains));
    }

    private static void print(String name, ToDoubleFunction<Drain> figure, List<List<Drain>> drains) {
        double[] medians = drains.stream()
                .mapToDouble(each -> Quantiles.median()
                        .compute(each.stream().mapToDouble(figure).toArray()))
                .toArray();
        System.out.printf(
                "%-16s%,14.1f%,14.1f%8.2f%,14.1f%8.2f%n",
                name, medians[0], medians[1], medians[1] / medians[0], medians[2], medians[2] / medians[0]);
    }

    /** The columns are alike, and hardly compress. */
    private void readOneColumn(String settings, Server server) throws IOException, InterruptedException {
        String columns = IntStream.range(0, COLUMNS)
                .mapToObj(i -> "toUInt32(intHash64(number * %d + %d)) AS c%<d".formatted(COLUMNS, i))
                .collect(Collectors.joining(", "));
        server.run("CREATE TABLE wide ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS SELECT %s FROM numbers(%d)"
                .formatted(settings, columns, rows / 6));
        server.run("OPTIMIZE TABLE wide FINAL");
        server.run("SYSTEM DROP FILESYSTEM CACHE");
        Map<String, Long> before = events(server);
        double millis = server.millis("SELECT sum(c7) FROM wide", 1);
        Map<String, Long> used = eventsSince(before, server);
        double fetched = used.getOrDefault("ReadBufferFromS3Bytes", 0L) / 1048576.0;
        double stored = Drain.diskMebibytes(server);
        System.out.printf(
                "%nA cold query for one column of %d fetched %.1f of %.1f MiB (%.1f%%), with %d requests in %.0f ms%n",
                COLUMNS, fetched, stored, 100 * fetched / stored, used.get("S3GetObject"), millis);
    }

    private void countRequests(String settings, Server server, Broker broker) throws Exception {
        Workload events = Workloads.EVENTS.with(WARM_UP_MESSAGES + 1000L * seconds, settings);
        String topic = broker.newTopic();
        for (String statement : events.statements(broker.engine(topic, events.format()))) {
            server.run(statement);
        }
        server.run("SYSTEM START queue");
        server.run("SYSTEM SYNC KAFKA queue");
        SplittableRandom random = new SplittableRandom(1);
        double longestMillis;
        Map<String, Long> used;
        try (SteadyProducer producer = new SteadyProducer(
                broker,
                topic,
                1,
                1000,
                events.rowCount(),
                n -> events.messages().make(n, random))) {
            watch(WARM_UP_MESSAGES, server, producer);
            Map<String, Long> before = events(server);
            longestMillis = watch(events.rowCount(), server, producer);
            used = eventsSince(before, server);
        }

        long requests = used.getOrDefault("S3ReadRequestsCount", 0L) + used.getOrDefault("S3WriteRequestsCount", 0L);
        System.out.printf(
                "%n1,000 messages a second for %d s took %d requests, which scaled to an hour are %,d%n  %s%n  The slowest row showed after %.0f ms%n",
                seconds, requests, requests * 3600 / seconds, used, longestMillis);
    }

    /** Queries the rows until there are that many. Returns the longest time from when a message was due until it showed. */
    private static double watch(long rowCount, Server server, SteadyProducer producer)
            throws IOException, InterruptedException {
        String query = "SELECT count() FROM target WHERE event_id != ''";
        double longestMillis = 0;
        for (long landed = server.count(query); landed < rowCount; ) {
            Thread.sleep(POLL_MILLIS);
            long count = server.count(query);
            longestMillis = Math.max(longestMillis, producer.millisSinceDue(landed));
            if (longestMillis > Duration.ofMinutes(1).toMillis()) {
                throw new IOException("Penstock did not keep up");
            }
            landed = count;
        }
        return longestMillis;
    }

    private static Map<String, Long> events(Server server) throws IOException, InterruptedException {
        Map<String, Long> events = new TreeMap<>();
        server.run("SELECT event, value FROM system.events")
                .lines()
                .map(line -> line.split("\t", -1))
                .forEach(cells -> events.put(cells[0], Long.valueOf(cells[1])));
        return events;
    }

    private static Map<String, Long> eventsSince(Map<String, Long> before, Server server)
            throws IOException, InterruptedException {
        Map<String, Long> events = events(server);
        events.replaceAll((event, value) -> value - before.getOrDefault(event, 0L));
        events.values().removeIf(value -> value == 0);
        return events;
    }
}
