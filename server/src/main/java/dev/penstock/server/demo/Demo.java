package dev.penstock.server.demo;

import static dev.penstock.server.demo.DemoScreen.grouped;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.client.ClientLogin;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.produce.RoundRobinProducer;
import dev.penstock.spi.ReleaseVersion;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.PrintStream;
import java.net.BindException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sets up the three statements, shows the topic flowing into the table, and checks at the end that all of it did. */
public final class Demo {
    private static final String TOPIC = "events";
    private static final int PARTITIONS = 4;

    private static final String TABLE = """
            CREATE TABLE events (
                event_id UInt64,
                event_type LowCardinality(String),
                user_id UInt32,
                ts DateTime
            ) ENGINE = MergeTree ORDER BY (event_type, user_id, ts)\
            """;
    private static final String QUEUE = """
            CREATE TABLE events_queue (event_id UInt64, event_type String, user_id UInt32, ts DateTime)
            ENGINE = Kafka SETTINGS
                kafka_broker_list = %s,
                kafka_topic_list = 'events',
                kafka_group_name = 'demo',
                kafka_format = 'JSONEachRow'\
            """;
    private static final String VIEW = """
            CREATE MATERIALIZED VIEW events_view TO events AS
            SELECT event_id, event_type, user_id, ts FROM events_queue\
            """;
    private static final String EXAMPLE =
            "SELECT event_type, count() AS total FROM events GROUP BY event_type ORDER BY total DESC";
    private static final String PROGRESS = """
            SELECT (SELECT count() FROM events), sum(lag) FROM system.kafka_consumers_info WHERE table = 'events_queue'\
            """;

    private final DemoScreen screen;
    private final Options plan;
    private final CountDownLatch stop;

    /**
     * What to run.
     *
     * @param length null runs until it is stopped
     * @param httpPort preferred, like {@code kafkaPort}: if it is taken, a free port is used
     */
    public record Options(@Nullable Duration length, int messagesPerSecond, int httpPort, int kafkaPort) {}

    /** When {@code stop} opens, the demo stops producing and goes on to its final check. */
    public Demo(PrintStream output, boolean terminal, Options plan, CountDownLatch stop) {
        this.screen = new DemoScreen(output, terminal);
        this.plan = plan;
        this.stop = stop;
    }

    /** Returns whether the table ended up with every message, once. */
    public boolean run() throws IOException, InterruptedException {
        screen.heading("Penstock " + ReleaseVersion.NUMBER + ": a Kafka topic flows into a table");
        try (TemporaryDirectory directory = new TemporaryDirectory();
                KafkaSandbox kafka = startKafka(directory.resolve("kafka"), plan, screen);
                PenstockServer server = startServer(directory.resolve("server"));
                ServerConnection connection = connect(server.url());
                RoundRobinProducer writer = RoundRobinProducer.open(kafka.address(), TOPIC, PARTITIONS)) {
            create(connection, "1. A table holds the rows", TABLE);
            create(connection, "2. A Kafka table reads the topic", QUEUE.formatted(SqlQuoting.string(kafka.address())));
            create(connection, "3. A view moves each message from one to the other", VIEW);
            create(connection, "4. Reading begins now, without the wait for more views", "SYSTEM START events_queue");
            explainQueries(server.url());
            try (SampleProducer producer = new SampleProducer(writer, plan.messagesPerSecond())) {
                watch(connection, writer, producer);
            }
            writer.flush();
            return check(connection, writer.storedCount());
        }
    }

    static KafkaSandbox startKafka(Path directory, Options plan, DemoScreen screen) throws IOException {
        screen.begin("Starting a Kafka broker");
        KafkaSandbox kafka;
        try {
            kafka = KafkaSandbox.start(directory, plan.kafkaPort());
        } catch (BindException e) {
            kafka = KafkaSandbox.start(directory, 0);
        }
        screen.end(kafka.address());
        return kafka;
    }

    private PenstockServer startServer(Path directory) throws IOException {
        screen.begin("Starting the server");
        ServerConfig config = ServerConfig.defaults().withDataDirectory(directory);
        PenstockServer server;
        try {
            server = PenstockServer.start(config.withHttpPort(plan.httpPort()));
        } catch (BindException e) {
            server = PenstockServer.start(config.withHttpPort(0));
        }
        screen.end(server.url().toString());
        return server;
    }

    static ServerConnection connect(URI url) throws IOException {
        return ServerConnection.open(url, ClientLogin.DEFAULT, Duration.ofHours(1));
    }

    private void create(ServerConnection connection, String purpose, String statement) throws IOException {
        screen.heading(purpose);
        screen.code(statement + ";");
        connection.query(statement);
    }

    private void explainQueries(URI url) {
        screen.heading("Watch it in the console");
        screen.code(url + "/");
        screen.heading("Query it from another terminal");
        screen.code("./penstock client" + (url.getPort() == ServerConfig.DEFAULT_HTTP_PORT ? "" : " --url " + url));
        screen.code("curl " + url + " -d 'SELECT count() FROM events'");
    }

    private void watch(ServerConnection connection, RoundRobinProducer writer, SampleProducer producer)
            throws IOException, InterruptedException {
        Duration length = plan.length();
        String until = length == null ? "" : ", for " + length.toSeconds() + " s";
        screen.heading("Producing " + grouped(plan.messagesPerSecond()) + " messages a second" + until
                + ". Ctrl-C ends the demo");
        ThroughputMeter meter = new ThroughputMeter(screen);
        long startNanos = System.nanoTime();
        for (long second = 1; length == null || second <= length.toSeconds(); second++) {
            long dueNanos = startNanos + TimeUnit.SECONDS.toNanos(second);
            if (stop.await(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS) || producer.hasFailed()) {
                return;
            }
            long[] progress = numbers(connection, PROGRESS);
            meter.show(
                    Duration.ofNanos(System.nanoTime() - startNanos), writer.storedCount(), progress[0], progress[1]);
        }
    }

    private boolean check(ServerConnection connection, long produced) throws IOException {
        screen.heading("Waiting for the last messages");
        screen.code("SYSTEM SYNC KAFKA events_queue;");
        connection.query("SYSTEM SYNC KAFKA events_queue");
        screen.code(EXAMPLE + ";");
        screen.text(connection.query(EXAMPLE, "PrettyCompact"));

        long[] found = numbers(connection, "SELECT count(), uniqExact(event_id) FROM events");
        boolean exact = found[0] == produced && found[1] == produced;
        screen.verdict(
                exact,
                exact
                        ? "All " + grouped(produced) + " messages are in the table, each once."
                        : "%s messages were produced, but the table has %s rows with %s different ids."
                                .formatted(grouped(produced), grouped(found[0]), grouped(found[1])));
        return exact;
    }

    /** The one row of a query. A lag that is not known yet is NULL, and reads as 0. */
    private static long[] numbers(ServerConnection connection, String query) throws IOException {
        return Arrays.stream(connection.query(query).strip().split("\t", -1))
                .mapToLong(text -> text.equals("\\N") ? 0 : Long.parseLong(text))
                .toArray();
    }
}
