package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import com.google.common.io.Closer;
import com.google.common.math.Quantiles;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.rig.SteadyProducer;
import dev.penstock.benchmarks.workload.Workload;
import dev.penstock.benchmarks.workload.Workloads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(
        name = "rebuild",
        description =
                "Rebuilds a table of 12 million events under live load: once timed, and once with three SIGKILLs.")
final class Rebuild extends Scenario {
    private static final Workload EVENTS = Workloads.EVENTS;

    /** While the broker and the producer compile their code for the live messages, they take a whole core. */
    private static final long LIVE_WARM_UP_MILLIS = 60_000;

    /** As often as a race asks. The wait counts towards the delay of live messages. */
    private static final long POLL_MILLIS = 100;

    private static final List<Double> KILLED_AT = List.of(0.2, 0.45, 0.7);
    private static final String REBUILD = "SYSTEM REBUILD TABLE target";
    private static final String CHECKSUM = "SELECT count(), sum(cityHash64(*)) FROM ";

    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker();
                Closer closer = Closer.create()) {
            String live = broker.newTopic();
            String topics = broker.topicOf(EVENTS) + "," + live;
            SteadyProducer producer;
            try (Server server = rig.penstock()) {
                // The first load warms the JVM up, as the first round of a race does.
                Drain unused = Drain.run(EVENTS, server, broker);
                double loadSeconds = Drain.run(EVENTS, server, broker).seconds();
                for (String statement :
                        EVENTS.statements(broker.engine(topics, EVENTS.format()) + ", " + Drain.SETTINGS)) {
                    server.run(statement);
                }
                server.run("SYSTEM SYNC KAFKA queue");
                server.run("OPTIMIZE TABLE target FINAL");
                SplittableRandom random = new SplittableRandom(2);
                producer = new SteadyProducer(
                        broker,
                        live,
                        1,
                        1000,
                        Long.MAX_VALUE,
                        n -> EVENTS.messages().make(EVENTS.rowCount() + n, random));
                closer.register(producer::stop);
                time(server, producer, loadSeconds);
                server.run("ALTER TABLE load MODIFY QUERY " + EVENTS.select() + " WHERE user_id % 100 != 0");
                CompletableFuture<String> unusedAnswer = server.start(REBUILD);
                killAt(KILLED_AT.get(0), server);
            }
            for (double progress : KILLED_AT.subList(1, KILLED_AT.size())) {
                try (Server server = rig.penstockAgain()) {
                    killAt(progress, server);
                }
            }
            try (Server server = rig.penstockAgain()) {
                awaitEnd(server);
                producer.stop();
                compareWithFreshLoad(server, broker.engine(topics, EVENTS.format()));
            }
        }
    }

    private static void time(Server server, SteadyProducer producer, double loadSeconds)
            throws IOException, InterruptedException {
        Thread.sleep(LIVE_WARM_UP_MILLIS);
        long landed = server.count("SELECT count() FROM target") - EVENTS.rowCount();
        List<Double> delays = new ArrayList<>();
        Stopwatch watch = Stopwatch.createStarted();
        CompletableFuture<Duration> rebuilding = server.start(REBUILD).thenApply(unused -> watch.elapsed());
        // The messages that the last step held up land after the statement has ended.
        while (!rebuilding.isDone() || watch.elapsed().minus(rebuilding.join()).toSeconds() < 1) {
            long count = server.count("SELECT count() FROM target") - EVENTS.rowCount();
            for (; landed < count; landed++) {
                delays.add(producer.millisSinceDue(landed));
            }
            Thread.sleep(POLL_MILLIS);
        }
        double seconds = rebuilding.join().toMillis() / 1e3;
        System.out.printf(
                "Loaded in %.1f s, rebuilt in %.1f s: %.0f%% of the rate%n",
                loadSeconds, seconds, 100 * loadSeconds / seconds);
        Map<Integer, Double> percentiles =
                Quantiles.percentiles().indexes(50, 99).compute(delays);
        System.out.printf(
                "Live messages meanwhile: median %.0f ms, p99 %.0f ms%n", percentiles.get(50), percentiles.get(99));
    }

    private static void killAt(double progress, Server server) throws IOException, InterruptedException {
        while (server.count("SELECT count() FROM system.replays WHERE status = 'Running' AND progress >= " + progress)
                == 0) {
            if (server.count("SELECT count() FROM system.replays WHERE status NOT IN ('Running', 'Waiting')") > 1) {
                throw new IllegalStateException("The rebuild ended before it could be killed");
            }
            Thread.sleep(POLL_MILLIS);
        }
        server.process().kill();
    }

    private static void awaitEnd(Server server) throws IOException, InterruptedException {
        while (server.count("SELECT count() FROM system.replays WHERE status IN ('Running', 'Waiting')") > 0) {
            Thread.sleep(POLL_MILLIS);
        }
    }

    private static void compareWithFreshLoad(Server server, String engine) throws IOException, InterruptedException {
        server.run("CREATE TABLE fresh AS target");
        server.run("CREATE TABLE again (" + EVENTS.columns() + ") " + engine + ", " + Drain.SETTINGS);
        server.run("CREATE MATERIALIZED VIEW to_fresh TO fresh AS SELECT * FROM again WHERE user_id % 100 != 0");
        server.run("SYSTEM SYNC KAFKA again");
        server.run("SYSTEM SYNC KAFKA queue");
        String rebuilt = server.run(CHECKSUM + "target");
        String fresh = server.run(CHECKSUM + "fresh");
        if (!rebuilt.equals(fresh)) {
            throw new IllegalStateException("The rebuilt table has %s, and a fresh load %s".formatted(rebuilt, fresh));
        }
        System.out.println("After three SIGKILLs it equals a fresh load: " + rebuilt);
    }
}
