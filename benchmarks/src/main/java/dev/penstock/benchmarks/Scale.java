package dev.penstock.benchmarks;

import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.workload.Workload;
import dev.penstock.benchmarks.workload.Workloads;
import picocli.CommandLine.Command;

@Command(name = "scale", description = "Loads and merges 12 and 120 million events. The topic takes 14 GB.")
final class Scale extends Scenario {
    @Override
    void run() throws Exception {
        try (Broker broker = rig.broker()) {
            Drain small = drain(Workloads.EVENTS, broker);
            Drain large = drain(Workloads.EVENTS.times(10), broker);
            System.out.printf(
                    "Ten times the rows: %.1f times the time with merges, %.2f times the memory%n",
                    large.mergedSeconds() / small.mergedSeconds(), large.peakMebibytes() / small.peakMebibytes());
        }
    }

    private Drain drain(Workload workload, Broker broker) throws Exception {
        try (Server server = rig.penstock()) {
            Drain drain = Drain.run(workload, server, broker);
            System.out.printf(
                    "%,d rows: loaded in %.1f s, merged into one part after %.1f s, %.1f CPU s, peak %.0f MiB%n",
                    workload.rowCount(),
                    drain.seconds(),
                    drain.mergedSeconds(),
                    drain.cpuSeconds(),
                    drain.peakMebibytes());
            return drain;
        }
    }
}
