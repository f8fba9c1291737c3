package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.workload.Messages;
import dev.penstock.benchmarks.workload.Workload;
import dev.penstock.benchmarks.workload.Workloads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
        name = "pressure",
        description = "With a heap of 512 MiB: a huge result, a huge insert, and 64 clients during ingest.")
final class Pressure extends Scenario {
    private static final long RESULT_ROWS = 50_000_000;
    private static final long INSERT_BYTES = 2_000_000_000;
    private static final int CLIENTS = 64;
    private static final Duration LONGEST_LOAD = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(200);

    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker();
                Server server = rig.penstock("-Xmx512m")) {
            read(server);
            insert(server);
            crowd(server, broker);
            System.out.printf("Peak memory: %.0f MiB%n", server.process().peakMebibytes());
        }
    }

    private static void read(Server server) throws IOException, InterruptedException {
        Stopwatch watch = Stopwatch.createStarted();
        try (Stream<String> lines =
                server.lines("SELECT number, toString(number * 7) FROM numbers(" + RESULT_ROWS + ")")) {
            require(lines.count(), RESULT_ROWS, "lines of the result");
        }
        System.out.printf("Read %,d rows in %s%n", RESULT_ROWS, watch);
    }

    private static void insert(Server server) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream chunk = new ByteArrayOutputStream();
        int chunkRows = 100_000;
        for (int row = 0; row < chunkRows; row++) {
            chunk.writeBytes(Messages.EVENTS.make(row, random));
            chunk.write('\n');
        }
        int chunks = (int) (INSERT_BYTES / chunk.size() + 1);
        server.run("CREATE TABLE inserted (" + Workloads.EVENTS.columns()
                + ") ENGINE = MergeTree ORDER BY (event_type, user_id)");
        Stopwatch watch = Stopwatch.createStarted();
        server.insert("INSERT INTO inserted FORMAT JSONEachRow", Collections.nCopies(chunks, chunk.toByteArray()));
        require(server.count("SELECT count() FROM inserted"), (long) chunks * chunkRows, "inserted rows");
        System.out.printf("Inserted %,d bytes in %s%n", (long) chunks * chunk.size(), watch);
    }

    private static void crowd(Server server, Broker broker) throws Exception {
        // The first load only warms the JVM up, or the one under the clients would have that advantage.
        load(server, broker, 0);
        double alone = load(server, broker, 0);
        double crowded = load(server, broker, CLIENTS);
        System.out.printf("Under %d clients, ingest keeps %.2f of its rate%n", CLIENTS, crowded / alone);
    }

    /** Gives the messages a second, from the first commit until the topic is drained or the time is up. */
    private static double load(Server server, Broker broker, int clients) throws Exception {
        Workload workload = Workloads.named("requests");
        for (String statement : workload.statements(broker.engine(broker.topicOf(workload), workload.format()))) {
            server.run(statement);
        }
        while (loadedMessages(server) == 0) {
            Thread.sleep(POLL.toMillis());
        }
        long before = loadedMessages(server);
        Stopwatch watch = Stopwatch.createStarted();
        AtomicBoolean isOver = new AtomicBoolean();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<Long>> queries = Stream.generate(() -> threads.submit(() -> query(server, isOver)))
                    .limit(clients)
                    .toList();
            long loaded = before;
            while (loaded < workload.rowCount() && watch.elapsed().compareTo(LONGEST_LOAD) < 0) {
                Thread.sleep(POLL.toMillis());
                loaded = loadedMessages(server);
            }
            double rate = (loaded - before) * 1e3 / watch.elapsed().toMillis();
            isOver.set(true);
            long answers = 0;
            for (Future<Long> each : queries) {
                answers += each.get();
            }
            System.out.printf(
                    "%d clients had %,d right answers while %,.0f messages a second were loaded%n",
                    clients, answers, rate);
            for (String table : List.of("load", "queue", "rollup", "per_minute", "target")) {
                server.run("DROP TABLE " + table + " SYNC");
            }
            return rate;
        } finally {
            threads.shutdownNow();
        }
    }

    /** A query of a system table does not queue behind the clients'. */
    private static long loadedMessages(Server server) throws IOException, InterruptedException {
        return server.count(
                "SELECT sum(rows) FROM system.parts WHERE database = currentDatabase() AND table = 'target' AND active");
    }

    /** Checks that the two targets of one pipeline agree, which they must in every snapshot. Gives the number of answers. */
    private static long query(Server server, AtomicBoolean isOver) throws IOException, InterruptedException {
        long answers = 0;
        while (!isOver.get()) {
            require(
                    server.count("SELECT countIf(status >= 500) - (SELECT sum(errors) FROM per_minute) FROM target"),
                    0,
                    "errors apart");
            answers++;
        }
        return answers;
    }

    private static void require(long actual, long expected, String subject) {
        if (actual != expected) {
            throw new IllegalStateException("There are %s %s, not %s".formatted(actual, subject, expected));
        }
    }
}
