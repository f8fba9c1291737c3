package dev.penstock.benchmarks;

import com.google.common.math.Quantiles;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.workload.Workload;
import dev.penstock.benchmarks.workload.Workloads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "race", description = "Drains the same topics into Penstock and ClickHouse, and compares them.")
final class Race extends Scenario {
    @Parameters(
            paramLabel = "WORKLOAD",
            description = "events, requests, enriched, trades, avro, extract, replacing, shuffled. Default: all")
    private List<String> names = new ArrayList<>();

    @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}")
    private int rounds = 3;

    @Option(
            names = "--clickhouse-rounds",
            description = "It needs no warming up. 0 leaves it out. Default: as many as --rounds")
    private int theirRounds = Integer.MAX_VALUE;

    @Override
    void run() throws Exception {
        List<Workload> workloads = names.isEmpty()
                ? Workloads.ALL
                : names.stream().map(Workloads::named).toList();
        try (Broker broker = rig.broker()) {
            for (Workload workload : workloads) {
                race(workload, broker);
            }
        }
    }

    /** Both servers start anew for a workload, so that the peak of memory is its own. They take turns. */
    private void race(Workload workload, Broker broker) throws Exception {
        List<Drain> ours = new ArrayList<>();
        List<Drain> theirs = new ArrayList<>();
        try (Server penstock = rig.penstock();
                Server clickHouse = theirRounds == 0 ? null : rig.clickHouse()) {
            for (int round = 0; round < rounds; round++) {
                ours.add(Drain.run(workload, penstock, broker));
                if (clickHouse != null && round < theirRounds) {
                    theirs.add(Drain.run(workload, clickHouse, broker));
                }
            }
        }
        List<List<String>> answers = Stream.concat(ours.stream(), theirs.stream())
                .map(Drain::answers)
                .distinct()
                .toList();
        if (answers.size() > 1) {
            throw new IllegalStateException("The answers differ: " + answers);
        }
        Map<String, ToDoubleFunction<Drain>> figures = new LinkedHashMap<>();
        figures.put("rows/s", drain -> workload.rowCount() / drain.seconds());
        figures.put("CPU s", Drain::cpuSeconds);
        figures.put("peak MiB", Drain::peakMebibytes);
        figures.put("disk MiB", Drain::diskMebibytes);
        figures.put("query ms", Drain::meanQueryMillis);
        IntStream.range(0, workload.queries().size())
                .forEach(i -> figures.put(
                        "  query " + (i + 1), drain -> drain.queryMillis().get(i)));
        System.out.printf(
                "%n%-12s%14s%s%n", workload.name(), "Penstock", theirs.isEmpty() ? "" : "    ClickHouse   ratio");
        figures.forEach((name, figure) -> print(name, figure, ours, theirs));
    }

    private void print(String name, ToDoubleFunction<Drain> figure, List<Drain> ours, List<Drain> theirs) {
        double own = median(ours, figure);
        System.out.printf(
                "%-12s%,14.1f%s%n",
                name,
                own,
                theirs.isEmpty() ? "" : "%,14.1f%8.2f".formatted(median(theirs, figure), own / median(theirs, figure)));
    }

    private static double median(List<Drain> drains, ToDoubleFunction<Drain> figure) {
        return Quantiles.median().compute(drains.stream().mapToDouble(figure).toArray());
    }
}
