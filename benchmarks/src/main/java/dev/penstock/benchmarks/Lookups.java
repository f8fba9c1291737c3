package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import dev.penstock.benchmarks.rig.Server;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "lookups",
        description = "Times the start with 10,000 parts and small queries, and counts what a lookup reads.")
final class Lookups extends Scenario {
    private static final int PARTS = 10_000;
    private static final int PARTS_PER_INSERT = 500;
    private static final int RUNS = 201;

    @Override
    void run() throws Exception {
        try (Server server = rig.penstock()) {
            fill(server);
        }
        Stopwatch watch = Stopwatch.createStarted();
        try (Server server = rig.penstockAgain()) {
            long readyMillis = watch.elapsed().toMillis();
            long parts = server.count("SELECT count() FROM system.parts WHERE table = 'many' AND active");
            System.out.printf(
                    "Ready in %d ms, and had listed its %,d parts after %d ms%n",
                    readyMillis, parts, watch.elapsed().toMillis());
            System.out.printf(
                    "The table large has %s%n",
                    server.run(
                            "SELECT concat(toString(count()), ' part of ', formatReadableSize(sum(bytes_on_disk))) FROM system.parts WHERE table = 'large' AND active"));
            for (String query : List.of(
                    "SELECT 1",
                    "SELECT count() FROM many",
                    "SELECT sum(n) FROM many WHERE day = 4242",
                    "SELECT sum(value) FROM large WHERE kind = 'kind-3' AND id BETWEEN 5000000 AND 5000100",
                    "SELECT sum(value) FROM large WHERE kind = 'kind-3'",
                    "SELECT sum(value) FROM large")) {
                long before = server.process().readBytes();
                double millis = server.millis(query, RUNS);
                System.out.printf(
                        "%7.1f ms %,9d kB  %s%n", millis, (server.process().readBytes() - before) / RUNS / 1000, query);
            }
        }
    }

    private static void fill(Server server) throws IOException, InterruptedException {
        server.run("CREATE TABLE many (day UInt32, n UInt64) ENGINE = MergeTree PARTITION BY day ORDER BY n");
        for (int first = 0; first < PARTS; first += PARTS_PER_INSERT) {
            server.run("INSERT INTO many SELECT intDiv(number, 10), number FROM numbers(%s, %s)"
                    .formatted(first * 10, PARTS_PER_INSERT * 10));
        }
        server.run("CREATE TABLE large (kind String, id UInt64, value UInt32) ENGINE = MergeTree ORDER BY (kind, id)");
        server.run(
                "INSERT INTO large SELECT concat('kind-', toString(number % 8)), number, rand() FROM numbers(10000000)");
        server.run("OPTIMIZE TABLE large FINAL");
    }
}
