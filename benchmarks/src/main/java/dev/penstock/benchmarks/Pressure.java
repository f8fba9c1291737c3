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
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
        name = "pressure",
        description = "With a heap of 512 MiB: a huge result, a huge insert, and 64 clients during ingest.")
final class Pressure extends Scenario {
    private static final long RESULT_ROWS = 50_000_000;
    private static final long INSERT_BYTES = 2_000_000_000;
    private static final int CLIENTS = 64;
    private static final Duration CROWDED = Duration.ofSeconds(30);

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

    /** Each client checks that the two targets of one pipeline agree, which they must in every snapshot. */
    private static void crowd(Server server, Broker broker) throws Exception {
        Workload workload = Workloads.named("requests");
        for (String statement : workload.statements(broker.engine(broker.topicOf(workload), workload.format()))) {
            server.run(statement);
        }
        while (server.count(workload.progress()) == 0) {
            Thread.sleep(100);
        }
        long before = server.count(workload.progress());
        Stopwatch watch = Stopwatch.createStarted();
        Callable<Long> client = () -> {
            long answers = 0;
            while (watch.elapsed().compareTo(CROWDED) < 0) {
                require(
                        server.count(
                                "SELECT countIf(status >= 500) - (SELECT sum(errors) FROM per_minute) FROM target"),
                        0,
                        "errors apart");
                answers++;
            }
            return answers;
        };
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        try {
            long answers = 0;
            for (Future<Long> each : threads.invokeAll(Collections.nCopies(CLIENTS, client))) {
                answers += each.get();
            }
            System.out.printf(
                    "%d clients had %,d right answers while %,d messages were loaded in %s%n",
                    CLIENTS, answers, server.count(workload.progress()) - before, watch);
        } finally {
            threads.shutdownNow();
        }
    }

    private static void require(long actual, long expected, String subject) {
        if (actual != expected) {
            throw new IllegalStateException("There are %s %s, not %s".formatted(actual, subject, expected));
        }
    }
}
