package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.penstock.benchmarks.rig.NativeStream;
import dev.penstock.benchmarks.rig.Server;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "streaming",
        description = "Streams a table out of a heap of 512 MiB, by the native protocol and as Native over HTTP.")
final class Streaming extends Scenario {
    private static final String QUERY = "SELECT * FROM wide";

    @Option(names = "--rows", description = "Default: ${DEFAULT-VALUE}")
    private long rows = 50_000_000;

    @Option(names = "--runs", description = "After one that warms up. Default: ${DEFAULT-VALUE}")
    private int runs = 5;

    @Override
    void run() throws Exception {
        try (Server server = rig.penstock("-Xmx512m")) {
            server.run(
                    "CREATE TABLE wide (id UInt64, at DateTime, price Float64, name String) ENGINE = MergeTree ORDER BY id");
            server.run(
                    "INSERT INTO wide SELECT number, 1700000000 + intDiv(number, 100), number %% 9973 / 100, concat('user-', toString(number %% 100000)) FROM numbers(%d)"
                            .formatted(rows));
            server.run("OPTIMIZE TABLE wide FINAL");
            URI tcp = server.tcpAddress();
            List<Cost> overTcp = new ArrayList<>();
            List<Cost> overHttp = new ArrayList<>();
            for (int run = 0; run <= runs; run++) {
                overTcp.add(measure(server, () -> NativeStream.countRows(tcp, QUERY)));
                overHttp.add(measure(server, () -> NativeStream.countRowsOverHttp(server.url(), QUERY)));
            }
            print("TCP", overTcp.subList(1, overTcp.size()));
            print("HTTP", overHttp.subList(1, overHttp.size()));
        }
    }

    private record Cost(double seconds, double serverCpuSeconds) {}

    private Cost measure(Server server, Callable<Long> reader) throws Exception {
        double cpuBefore = server.process().cpuSeconds();
        Stopwatch watch = Stopwatch.createStarted();
        long received = reader.call();
        if (received != rows) {
            throw new IllegalStateException("%d of %d rows arrived".formatted(received, rows));
        }
        return new Cost(watch.elapsed().toNanos() / 1e9, server.process().cpuSeconds() - cpuBefore);
    }

    private void print(String protocol, List<Cost> costs) {
        System.out.printf(
                "%-4s %,d rows in %.2f s, with %.2f s of the server's CPU (medians)%n",
                protocol,
                rows,
                Quantiles.median().compute(costs.stream().map(Cost::seconds).toList()),
                Quantiles.median()
                        .compute(costs.stream().map(Cost::serverCpuSeconds).toList()));
    }
}
