package dev.penstock.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A Kafka cluster of one node, which is both broker and controller. It deletes nothing for its age. */
public final class KafkaSandbox implements Closeable {
    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final DirectoryLock lock;
    private final int port;

    private KafkaSandbox(KafkaRaftServer server, DirectoryLock lock, int port) {
        this.server = server;
        this.lock = lock;
        this.port = port;
    }

    /**
     * Returns once the broker serves clients. It finds the topics that an earlier one left in the directory.
     *
     * @param port 0 takes a free one
     * @throws BindException if the port is taken
     */
    public static KafkaSandbox start(Path directory, int port) throws IOException {
        Path logs = directory.toAbsolutePath().resolve("logs");
        if (logs.toString().contains(",")) {
            throw new IOException("Kafka cannot keep its data in " + directory + ". Choose a path without a comma");
        }
        DirectoryLock lock = DirectoryLock.acquire(directory);
        try {
            int brokerPort;
            int controllerPort;
            // The node must know both of its addresses before it binds them.
            try (ServerSocket broker = Loopback.reserve("Kafka", port);
                    ServerSocket controller = Loopback.reserve("Kafka", 0)) {
                brokerPort = broker.getLocalPort();
                controllerPort = controller.getLocalPort();
            }
            formatOnce(logs);
            return new KafkaSandbox(startServer(settings(logs, brokerPort, controllerPort)), lock, brokerPort);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    public int port() {
        return port;
    }

    /** The value for {@code bootstrap.servers} and {@code kafka_broker_list}. */
    public String address() {
        return Loopback.HOST + ":" + port;
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            server.shutdown();
            server.awaitShutdown();
        }
    }

    private static void formatOnce(Path logs) throws IOException {
        if (Files.exists(logs.resolve("meta.properties"))) {
            return;
        }
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(NODE_ID)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setControllerListenerName(CONTROLLER)
                    .addDirectory(logs.toString())
                    .setMetadataLogDirectory(logs.toString())
                    .run();
        } catch (Exception e) {
            throw new IOException("Kafka cannot format " + logs + ": " + e.getMessage(), e);
        }
    }

    private static KafkaRaftServer startServer(Map<String, String> settings) throws IOException {
        KafkaRaftServer server = null;
        try {
            server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
            server.startup();
            return server;
        } catch (RuntimeException e) {
            if (server != null) {
                server.shutdown();
            }
            throw new IOException("Kafka did not start: " + e.getMessage(), e);
        }
    }

    private static Map<String, String> settings(Path logs, int brokerPort, int controllerPort) {
        String broker = "PLAINTEXT://" + Loopback.HOST + ":" + brokerPort;
        String controller = Loopback.HOST + ":" + controllerPort;
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", String.valueOf(NODE_ID));
        settings.put("listeners", broker + "," + CONTROLLER + "://" + controller);
        settings.put("advertised.listeners", broker);
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
        settings.put("log.dirs", logs.toString());

        for (String topic : List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
            settings.put(topic + ".num.partitions", "1");
            settings.put(topic + ".replication.factor", "1");
        }
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        settings.put("log.retention.ms", "-1");
        settings.put("offsets.retention.minutes", String.valueOf(Integer.MAX_VALUE));

        settings.put("group.initial.rebalance.delay.ms", "0");
        // Starting and stopping each take a few heartbeats.
        settings.put("broker.heartbeat.interval.ms", "250");
        // The default takes 128 MiB of the heap at once.
        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
        return settings;
    }
}
