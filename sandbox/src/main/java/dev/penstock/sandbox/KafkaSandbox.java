package dev.penstock.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A Kafka cluster of one node, which is both broker and controller. Its retention time is unlimited. */
public final class KafkaSandbox implements Closeable {
    private static final int NODE_ID = 1;
    private static final String PLAINTEXT = "PLAINTEXT";
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final DirectoryLock lock;
    private final Map<String, Integer> ports;

    private KafkaSandbox(KafkaRaftServer server, DirectoryLock lock, Map<String, Integer> ports) {
        this.server = server;
        this.lock = lock;
        this.ports = ports;
    }

    /**
     * Returns once the broker serves clients. It finds the topics that an earlier one left in the directory.
     *
     * @param port 0 takes a free one
     * @throws BindException if the port is taken
     */
    public static KafkaSandbox start(Path directory, int port) throws IOException {
        return start(directory, port, List.of(), Map.of());
    }

    /**
     * Also listens for other protocols, such as SASL_SSL, each on a free port.
     *
     * @param extraSettings the broker's settings for those, such as its keys
     */
    public static KafkaSandbox start(
            Path directory, int port, List<String> protocols, Map<String, String> extraSettings) throws IOException {
        Path logs = directory.toAbsolutePath().resolve("logs");
        if (logs.toString().contains(",")) {
            throw new IOException("Kafka cannot keep its data in " + directory + ". Choose a path without a comma");
        }
        DirectoryLock lock = DirectoryLock.acquire(directory);
        try {
            Map<String, Integer> ports = choosePorts(port, protocols);
            Map<String, String> settings = settings(logs, ports);
            settings.putAll(extraSettings);
            formatOnce(logs);
            return new KafkaSandbox(startServer(settings), lock, ports);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /**
     * Finds the ports in advance, because the broker's settings must name every listener's address before it binds
     * them.
     */
    private static Map<String, Integer> choosePorts(int port, List<String> protocols) throws IOException {
        Map<String, Integer> ports = new LinkedHashMap<>();
        List<ServerSocket> held = new ArrayList<>();
        try {
            for (String listener : Stream.concat(Stream.of(PLAINTEXT, CONTROLLER), protocols.stream())
                    .toList()) {
                ServerSocket socket = Loopback.reserve("Kafka", listener.equals(PLAINTEXT) ? port : 0);
                held.add(socket);
                ports.put(listener, socket.getLocalPort());
            }
        } finally {
            for (ServerSocket socket : held) {
                socket.close();
            }
        }
        return ports;
    }

    public int port() {
        return requireNonNull(ports.get(PLAINTEXT));
    }

    /** The value for {@code bootstrap.servers} and {@code kafka_broker_list}. */
    public String address() {
        return address(PLAINTEXT);
    }

    public String address(String protocol) {
        return Loopback.HOST + ":" + requireNonNull(ports.get(protocol));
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

    private static Map<String, String> settings(Path logs, Map<String, Integer> ports) {
        String broker = ports.keySet().stream()
                .filter(listener -> !listener.equals(CONTROLLER))
                .map(listener -> listener + "://" + Loopback.HOST + ":" + ports.get(listener))
                .collect(joining(","));
        String controller = Loopback.HOST + ":" + ports.get(CONTROLLER);
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", String.valueOf(NODE_ID));
        settings.put("listeners", broker + "," + CONTROLLER + "://" + controller);
        settings.put("advertised.listeners", broker);
        settings.put("controller.listener.names", CONTROLLER);
        settings.put(
                "listener.security.protocol.map",
                ports.keySet().stream()
                        .map(listener -> listener + ":" + (listener.equals(CONTROLLER) ? PLAINTEXT : listener))
                        .collect(joining(",")));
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
