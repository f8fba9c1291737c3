package dev.penstock.benchmarks;

import com.google.common.base.Stopwatch;
import dev.penstock.benchmarks.rig.Broker;
import dev.penstock.benchmarks.rig.Rig;
import dev.penstock.benchmarks.rig.Server;
import dev.penstock.benchmarks.rig.SteadyProducer;
import dev.penstock.benchmarks.workload.Messages;
import dev.penstock.benchmarks.workload.Workloads;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "soak", description = "Loads events steadily while querying them, and prints what the server holds.")
final class Soak implements Callable<Integer> {
    private static final Pattern HEAP_AFTER_COLLECTION =
            Pattern.compile("(?m)^jvm_memory_pool_collection_used_bytes\\{.*} (\\S+)$");

    @Mixin
    private final Rig rig = new Rig();

    @Option(names = "--minutes", description = "Default: ${DEFAULT-VALUE}")
    private int minutes = 30;

    @Option(names = "--rate", description = "Messages a second. Default: ${DEFAULT-VALUE}")
    private int rate = 10_000;

    @Override
    public Integer call() throws Exception {
        try (Broker broker = rig.broker();
                Server server = rig.penstock()) {
            String topic = broker.newTopic();
            for (String statement : Workloads.EVENTS.statements(broker.engine(topic, "JSONEachRow"))) {
                server.run(statement);
            }
            SplittableRandom random = new SplittableRandom(1);
            SteadyProducer producer = new SteadyProducer(
                    broker, topic, Broker.PARTITIONS, rate, messageCount(), n -> Messages.EVENTS.make(n, random));
            System.out.println("minute          rows  parts  heap MiB  resident MiB  threads  open files");
            Stopwatch watch = Stopwatch.createStarted();
            List<String> queries = Workloads.EVENTS.queries();
            for (int minute = 1, turn = 0; minute <= minutes; minute++) {
                while (watch.elapsed().toMinutes() < minute) {
                    server.run(queries.get(turn++ % 2));
                    Thread.sleep(1000);
                }
                print(minute, server);
            }
            producer.finish();
            server.run("SYSTEM SYNC KAFKA queue");
            long stored = server.count(Workloads.EVENTS.progress());
            System.out.printf("%,d rows of %,d messages%n", stored, messageCount());
            return stored == messageCount() ? 0 : 1;
        }
    }

    private long messageCount() {
        return 60L * minutes * rate;
    }

    private static void print(int minute, Server server) throws IOException, InterruptedException {
        double heapBytes = HEAP_AFTER_COLLECTION
                .matcher(server.get("/metrics"))
                .results()
                .mapToDouble(match -> Double.parseDouble(match.group(1)))
                .sum();
        System.out.printf(
                "%6d%,14d%7d%10.0f%14.0f%9d%12d%n",
                minute,
                server.count(Workloads.EVENTS.progress()),
                server.count("SELECT count() FROM system.parts WHERE table = 'target' AND active"),
                heapBytes / (1 << 20),
                server.process().residentMebibytes(),
                server.process().threadCount(),
                server.process().openFileCount());
    }
}
