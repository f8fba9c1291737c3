package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.workload.Suite;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "queries", description = "Loads a suite's tables into Penstock and ClickHouse, and times its queries.")
final class Queries extends Scenario {
    private static final int RUNS = 5;

    /** Merges settle in this time, but nothing forces them: a live table has several parts. */
    private static final Duration SETTLING = Duration.ofSeconds(20);

    @Parameters(
            paramLabel = "SUITE",
            defaultValue = "dashboards",
            description = "dashboards, markets or documents. Default: ${DEFAULT-VALUE}")
    private String name = "";

    @Override
    void run() throws Exception {
        Suite suite = Suite.named(name);
        try (Server penstock = rig.penstock();
                Server clickHouse = rig.clickHouse()) {
            System.out.printf("%-44s%10s%12s%8s%n", name, "Penstock", "ClickHouse", "ratio");
            print("load, s", load(suite, penstock), load(suite, clickHouse), 0);
            List<Double> ratios = new ArrayList<>();
            for (Suite.Query query : suite.queries()) {
                if (!query.agree(penstock.run(query.sql()), clickHouse.run(query.sql()))) {
                    throw new IllegalStateException("The answers differ: " + query.sql());
                }
                ratios.add(print(
                        query.name() + ", ms",
                        penstock.millis(query.sql(), RUNS),
                        clickHouse.millis(query.sql(), RUNS),
                        Drain.FLOOR_MILLIS));
            }
            print(
                    "peak MiB",
                    penstock.process().peakMebibytes(),
                    clickHouse.process().peakMebibytes(),
                    0);
            print("disk MiB", Drain.diskMebibytes(penstock), Drain.diskMebibytes(clickHouse), 0);
            System.out.printf(
                    "The queries' ratios: geometric mean %.2f, worst %.2f%n",
                    Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()), Collections.max(ratios));
        }
    }

    /** Returns the seconds that the statements took. */
    private static double load(Suite suite, Server server) throws IOException, InterruptedException {
        Stopwatch watch = Stopwatch.createStarted();
        for (String statement : suite.setup()) {
            server.run(statement);
        }
        double seconds = watch.elapsed().toMillis() / 1e3;
        Thread.sleep(SETTLING.toMillis());
        return seconds;
    }

    /** Returns the ratio, which is taken after the floor has been added to both figures. */
    private static double print(String title, double ours, double theirs, double floor) {
        double ratio = (ours + floor) / (theirs + floor);
        System.out.printf("%-44s%,10.1f%,12.1f%8.2f%n", title, ours, theirs, ratio);
        return ratio;
    }
}
