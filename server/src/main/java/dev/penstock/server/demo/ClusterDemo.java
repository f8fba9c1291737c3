package dev.penstock.server.demo;

import static dev.penstock.server.demo.DemoScreen.grouped;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.sandbox.KeeperSandbox;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.produce.RoundRobinProducer;
import dev.penstock.spi.ReleaseVersion;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Three replicas share a topic. One is killed in mid-stream and brought back, and all end up with every message, once. */
public final class ClusterDemo {
    private static final int PARTITIONS = 6;

    /** Long enough for Kafka to give a dead node's partitions to the others. */
    private static final int DOWN_SECONDS = 14;

    private static final int SHORTEST_SECONDS = 28;
    private static final int DEFAULT_SECONDS = 36;

    private static final List<String> STATEMENTS = List.of(
            "SET allow_experimental_kafka_offsets_storage_in_keeper = 1",
            """
            CREATE TABLE events ON CLUSTER my_cluster
                (event_id UInt64, event_type LowCardinality(String), user_id UInt32, ts DateTime)
            ENGINE = ReplicatedMergeTree('/tables/{shard}/events', '{replica}') ORDER BY (event_type, user_id, ts)\
            """,
            """
            CREATE TABLE events_queue ON CLUSTER my_cluster (event_id UInt64, event_type String, user_id UInt32, ts DateTime)
            ENGINE = Kafka(%s, 'events', 'demo', 'JSONEachRow')
            SETTINGS kafka_keeper_path = '/kafka/events', kafka_replica_name = '{replica}'\
            """,
            "CREATE MATERIALIZED VIEW events_view ON CLUSTER my_cluster TO events AS SELECT * FROM events_queue",
            "SYSTEM START ON CLUSTER my_cluster events_queue");

    private final DemoScreen screen;
    private final Demo.Options plan;
    private final CountDownLatch stop;
    private final Class<?> program;

    /** The program's main class starts the nodes. */
    public ClusterDemo(PrintStream output, boolean terminal, Demo.Options plan, CountDownLatch stop, Class<?> program) {
        this.screen = new DemoScreen(output, terminal);
        this.plan = plan;
        this.stop = stop;
        this.program = program;
    }

    /** Returns whether every replica ended up with every message, once. */
    public boolean run() throws IOException, InterruptedException {
        screen.heading("Penstock " + ReleaseVersion.NUMBER + ": three replicas share a topic, and one is killed");
        try (TemporaryDirectory directory = new TemporaryDirectory();
                KeeperSandbox keeper = KeeperSandbox.start(directory.resolve("keeper"), 0);
                NodeProcess first = new NodeProcess("r1", directory.resolve("r1"), keeper.address(), program);
                NodeProcess second = new NodeProcess("r2", directory.resolve("r2"), keeper.address(), program);
                NodeProcess third = new NodeProcess("r3", directory.resolve("r3"), keeper.address(), program);
                KafkaSandbox kafka = Demo.startKafka(directory.resolve("kafka"), plan, screen);
                RoundRobinProducer writer = RoundRobinProducer.open(kafka.address(), "events", PARTITIONS)) {
            List<NodeProcess> nodes = List.of(first, second, third);
            for (NodeProcess node : nodes) {
                screen.begin("Starting replica " + node.name());
                screen.end(node.awaitReady().toString());
            }
            screen.text("Each of these addresses is also that replica's console.");
            define(first, kafka.address());
            try (SampleProducer producer = new SampleProducer(writer, plan.messagesPerSecond())) {
                watch(nodes, second, writer);
            } catch (IOException e) {
                // Ctrl-C reaches the nodes too.
                if (!stop.await(1, TimeUnit.SECONDS)) {
                    throw e;
                }
            }
            if (stop.getCount() == 0) {
                screen.heading("Stopped before the counts were compared");
                return false;
            }
            writer.flush();
            return check(nodes, writer.storedCount());
        }
    }

    private void define(NodeProcess node, String broker) throws IOException, InterruptedException {
        screen.heading("The statements, sent to " + node.name());
        try (ServerConnection connection = Demo.connect(node.awaitReady())) {
            for (String template : STATEMENTS) {
                String statement = template.formatted(SqlQuoting.string(broker));
                screen.code(statement + ";");
                connection.query(statement);
            }
        }
    }

    private void watch(List<NodeProcess> nodes, NodeProcess victim, RoundRobinProducer writer)
            throws IOException, InterruptedException {
        Duration length = plan.length();
        long seconds = length == null ? DEFAULT_SECONDS : Math.max(SHORTEST_SECONDS, length.toSeconds());
        long killedAt = (seconds - DOWN_SECONDS) / 2;
        screen.heading("Producing " + grouped(plan.messagesPerSecond()) + " messages a second, for " + seconds + " s");
        long startNanos = System.nanoTime();
        for (long second = 1; second <= seconds; second++) {
            if (stop.await(startNanos + TimeUnit.SECONDS.toNanos(second) - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                return;
            }
            StringBuilder line = new StringBuilder(
                    String.format(Locale.ROOT, "%3d s   produced %,10d", second, writer.storedCount()));
            for (NodeProcess node : nodes) {
                line.append(String.format(Locale.ROOT, "   %s %10s", node.name(), rows(node)));
            }
            screen.live(line.toString(), "");
            if (second == killedAt) {
                victim.kill();
                screen.heading("Killed " + victim.name() + " with SIGKILL. The others take over its partitions");
            } else if (second == killedAt + DOWN_SECONDS) {
                victim.restart();
                screen.heading("Starting " + victim.name() + " again. It fetches what it has missed");
            }
        }
    }

    private static String rows(NodeProcess node) throws IOException {
        Optional<URI> url = node.url();
        return url.isEmpty() ? "down" : grouped(Long.parseLong(query(url.get(), "SELECT count() FROM events")));
    }

    private boolean check(List<NodeProcess> nodes, long produced) throws IOException, InterruptedException {
        screen.heading("SELECT count(), uniqExact(event_id) FROM events, once each replica has caught up");
        boolean exact = true;
        for (NodeProcess node : nodes) {
            URI url = node.awaitReady();
            query(url, "SYSTEM SYNC KAFKA events_queue");
            String counts = query(url, "SELECT count(), uniqExact(event_id) FROM events");
            screen.text(node.name() + "   " + counts.replace("\t", "   "));
            exact &= counts.equals(produced + "\t" + produced);
        }
        screen.verdict(
                exact,
                exact
                        ? "All " + grouped(produced) + " messages are on all three replicas, each once."
                        : grouped(produced) + " messages were produced, and the counts differ.");
        return exact;
    }

    private static String query(URI url, String statement) throws IOException {
        try (ServerConnection connection = Demo.connect(url)) {
            return connection.query(statement).strip();
        }
    }
}
